"""What the book prints, held against the key at the digits that it prints."""

from collections.abc import Iterator
from dataclasses import replace

from gmpy2 import mpq

from grader.expressions import values
from grader.expressions.answers import Reading, Unreadable
from grader.expressions.display import decimal_text
from grader.expressions.reading import read_answer
from grader.marking.question import KeyedQuestion, Target
from grader.marking.targets import NumberTarget, squeezed, typed_literals
from grader.messages.faults import Finding

# A book's last digits past these come from its own binary floats.
_FLOAT_NOISE = mpq(1, 10**14)


def expect_findings(asked: KeyedQuestion) -> Iterator[Finding]:
    question, problem = asked.question, asked.solution.problem
    if question.expect is None:
        return
    reading = read_answer(question.expect, replace(asked.key.form, plain=False))
    if not isinstance(reading, Reading):
        reason = reading.reason if isinstance(reading, Unreadable) else "It is empty."
        yield problem.finding(question.id, f"`expect` cannot be read. {reason}", "invalid", at=("expect",))
    elif not _prints(reading, asked.target):
        causes = [diagnosis.id for diagnosis, value in asked.mistaken if _prints(reading, value)]
        if not causes and isinstance(asked.target, NumberTarget):
            causes = (
                ["truncated"]
                if _is_cut(reading, asked.target)
                else ["rounded-early"]
                if asked.target.is_near(reading)
                else []
            )
        key = "another formula" if question.variables else decimal_text(asked.key.value, 10)
        why = f" That is what `{'` or `'.join(causes)}` gives." if causes else ""
        message = f"`expect` is {question.expect}, but the key is {key}.{why} Mend the spec, or else the book is wrong."
        yield problem.finding(question.id, message, "expect-differs", at=("expect",))


def _units(reading: Reading) -> list[mpq | None]:
    """The worth of each entry's last digit, or None where it is arithmetic."""
    literals, count = list(typed_literals(reading.tree)), len(values.entries(reading.value))
    return [literal.unit if literal else None for literal in literals] if len(literals) == count else [None] * count


def _prints(reading: Reading, target: Target) -> bool:
    if not isinstance(target, NumberTarget):
        return target.share(reading) == 1
    return squeezed(reading.value) == target.shape and all(
        abs(printed - key) <= (limit if unit is None else unit / 2 + abs(key) * _FLOAT_NOISE)
        for printed, unit, key, limit in zip(
            values.entries(reading.value), _units(reading), target.keys, target.limits, strict=True
        )
    )


def _is_cut(reading: Reading, target: NumberTarget) -> bool:
    return squeezed(reading.value) == target.shape and all(
        unit and printed == int(key / unit) * unit
        for printed, unit, key in zip(values.entries(reading.value), _units(reading), target.keys, strict=True)
    )
