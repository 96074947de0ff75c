"""Doing one computation again on other numbers, without walking its tree again.

Where each student has their own numbers, a key is the same few sums and products for all of them. So it is evaluated
once on `Traced` numbers, which note each operation on a tape, and the tape is played for everybody else. Whatever the
evaluation learns about a number (a comparison, or whether a result is exact) is a fork in the tape. A student who
takes a new way at a fork is traced in turn. No formula is written here: a tape holds only what the evaluator did.
"""

import operator
from collections.abc import Callable, Hashable, Sequence
from functools import wraps
from typing import Any, Generic, TypeVar

from gmpy2 import mpfr, mpq
from msgspec import Struct, field

Ending = TypeVar("Ending")
Operation = Callable[[Any, Any], Any]
Step = tuple[Operation, int, int, int]  # an operation, the slots of its operands, and the slot of its result

MOST_STEPS = 20_000  # on one way; a longer computation is evaluated plainly
MOST_SLOTS = 500_000
UNKNOWN_GROWTH = 1 << 30
_EITHER_WAY = (operator.add, operator.mul)
_RATIONAL = (*_EITHER_WAY, operator.sub, operator.truediv)


class Stretch(Struct, Generic[Ending]):
    """Steps up to a fork on the value in one slot, or up to the end. Equal steps on one tape have one `number`."""

    steps: tuple[Step, ...]
    number: int
    fork: int = -1
    ways: "dict[Hashable, Stretch[Ending]]" = field(default_factory=dict)
    ending: Ending | None = None


class Tape(Generic[Ending]):
    """Every way that each labelled computation has gone, at one precision.

    The first slots are the inputs. While those stay the same, steps that a key and its mistakes share are taken once.
    """

    def __init__(self, inputs: int) -> None:
        self.slots: list[Any] = [None] * inputs
        self.starts: dict[Hashable, Stretch[Ending]] = {}
        self._places: dict[Hashable, int] = {}
        self._numbers: dict[tuple[Step, ...], int] = {}
        self._inputs: Sequence[mpq] = ()
        self._taken: set[int] = set()

    def play(self, label: Hashable, inputs: Sequence[mpq]) -> Ending | None:
        """How the computation ends, or None if it has never gone the way of these inputs."""
        slots, taken = self.slots, self._taken
        if inputs is not self._inputs:
            self._inputs = slots[: len(inputs)] = inputs
            taken.clear()
        stretch = self.starts.get(label)
        while stretch:
            if stretch.number not in taken:
                for operation, a, b, result in stretch.steps:
                    slots[result] = operation(slots[a], slots[b])
                taken.add(stretch.number)
            if stretch.ending is not None:
                return stretch.ending
            stretch = stretch.ways.get(slots[stretch.fork])
        return None

    def place(self, x: Any) -> int:
        return x.slot if type(x) is Traced else self.slot((type(x).__name__, x), x)

    def slot(self, meaning: Hashable, constant: object = None) -> int:
        """One slot for one meaning, so that all computations and ways agree on what they share."""
        if meaning not in self._places:
            if len(self.slots) > MOST_SLOTS:
                raise TypeError("the tape is full")
            self._places[meaning] = len(self.slots)
            self.slots.append(constant)
        return self._places[meaning]

    def stretch(self, steps: Sequence[Step], fork: int = -1, ending: Ending | None = None) -> Stretch[Ending]:
        return Stretch(tuple(steps), self._numbers.setdefault(tuple(steps), len(self._numbers)), fork, ending=ending)


