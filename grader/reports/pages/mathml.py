"""LaTeX as MathML, which browsers typeset and screen readers speak with no script."""

import re
from collections.abc import Iterable
from functools import lru_cache

from markupsafe import Markup
from math_core import LatexError, LatexToMathML

_CONVERTER = LatexToMathML(allow_unreliable_rendering=True, fancy_error=False)
_STYLE = re.compile(r'(<\w+[^<>]*?) style="(?:color:(#\w+);)?([^"<>]*)"')
_NESTING = re.compile(
    r"(?P<opens>\{|\\left\b|\\begin\b)|(?P<closes>\}|\\right\b|\\end\b)|(?P<sign> [-+] | \\times (?!10\^)|, )|\\."
)
_LONGEST_UNBROKEN = 36


@lru_cache(4096)
def mathml(latex: str, *, block: bool = False) -> Markup:
    """LaTeX that cannot be typeset is shown as it was typed, so that nothing of a problem is lost."""
    try:
        return without_styles(_CONVERTER.convert_with_local_state(latex, displaystyle=block))
    except LatexError:
        return Markup('<code class="latex">{}</code>').format(latex)


def breakable(sides: Iterable[str]) -> Markup:
    """A browser never breaks a formula across lines, so each side of an equation, and each term of a long one, is
    a formula of its own."""
    pieces = [piece for side in sides for piece in (_terms(side) if len(side) > _LONGEST_UNBROKEN else [side])]
    return Markup().join(mathml(r"\displaystyle " + "{}" * bool(at) + piece) for at, piece in enumerate(pieces))


def _terms(latex: str) -> list[str]:
    cuts, depth = [0], 0
    for token in _NESTING.finditer(latex):
        depth += (token.lastgroup == "opens") - (token.lastgroup == "closes")
        if token.lastgroup == "sign" and not depth:
            cuts.append(token.end() if token[0] == ", " else token.start())
    terms = (latex[start:end] for start, end in zip(cuts, [*cuts[1:], None], strict=True))
    return [term + r"\;" * term.endswith(", ") for term in terms]


def without_styles(html: str) -> Markup:
    """A content security policy forbids `style` attributes, so the stylesheet finds their rules under `data-style`."""

    def moved(found: re.Match[str]) -> str:
        tag, colour, rules = found.groups()
        return tag + (f' mathcolor="{colour}"' if colour else "") + (f' data-style="{rules}"' if rules else "")

    return Markup(_STYLE.sub(moved, html))
