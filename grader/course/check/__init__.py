"""`grader check`: the errors and weaknesses in specs, before students see them."""

from grader.course.check.run import Checked, Tried, check_exercises

__all__ = ["Checked", "Tried", "check_exercises"]
