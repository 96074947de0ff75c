"""Marks written into the sheet that a teacher downloaded from Canvas or Moodle."""

from grader.reports.platforms.canvas import fill_canvas
from grader.reports.platforms.filling import Filled, Marks
from grader.reports.platforms.moodle import fill_moodle
from grader.reports.platforms.sheet import Sheet

__all__ = ["Filled", "Marks", "Sheet", "fill_canvas", "fill_moodle"]
