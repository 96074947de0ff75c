"""The tapes of one exercise, and how a run of the evaluator is taken from them."""

import threading
from collections.abc import Callable, Hashable, Mapping, Set
from dataclasses import dataclass
from typing import Any

import numpy as np
from gmpy2 import mpq

from grader.expressions import numbers, values
from grader.expressions.errors import EvaluationError, NotRealError
from grader.expressions.scope import Run, Scope
from grader.expressions.tapes import Recording, Tape, Traced
from grader.expressions.values import Shape, Value

# Tracing costs about as much as this many plain evaluations save, so a few students never pay for it.
PLAIN_RUNS_FIRST = 4
MOST_WAYS = 100


@dataclass(frozen=True, slots=True)
class Ending:
    """A value, each entry of which is a slot or a constant; or else the reason that there is none."""

    reads: Set[Hashable]
    shape: Shape = ()
    slots: tuple[int, ...] = ()
    constant: Value = None
    error: EvaluationError | None = None


@dataclass(slots=True)
class Recipe:
    tape: Tape[Ending]
    plain_runs: int = PLAIN_RUNS_FIRST
    ways_left: int = MOST_WAYS


class Tapes:
    """Shared by tables that differ only in the given entries."""

    def __init__(self) -> None:
        self._recipes: dict[Hashable, dict[Hashable, Recipe]] = {}
        self.lock = threading.Lock()

    def player(self, given: Mapping[str, Value]) -> "Player":
        inputs: list[mpq] = []
        form = []
        for name, value in given.items():
            is_text = values.is_text(value)
            form.append((name, values.shape(value), tuple(values.entries(value)) if is_text else None))
            inputs += () if is_text else values.entries(value)
        return Player(given, inputs, self._recipes.setdefault(tuple(form), {}), self.lock)


@dataclass(slots=True)
class Player:
    """One student's numbers, with the tapes for numbers of those shapes."""

    given: Mapping[str, Value]
    inputs: list[mpq]
    recipes: dict[Hashable, Recipe]
    lock: threading.Lock

    def run(
        self, label: Hashable, compute: Callable[[Scope], Value], root: Scope
    ) -> tuple[Value, Set[Hashable]] | None:
        """What `compute` gives and reads, or None where it must be evaluated plainly. One label is one computation."""
        with self.lock:
            recipe = self.recipes.get(label) or self.recipes.setdefault(label, Recipe(Tape(len(self.inputs))))
            played = recipe.tape.play(self.inputs)
            if played is None and self._recorded(recipe, compute, root):
                played = recipe.tape.play(self.inputs)
        if played is None:
            return None
        ending, slots = played
        if ending.error:
            raise type(ending.error)(ending.error.reason)
        if not ending.slots:
            return ending.constant, ending.reads
        if not ending.shape:
            return slots[ending.slots[0]], ending.reads
        return np.array([slots[slot] for slot in ending.slots], object).reshape(ending.shape), ending.reads

    def _recorded(self, recipe: Recipe, compute: Callable[[Scope], Value], root: Scope) -> bool:
        recipe.plain_runs -= 1
        if recipe.plain_runs >= 0 or not recipe.ways_left:
            return False
        recipe.ways_left -= 1
        recording = Recording(recipe.tape, _add, _subtract)
        scope = Scope({**root.table, **self._traced(recording)}, Run(root.run.functions))
        try:
            recording.finish(_ending(*scope.outcome(compute), recipe.tape))
        except NotRealError:
            return False  # its message may quote this student's numbers
        except EvaluationError as error:
            recording.finish(Ending(frozenset(), error=error.with_traceback(None)))
        except TypeError:
            recipe.ways_left = 0
            return False
        return True

    def _traced(self, recording: Recording[Ending]) -> dict[str, Value]:
        slots = iter(range(len(self.inputs)))
        trace = np.frompyfunc(lambda number: Traced(number, next(slots), recording), 1, 1)
        return {name: value if values.is_text(value) else trace(value) for name, value in self.given.items()}


def _ending(value: Value, reads: Set[Hashable], tape: Tape[Ending]) -> Ending:
    entries = values.entries(value)
    if not any(type(entry) is Traced for entry in entries):
        return Ending(reads, constant=value)
    return Ending(reads, values.shape(value), tuple(map(tape.place, entries)))


def _add(a: Any, b: Any) -> Any:
    return numbers.denoised(a + b, a)


def _subtract(a: Any, b: Any) -> Any:
    return numbers.denoised(a - b, a)
