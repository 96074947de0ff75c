"""Formulas whose kink or domain lies outside the range where they are compared."""

from collections.abc import Iterator
from contextlib import suppress

from gmpy2 import mpq

from grader.expressions import values
from grader.expressions.derivatives import seeded
from grader.expressions.errors import EvaluationError, NotRealError
from grader.expressions.scope import Scope
from grader.expressions.values import Seed
from grader.messages.faults import Finding
from grader.solver import Solution
from grader.solver.layout import question_entry
from grader.solver.samples import Place
from grader.specs import Question

_FAR = [sign * mpq(size) for size in ("5.5", "7.5", "10.5", "20.5", "100.5", "1000.5", "1000000.5") for sign in (1, -1)]


def range_findings(solution: Solution, question: Question) -> Iterator[Finding]:
    """A range that the teacher wrote is taken as meant."""
    unranged = [name for name, given in (question.variables or {}).items() if given is None]
    try:
        places = [sample.place for sample in solution.samples(question.id).first()]
        cause = next(filter(None, (_kink(solution, question, places, name) for name in unranged)), None)
    except NotRealError:
        cause = f"is seldom real for `{unranged[0]}` in [-5, 5]" if unranged else None
    except EvaluationError:
        return
    if cause:
        message = f"the formula of question `{question.id}` {cause}. Give it a range under `variables`, as [low, high]."
        yield solution.problem.finding(question.id, message, "range-needed", at=("variables",), level="warning")


def _kink(solution: Solution, question: Question, places: list[Place], name: str) -> str | None:
    """A comparison that goes one way at every sample, and the other way further out."""
    near = list(zip(*(_branches(solution, question, place) for place in places), strict=False))
    for far in _FAR if near else ():
        with suppress(EvaluationError):
            outcomes = _branches(solution, question, {**places[0], name: far})
            if any(set(seen) == {-outcome} for seen, outcome in zip(near, outcomes, strict=False) if outcome):
                return (
                    f"has a kink between `{name}` = {5 if far > 0 else -5} and {float(far):g}, where it is not compared"
                )
    return None


def _branches(solution: Solution, question: Question, place: Place) -> list[mpq]:
    def compute(scope: Scope) -> values.Value:
        seed = Seed()
        variables = dict(zip(place, seeded(list(place.values()), seed), strict=True))
        solution.placed(scope, variables).get(question_entry(question.id))
        signs = [values.defined(signs) for signs in seed.branches]
        return values.stack([mpq(sign) for group in signs for sign in values.entries(group)])

    return values.entries(solution.settle(compute).value)
