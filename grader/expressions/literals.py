"""Digits to a `Number`, however they are grouped and whichever mark parts the decimals."""

import re

from gmpy2 import mpq, mpz

from grader.expressions.answers import DecimalMark
from grader.expressions.errors import ParseError
from grader.expressions.limits import MAX_EXPONENT
from grader.expressions.tree import Number
from grader.messages import _

DECIMAL = r"(?:[0-9]+\.?[0-9]*|\.[0-9]+)(?:[eE][-+]?[0-9]+)?"

_TEN = mpq(10)
_PARTS = re.compile(r"([0-9.,' ]*)(.*)")
_EITHER = re.compile(r"[1-9][0-9]{0,2},[0-9]{3}")
_UNGROUPED = re.compile(r"[0-9]+[.,]?[0-9]*|\.[0-9]+")
_GROUPED = re.compile(
    r"""(?P<whole> [1-9][0-9]{0,2} (?P<gap>[.,'\ ]) [0-9]{3} (?:(?P=gap)[0-9]{3})*
                 | [1-9][0-9]? (?:,[0-9]{2})+ ,[0-9]{3} (?!,)  # lakhs and crores
                 | [0-9]+ )
        (?: (?!(?P=gap)) [.,] (?P<decimals> [0-9]* | (?:[0-9]{3}\ )+ [0-9]{1,3} ) )?""",
    re.VERBOSE,
)


def literal(text: str) -> Number:
    """The number that a `DECIMAL` spells, with or without a `%` after it."""
    mantissa, _e, power = text.removesuffix("%").lower().partition("e")
    whole, _point, decimals = mantissa.partition(".")
    digits = (whole + decimals).lstrip("0")
    place = (mpz(power.removeprefix("+")) if power else 0) - len(decimals) - 2 * text.endswith("%")
    leading = place + max(len(digits), 1) - 1
    if abs(leading) > MAX_EXPONENT or (leading == MAX_EXPONENT and digits.rstrip("0") > "1"):
        raise ParseError(_("A number is too large or too small: the limit is 1e±{limit}.", limit=MAX_EXPONENT))
    unit = _TEN**place
    return Number(mpz(digits or "0") * unit, text, len(digits) or 1, unit, bool(decimals) or place < 0)


def numeral(text: str, decimal_mark: DecimalMark | None) -> Number:
    """The number that people write as `1,234.5`, `1 234,5` or `0,5e-3`. Its text is that of a plain literal."""
    digits, ending = _PARTS.findall(text)[0]
    if decimal_mark != "comma" and _EITHER.fullmatch(digits):
        whole = digits.replace(",", "") + ending
        if decimal_mark == "point":
            return literal(whole)
        raise ParseError(
            _(
                '"{typed}" could be {decimal} or {whole}. Write the one that you mean, without a comma.',
                typed=text,
                decimal=text.replace(",", "."),
                whole=whole,
            )
        )
    if _UNGROUPED.fullmatch(digits):
        return literal(digits.replace(",", ".") + ending)
    if grouped := _GROUPED.fullmatch(digits):
        decimals = "." + grouped["decimals"].replace(" ", "") if grouped["decimals"] else ""
        return literal(re.sub("[^0-9]", "", grouped["whole"]) + decimals + ending)
    raise ParseError(_('"{typed}" is not one number. Write it like 1234.5.', typed=text))
