"""The keys as one line each, for the one feedback level that may print them."""

from datetime import datetime

from grader.course.outcome import Outcome
from grader.course.results import Result
from grader.course.visibility import Level


def keys_shown(outcome: Outcome, result: Result, now: datetime, level: Level | None = None) -> dict[str, str]:
    """Nothing, unless this student may see the keys."""
    if result.exercise is None or not outcome.view(result, now, level).shows_key:
        return {}
    from grader.solver.working.explain import key_text

    solution = outcome.exercises[result.exercise].solution(result.student)
    return {name: key_text(solution, name) for name, question in solution.problem.questions.items() if question.ask}