class Recording(Generic[Ending]):
    """One way through a tape. Anything that a `Traced` number cannot do raises `TypeError`."""

    def __init__(self, tape: Tape[Ending], add: Operation, subtract: Operation) -> None:
        """`add` and `subtract` are for rounded numbers, where the evaluator watches for cancellation."""
        self.tape = tape
        self.careful = {operator.add: add, operator.sub: subtract}
        self._done: dict[int, Any] = {}
        self._way: list[tuple[Stretch[Ending], Hashable]] = []
        self._steps: list[Step] = []

    def compute(self, operation: Operation, a: Any, b: Any) -> "Traced":
        slots = self.tape.place(a), self.tape.place(b)
        result = self.tape.slot((operation, *(sorted(slots) if operation in _EITHER_WAY else slots)))
        if result not in self._done:
            if len(self._done) > MOST_STEPS:
                raise TypeError("too long to trace")
            growth = _growth(a) + _growth(b) if operation in _RATIONAL else UNKNOWN_GROWTH
            self._done[result] = Traced(operation(_number(a), _number(b)), result, self, growth)
            self._steps.append((operation, slots[0], slots[1], result))
        traced: Traced = self._done[result]
        return traced

    def learn(self, operation: Operation, a: Any, b: Any) -> Any:
        """A result that the evaluation may act on, which makes it a fork."""
        traced = self.compute(operation, a, b)
        if self._steps:
            self._way.append((self.tape.stretch(self._steps, traced.slot), traced.number))
            self._steps = []
        return traced.number

    def cut(self) -> None:
        """End a stretch here, with only one way on, so that a computation that goes on differently can share it."""
        self.learn(_itself, 0, 0)

    def finish(self, label: Hashable, ending: Ending) -> None:
        ways, outcome = self.tape.starts, label
        for stretch, taken in self._way:
            ways, outcome = ways.setdefault(outcome, stretch).ways, taken
        ways[outcome] = self.tape.stretch(self._steps, ending=ending)


def _number(x: Any) -> Any:
    return x.number if type(x) is Traced else x


def _growth(x: Any) -> int:
    return x.growth if type(x) is Traced else 1


def _arithmetic(operation: Operation, *, flipped: bool = False) -> Callable[["Traced", Any], Any]:
    def method(self: "Traced", other: Any) -> Any:
        kinds = type(self.number), type(_number(other))
        if kinds[1] not in (mpq, mpfr, int):
            return NotImplemented
        if type(other) is mpq and kinds[0] is mpq:
            if operation is operator.mul and other in (0, 1):
                return self if other else other
            if not other and (operation is operator.add or (operation is operator.sub and not flipped)):
                return self
        chosen = self.recording.careful.get(operation, operation) if mpfr in kinds else operation
        return self.recording.compute(chosen, *((other, self) if flipped else (self, other)))

    return method


def _asking(operation: Operation) -> Callable[["Traced", Any], Any]:
    return lambda self, other: self.recording.learn(operation, self, other)


def _size(a: Any, _b: Any) -> Any:
    return abs(a)


def _nearest(a: Any, _b: Any) -> Any:
    return round(a)


def _kind(a: Any, _b: Any) -> type:
    return type(a)


def _itself(a: Any, _b: Any) -> Any:
    return a


class Traced:
    """A number that depends on the inputs. Its type, `mpq` or `mpfr`, is the same for all who go this way.

    It is at most about `growth` times as long as the longest number that it was made from.
    """

    __slots__ = ("growth", "number", "recording", "slot")

    def __init__(self, number: Any, slot: int, recording: Recording[Any], growth: int = 1) -> None:
        self.number, self.slot, self.recording, self.growth = number, slot, recording, growth

    __add__, __radd__ = _arithmetic(operator.add), _arithmetic(operator.add, flipped=True)
    __sub__, __rsub__ = _arithmetic(operator.sub), _arithmetic(operator.sub, flipped=True)
    __mul__, __rmul__ = _arithmetic(operator.mul), _arithmetic(operator.mul, flipped=True)
    __truediv__, __rtruediv__ = _arithmetic(operator.truediv), _arithmetic(operator.truediv, flipped=True)
    __lt__, __le__, __gt__, __ge__ = map(_asking, (operator.lt, operator.le, operator.gt, operator.ge))
    __eq__, __ne__ = map(_asking, (operator.eq, operator.ne))

    def __neg__(self) -> Any:
        return self * -1

    def __abs__(self) -> "Traced":
        return self.recording.compute(_size, self, 0)

    def __bool__(self) -> bool:
        return bool(self != 0)

    def __round__(self) -> Any:
        return self.recording.learn(_nearest, self, 0)


def known(x: Any) -> Any:
    """The number itself, for code that looks at more than its sign."""
    return x.recording.learn(_itself, x, 0) if type(x) is Traced else x


def one_step(function: Operation) -> Callable[..., Any]:
    """Make a function of one or two numbers a single step on a tape. It may give a number, a sign, or no real value."""

    @wraps(function)
    def apply(a: Any, b: Any = 0) -> Any:
        if type(a) is not Traced and type(b) is not Traced:
            return function(a, b)
        recording = (a if type(a) is Traced else b).recording
        result = recording.compute(function, a, b)
        kind = recording.learn(_kind, result, 0)
        return result if kind in (mpq, mpfr) else known(result) if kind is int else result.number

    return apply
