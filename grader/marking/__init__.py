"""From an answer's text to its mark: tolerance, formulas, mistakes and follow-through."""

from grader.marking.marker import Marker
from grader.marking.marks import AnswerStatus, Mark

__all__ = ["AnswerStatus", "Mark", "Marker"]
