"""The reference solver: from an exercise to its keys, and to the working behind them."""

from grader.solver.keys import Key
from grader.solver.problem import Problem
from grader.solver.solution import Solution

__all__ = ["Key", "Problem", "Solution"]
