"""Answers that would pass for arithmetic, though the student may well have meant something else."""

import re

from grader.expressions.errors import ParseError
from grader.expressions.grammar import ambiguous
from grader.expressions.reading.punctuation import several_answers
from grader.messages import _

_HEDGE = re.compile(r"(?<![a-z])(?:or|oder|ou|maybe)(?![a-z])|或|±|∓|\+/-|\s\+-\s|^\+-", re.IGNORECASE)
_SIMPLE = r"-?[0-9]+(?:[.,/][0-9]+)?%?"
_LOST_EXPONENT = re.compile(r"(-?[0-9]+[.,][0-9]+)\s*[*xX]\s*10-([0-9]+)")
_RAISED_POINT = re.compile(r"-?0\*([0-9]{2,})")
_RECURRING = re.compile(r"-?[0-9]+[.,]\([0-9]+\)")
_BROKEN_EXPONENT = re.compile(r"(-?(?:1|[0-9]*\.[0-9]+))e(?:(?: ([-+]) ?|([-+]) )([0-9]+))?")
_ASIDE = re.compile(rf"({_SIMPLE})\s+\(({_SIMPLE})\)")


def refuse_hedge(plain: str) -> None:
    if _HEDGE.search(plain):
        raise several_answers()


def refuse_lookalike(value: str) -> None:
    if found := _LOST_EXPONENT.fullmatch(value):  # what is left of 5.8×10⁻¹ after pasting
        raise ambiguous(f"{found[1]}*10^-{found[2]}", f"({found[1]}*10) - {found[2]}")
    if found := _RAISED_POINT.fullmatch(value):
        raise ambiguous(value.replace("*", "."), "0")
    if found := _BROKEN_EXPONENT.fullmatch(value):
        exponent = (found[2] or found[3]) + found[4] if found[4] else "…"
        raise ambiguous(f"{found[1]}e{exponent}", value.replace("e", "*e"))
    if _RECURRING.fullmatch(value):
        raise ParseError(_("Write a recurring decimal as a fraction, or round it."))
    if (found := _ASIDE.fullmatch(value)) and _restates(found[1], found[2]):
        raise ambiguous(f"{found[1]} ≈ {found[2]}", f"{found[1]}*({found[2]})")


def _restates(value: str, aside: str) -> bool:
    """`7/12 (0.58)` gives one value in two forms, as `0.5 (3)` does not."""
    forms = [re.sub("[-0-9]", "", text).replace(",", ".") for text in (value, aside)]
    return all(forms) and forms[0] != forms[1]
