"""The `{{ expression }}`s in a Markdown text, told apart from LaTeX's own doubled braces."""

import re
from collections.abc import Iterator
from typing import Annotated, NamedTuple

from pydantic import AfterValidator

from grader.specs.scalars import ANY_TEXT, Expression, expression
from grader.specs.validation import Slip, SlipsError, shown

_DOUBLED = re.compile(r"\{\{([^{}\\]*)\}\}")
_UNCLOSED = re.compile(r"(?<!\S)\{\{ [^{}\\]*+(?:\}(?![}^_])|\Z)")
_TAKES_A_GROUP = re.compile(r"(?:\\[A-Za-z]+|[\^_\]]|(?<!\})\})\Z")


class Placeholder(NamedTuple):
    start: int
    end: int
    expression: Expression


def _marked(text: str) -> Iterator[re.Match[str]]:
    latex_ended = -1
    for found in _DOUBLED.finditer(text):
        start = found.start()
        is_argument = start == latex_ended or _TAKES_A_GROUP.search(text, max(0, start - 30), start)
        # A lone underscore before the braces is Markdown's emphasis, not a subscript.
        is_emphasis = text[max(0, start - 2) : start].strip() == "_"
        if not found[1].strip() or (is_argument and not is_emphasis and not found[1][0].isspace()):
            latex_ended = found.end()
        else:
            yield found


def placeholders(text: str) -> list[Placeholder]:
    r"""Each placeholder, in order.

    Doubled braces are LaTeX where they hold a brace or backslash, or where they are the argument of a command, `^`
    or `_` and have no space inside. So `\frac{{a}}{b}` is LaTeX, and `x^{{ n }}` holds the value of `n`.
    """
    return [Placeholder(*found.span(), expression(found[1])) for found in _marked(text)]


def _readable(text: str) -> str:
    slips = []
    for found in _marked(text):
        try:
            expression(found[1])
        except ValueError as error:
            slips.append(Slip((), f"in {{{{ }}}}, {error} If these braces are LaTeX, part them: `{{ {{`."))
    for found in _UNCLOSED.finditer(text):
        slips.append(Slip((), f"{shown(found[0])} is not closed. End it with }}}}."))
    if slips:
        raise SlipsError(slips)
    return text


Markdown = Annotated[str, AfterValidator(_readable), ANY_TEXT]
