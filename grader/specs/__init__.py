"""Exercises as teachers write them: the models, and loading that gives each fault its line."""

from grader.specs.deadlines import Late
from grader.specs.draws import Draw, OneOf, RangeDraw
from grader.specs.exercise import Cells, Column, Exercise
from grader.specs.loading import find_specs, load_exercise, restore_exercise, spec_folder
from grader.specs.models import Course, FeedbackLevel, Loss, Penalty, Spec
from grader.specs.questions import OwnMistake, Question, Tolerance
from grader.specs.scalars import Expression

__all__ = [
    "Cells",
    "Column",
    "Course",
    "Draw",
    "Exercise",
    "Expression",
    "FeedbackLevel",
    "Late",
    "Loss",
    "OneOf",
    "OwnMistake",
    "Penalty",
    "Question",
    "RangeDraw",
    "Spec",
    "Tolerance",
    "find_specs",
    "load_exercise",
    "restore_exercise",
    "spec_folder",
]
