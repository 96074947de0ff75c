"""The decisions made in the browser. Each is read by the parser of the decisions' file, so the two cannot differ."""

from collections.abc import Mapping
from dataclasses import dataclass

import yaml
from django.db.models import F

from grader import specs
from grader.course.decisions import NO_DECISIONS, Decisions
from grader.course.decisions_file import parse_decisions
from grader.messages.faults import SpecError
from grader.web.models import Decision, Exercise
from grader.web.store import writing


@dataclass(frozen=True, slots=True)
class DecisionLog:
    """`lapsed` gives the reason for each row that no longer fits the spec, as when its question has gone."""

    rows: tuple[Decision, ...]
    lapsed: Mapping[int, str]
    decisions: Decisions


def read_log(exercise: specs.Exercise) -> DecisionLog:
    rows = tuple(Decision.objects.filter(exercise_id=exercise.id))
    decisions, lapsed = NO_DECISIONS, {}
    for row in rows:
        try:
            decisions |= parsed(exercise, row.section)
        except SpecError as error:
            lapsed[row.pk] = error.findings[0].message
    return DecisionLog(rows, lapsed, decisions)


def parsed(exercise: specs.Exercise, section: Mapping[str, object]) -> Decisions:
    text = yaml.safe_dump({exercise.id: section})
    return parse_decisions(text, "", {exercise.id: exercise})[exercise.id]


def decide(exercise: specs.Exercise, section: Mapping[str, object], summary: str, student: str = "") -> None:
    """Raises `SpecError` where the decisions' file would."""
    parsed(exercise, section)
    with writing():
        _revise(exercise.id)
        Decision.objects.create(exercise_id=exercise.id, section=section, summary=summary, student=student)


def undo(exercise: str, decision: int) -> None:
    with writing():
        _revise(exercise)
        Decision.objects.filter(exercise_id=exercise, pk=decision).delete()


def _revise(exercise: str) -> None:
    Exercise.objects.filter(pk=exercise).update(revision=F("revision") + 1)
