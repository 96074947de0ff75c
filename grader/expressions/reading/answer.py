"""From what a student typed to its one reading."""

import re
from collections.abc import Sequence

import numpy as np

from grader.expressions.answers import AnswerForm, Reading, Unreadable
from grader.expressions.errors import ExpressionError, ParseError
from grader.expressions.limits import MAX_CHARACTERS
from grader.expressions.literals import literal
from grader.expressions.reading.chains import formula_reading, value_reading
from grader.expressions.reading.dialect import parse_value
from grader.expressions.reading.labels import Link, links_of, named_entries, order_in_label, order_of, without_labels
from grader.expressions.reading.lookalikes import refuse_hedge, refuse_lookalike
from grader.expressions.reading.spelling import plain_spelling
from grader.expressions.reading.words import choice_reading, truth_reading
from grader.expressions.tree import Chain, Node, Unary, Vector
from grader.messages import Message, _

_DECIMAL_OR_FRACTION = re.compile(r"(-?)([0-9]+(?:\.[0-9]+)?)(?:/([1-9][0-9]*))?")
_SIMPLE_LIST = re.compile(rf"\[{_DECIMAL_OR_FRACTION.pattern}(?:, {_DECIMAL_OR_FRACTION.pattern})*\]")
_INVISIBLE = "\u200b\u200c\u200d\u2060\ufeff"


def read_answer(text: str, form: AnswerForm) -> Reading | Unreadable | None:
    """The one reading of an answer, or the reason why it has none. A blank gives None."""
    typed = text.strip().strip(_INVISIBLE).strip()
    if not typed:
        return None
    if len(typed) > MAX_CHARACTERS and form.kind != "manual":
        return Unreadable(
            text, _("The answer is too long: the limit is {limit} characters.", limit=f"{MAX_CHARACTERS:,}")
        )
    try:
        match form.kind:
            case "number" if simple := _DECIMAL_OR_FRACTION.fullmatch(typed):
                return _simple_reading(simple)
            case "vector" if _SIMPLE_LIST.fullmatch(typed):
                return _point([_simple_reading(simple) for simple in _DECIMAL_OR_FRACTION.finditer(typed)])
            case "text" | "manual":
                return Reading(typed, typed)
            case "truth":
                return truth_reading(typed)
            case "choice":
                return choice_reading(typed, form.names)
            case _:
                return _mathematical_reading(typed, form)
    except ExpressionError as error:
        reason = error.reason
        return Unreadable(
            text, reason if isinstance(reason, Message) else _("This has no value. Write out the result.")
        )


def _simple_reading(simple: re.Match[str]) -> Reading:
    """Most answers are like `-0.58` or `7/12`. This gives what the grammar would, in a fraction of its time."""
    typed, minus, top, bottom = simple.group(0, 1, 2, 3)
    number = literal(top)
    tree: Node = Unary("-", number) if minus else number
    value = -number.value if minus else number.value
    if bottom is None:
        return Reading(typed, value, tree)
    divisor = literal(bottom)
    return Reading(typed, value / divisor.value, Chain(tree, (("/", divisor),)))


def _mathematical_reading(typed: str, form: AnswerForm) -> Reading:
    plain = plain_spelling(typed)
    refuse_hedge(plain)
    links = links_of(plain)
    if form.kind == "vector" and (entries := named_entries(links, form)):
        mark = form.decimal_mark or ("comma" if ";" in plain else None)
        number = AnswerForm("number", plain=form.plain, decimal_mark=mark)
        return _point([_chain_reading(entry, number) for entry in entries])
    return _chain_reading(links, form)


def _chain_reading(links: Sequence[Link], form: AnswerForm) -> Reading:
    labels, values = without_labels(links, form)
    if not all(values):
        raise ParseError(_("It stops too soon. Finish it, or remove the last sign."))
    for value in values:
        refuse_lookalike(value)
    trees = [parse_value(value, form) for value in values]
    if form.kind == "formula":
        return formula_reading(trees, form)
    if form.kind == "vector" and (order := order_in_label(labels, form.names)):
        trees = [_reordered(tree, order) for tree in trees]
    elif form.kind == "vector" and len(labels) > 1 and order_of(labels, form.names):  # w = b = 0
        trees = [Vector((tree,) * len(labels)) for tree in trees]
    return value_reading(trees, form)


def _reordered(tree: Node, order: list[int]) -> Node:
    if order == sorted(order):
        return tree
    if not isinstance(tree, Vector) or len(tree.entries) != len(order):
        raise ParseError(_("Write the entries as one list, like [1, 2]."))
    return Vector(tuple(tree.entries[at] for at in order))


def _point(entries: Sequence[Reading]) -> Reading:
    if any(isinstance(entry.value, np.ndarray) for entry in entries):
        raise ParseError(_("Write the entries as one list, like [1, 2]."))
    tree = Vector(tuple(entry.tree for entry in entries if entry.tree))
    value = np.array([entry.value for entry in entries], dtype=object)
    last = [(entry.value, *entry.others)[-1] for entry in entries]
    others = (np.array(last, dtype=object),) if any(entry.others for entry in entries) else ()
    shown = f"[{', '.join(entry.shown for entry in entries)}]"
    return Reading(shown, value, tree, all(entry.exact for entry in entries), others)
