"""LaTeX as MathML, which browsers typeset and screen readers speak with no script."""

import re
from functools import lru_cache

from markupsafe import Markup
from math_core import LatexError, LatexToMathML

_CONVERTER = LatexToMathML(allow_unreliable_rendering=True, fancy_error=False)
_STYLE = re.compile(r'(<\w+[^<>]*?) style="(?:color:(#\w+);)?([^"<>]*)"')


@lru_cache(4096)
def mathml(latex: str, *, block: bool = False) -> Markup:
    """LaTeX that cannot be typeset is shown as it was typed, so that nothing of a problem is lost."""
    try:
        return without_styles(_CONVERTER.convert_with_local_state(latex, displaystyle=block))
    except LatexError:
        return Markup('<code class="latex">{}</code>').format(latex)


def without_styles(html: str) -> Markup:
    """A content security policy forbids `style` attributes, so the stylesheet finds their rules under `data-style`."""

    def moved(found: re.Match[str]) -> str:
        tag, colour, rules = found.groups()
        return tag + (f' mathcolor="{colour}"' if colour else "") + (f' data-style="{rules}"' if rules else "")

    return Markup(_STYLE.sub(moved, html))
