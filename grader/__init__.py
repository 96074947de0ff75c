"""Grades the hand calculations of a machine-learning course."""

from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from grader.api import SpecError, UsageError, check, grade, handout, preview, save, solve

__all__ = ["SpecError", "UsageError", "check", "grade", "handout", "preview", "save", "solve"]


def __getattr__(name: str) -> object:
    # On first use, so that `grader --help` and a student's `grader preview` never pay for the solver.
    if name not in __all__:
        raise AttributeError(f"module 'grader' has no attribute '{name}'")
    from importlib import import_module

    return getattr(import_module("grader.api"), name)
