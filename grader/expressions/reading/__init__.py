"""What a student typed, taken in one way or refused with the reason."""

from grader.expressions.reading.cells import read_number

__all__ = ["read_number"]
