"""The tree that the one grammar gives, for teachers and students alike."""

from collections.abc import Callable, Iterator
from dataclasses import dataclass
from typing import Literal, TypeAlias

from gmpy2 import mpq

Operator = Literal["+", "-", "*", "/", "@", "and", "or"]
Relation = Literal["<", "<=", ">", ">=", "==", "!="]


@dataclass(frozen=True, slots=True)
class Number:
    """A literal, never negative. `digits` are its significant digits, and `unit` is the worth of the last.

    `decimal` is true where it was written with a decimal mark, so it may be a rounding.
    """

    value: mpq
    text: str
    digits: int
    unit: mpq
    decimal: bool


@dataclass(frozen=True, slots=True)
class Text:
    value: str


@dataclass(frozen=True, slots=True)
class Name:
    name: str


@dataclass(frozen=True, slots=True)
class Constant:
    """A name that nothing outranks. In a spec these are parsed as `Name`, and the solver settles which is meant."""

    name: Literal["pi", "e", "true", "false"]


@dataclass(frozen=True, slots=True)
class Unary:
    operator: Literal["-", "not"]
    operand: "Node"


@dataclass(frozen=True, slots=True)
class Chain:
    """Operators of one rank, applied left to right. It is flat, so that `1+1+…` is never a deep tree."""

    first: "Node"
    rest: "tuple[tuple[Operator, Node], ...]"


@dataclass(frozen=True, slots=True)
class Comparison:
    """`a < b <= c` holds where each link does."""

    first: "Node"
    rest: "tuple[tuple[Relation, Node], ...]"


@dataclass(frozen=True, slots=True)
class Power:
    base: "Node"
    exponent: "Node"


@dataclass(frozen=True, slots=True)
class Call:
    function: str
    arguments: "tuple[Node, ...]"
    keywords: "tuple[tuple[str, Node], ...]" = ()


@dataclass(frozen=True, slots=True)
class Vector:
    """A list. A matrix is a list of rows."""

    entries: "tuple[Node, ...]"


@dataclass(frozen=True, slots=True)
class Slice:
    """`start:stop:step`, found only among the indices of an `Index`."""

    start: "Node | None"
    stop: "Node | None"
    step: "Node | None"


@dataclass(frozen=True, slots=True)
class Index:
    target: "Node"
    indices: "tuple[Node, ...]"


Node: TypeAlias = Number | Text | Name | Constant | Unary | Chain | Comparison | Power | Call | Vector | Slice | Index


def rebuilt(node: Node, change: Callable[[Node], Node]) -> Node:
    """The node with `change` applied to each of its children, in reading order."""
    match node:
        case Unary(operator, operand):
            return Unary(operator, change(operand))
        case Chain(first, rest):
            return Chain(change(first), tuple((operator, change(operand)) for operator, operand in rest))
        case Comparison(first, links):
            return Comparison(change(first), tuple((relation, change(operand)) for relation, operand in links))
        case Power(base, exponent):
            return Power(change(base), change(exponent))
        case Call(function, arguments, keywords):
            return Call(function, tuple(map(change, arguments)), tuple((key, change(given)) for key, given in keywords))
        case Vector(entries):
            return Vector(tuple(map(change, entries)))
        case Slice(start, stop, step):
            return Slice(*(part and change(part) for part in (start, stop, step)))
        case Index(target, indices):
            return Index(change(target), tuple(map(change, indices)))
    return node


def children(node: Node) -> list[Node]:
    found: list[Node] = []

    def keep(child: Node) -> Node:
        found.append(child)
        return child

    rebuilt(node, keep)
    return found


def walk(node: Node) -> Iterator[Node]:
    """The node and all below it, in reading order."""
    waiting = [node]
    while waiting:
        yield (current := waiting.pop())
        waiting.extend(reversed(children(current)))
