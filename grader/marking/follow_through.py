"""Marking an answer again from the student's own earlier values."""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass
from itertools import islice, product

from gmpy2 import mpq

from grader.expressions import values
from grader.expressions.answers import Reading
from grader.expressions.arithmetic import multiply
from grader.expressions.evaluate import evaluate
from grader.expressions.numbers import ONE, TWO
from grader.expressions.scope import Lazy
from grader.expressions.values import Value
from grader.marking.question import KeyedQuestion
from grader.marking.targets import squeezed
from grader.solver import Key
from grader.solver.layout import question_entry

_MOST_WAYS = 64


@dataclass(frozen=True, slots=True)
class Earlier:
    """A student's answer to an earlier question."""

    id: str
    key: Key
    reading: Reading
    correct: bool


@dataclass(frozen=True, slots=True)
class Carried:
    """The share of the points that is earned from these earlier answers."""

    share: mpq
    answers: tuple[Earlier, ...]


def follow(asked: KeyedQuestion, reading: Reading, earlier: Sequence[Earlier]) -> Carried | None:
    """The best that the answer earns from any of the earlier values that it may have been worked from."""
    best: Carried | None = None
    for way in _ways(earlier):
        used = tuple(answer for answer in earlier if answer.id in way)
        wrong = [answer.id for answer in used if not answer.correct]
        share = _earned(asked, reading, way)
        # What passes from twice a wrong value as well does not depend on it: a 0 or a huge number buys nothing.
        if not share or any(_earned(asked, reading, doubled) >= share for doubled in _doubled(asked, way, wrong)):
            continue
        share *= asked.spec.follow_through if wrong else ONE
        if share and (best is None or share > best.share):
            best = Carried(share, used)
        if share == 1:
            break
    return best


def _ways(earlier: Sequence[Earlier]) -> Iterator[dict[str, Value]]:
    """Each choice of an own value or the key for every earlier question, those with the fewest own values first."""
    options = [[*own, None] for answer in earlier if (own := _own_values(answer))]
    ids = [answer.id for answer in earlier if _own_values(answer)]
    ways = [
        {name: value for name, value in zip(ids, choice, strict=True) if value is not None}
        for choice in islice(product(*options), _MOST_WAYS)
    ]
    return (way for way in sorted(ways, key=len) if way)


def _own_values(answer: Earlier) -> list[Value]:
    """Every value in the answer's chain that differs from the key, in the key's own shape."""
    key, reading = answer.key, answer.reading
    if key.form.kind == "formula":
        tree = reading.tree
        return [Lazy(lambda scope: evaluate(tree, scope))] if tree else []
    if key.form.kind == "choice":
        labels = sorted(reading.value)
        return [] if answer.correct else [labels[0] if len(labels) == 1 else values.as_value(labels)]
    if key.form.kind in ("truth", "text"):
        return [] if answer.correct else [reading.value]
    return [
        values.reshaped(value, values.shape(key.value))
        for value in (reading.value, *reading.others)
        if squeezed(value) == squeezed(key.value) and values.entries(value) != values.entries(key.value)
    ]


def _earned(asked: KeyedQuestion, reading: Reading, way: Mapping[str, Value]) -> mpq:
    entries = {question_entry(name): value for name, value in way.items()}
    target = asked.again(lambda scope: scope.replace(entries))
    return asked.share(reading, target) if target else mpq(0)


def _doubled(asked: KeyedQuestion, way: Mapping[str, Value], wrong: Sequence[str]) -> Iterator[dict[str, Value]]:
    if asked.key.form.kind not in ("number", "vector", "matrix", "formula"):
        return
    for name in wrong:
        value = way[name]
        if type(value) is Lazy:
            yield {**way, name: Lazy(lambda scope, own=value: multiply(TWO, own.compute(scope)))}  # type: ignore[misc]
        elif not (values.is_text(value) or values.is_truth(value)):
            yield {**way, name: multiply(TWO, value)}
