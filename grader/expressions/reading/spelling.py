"""An answer in one plain spelling, whichever keyboard, language or editor it came from."""

import re
import unicodedata

from grader.expressions.characters import CLOSE, OPEN, plain_signs
from grader.expressions.reading.latex import from_latex
from grader.expressions.reading.vocabulary import NAME_END

_CONTROL = re.compile("[\x00-\x08\x0e-\x1f]")
_VULGAR = re.compile("((?<![\\w.,^])[0-9]+)?([¼-¾⅐-⅞])")
_LOWERED = re.compile("[₀-₉ₐ-ₜᵢ-ᵥⱼ]+")
_WRAPPED = re.compile(r"""(\*\*|__|`{1,3}|"|')(.+)\1""", re.DOTALL)
_ROUNDING = (
    r"(?:to )?[0-9]+ ?(?:d\.? ?p|s\.? ?f|sig\.? ?figs?|decimals?|decimal places?|significant (?:figures|digits))\.?"
)
_REWRITES = [
    (re.compile(pattern, re.IGNORECASE), plain)
    for pattern, plain in [
        (r"(?<=[0-9])\{([,.])\}(?=[0-9])", r"\1"),
        (r"^(?:[=-]>|[→⇒∴])", ""),
        (r"^'(?=[-0-9])", ""),  # what keeps a fraction from becoming a date in a spreadsheet
        (r"(?<=[0-9])。(?=[0-9])", "."),  # what a Chinese keyboard gives for the point
        (r"(?<=[.,][0-9]{3})([0-9]{0,30})\.{3,6}(?![0-9.])", r"\1"),
        (rf"\((?:approx\w*\.?|rounded|{_ROUNDING}|[保精][留确][^()]{{1,12}})\)|(?<= ){_ROUNDING}$|左右", ""),
        (r"(?<![.\s])\s*+[.。;]\s*$|(?<=[^0-9]),$", ""),
        (r"([./][0-9]+),$", r"\1"),
        (r"(?<![a-z])(?:approx(?:imately|\.)?|about|around|roughly|circa|ca\.)(?![a-z])|~=|[~≃≅≒≐∼〜]", "≈"),
        (r"大?[约約](?:等[于於]|[为為是])?", "≈"),
        (r"(?<![a-z])(?:is|equals)(?![a-z])|[是为為]|等[于於]|:=|^答案?(?=\s*[-0-9(\[])", ":"),
        (r"(?<=\S)\s*\(\s*([=≈][^()]+)\)\s*$", r" \1"),
        (r"\b(?:np|numpy|math|torch)\.(?=[a-z])|\b(?:array|tensor|vector|matrix|float(?:32|64)?)(?=\()", ""),
        (r"(?<![\w ])%(?=pi|e)", ""),
        (r"""([\[,]\s*)(["'])([^"',]+)\2(?=\s*[\],])""", r"\1\3"),  # a list of strings
        (r"根[号號]", "√"),
        (r"[负負](?=[0-9])", "-"),
        (r"[⟨〈](.*)[⟩〉]|(?<![^=\s])<([^<>]*,[^<>]*)>", r"[\1\2]"),
        (r"_\{\s*(\w+)\s*\}", r"_\1" + NAME_END),
    ]
]


def plain_spelling(text: str) -> str:
    """The text in ASCII as far as that goes, with `≈` for each mark of approximation and `:` for each "is"."""
    text = _CONTROL.sub("\ufffd", text)
    if not text.isascii():
        text = _VULGAR.sub(_fraction, plain_signs(text))
        text = _LOWERED.sub(lambda lowered: f"_{{{unicodedata.normalize('NFKD', lowered[0])}}}", text)
        # A circled or bracketed digit numbers an item. It must not melt into the number after it.
        text = "".join(c if unicodedata.category(c) == "No" else unicodedata.normalize("NFKD", c) for c in text)
        text = plain_signs(text)
    if text.count("$") % 2 == 0:
        text = text.replace("$", " ")
    if "\\" in text:
        text = from_latex(text)
    text = text.strip()
    if wrapped := _WRAPPED.fullmatch(text):
        text = wrapped[2].strip()
    for pattern, plain in _REWRITES:
        text = pattern.sub(plain, text)
    return text.strip()


def _fraction(found: re.Match[str]) -> str:
    """Unlike `2 1/2`, `2½` has only ever meant two and a half."""
    whole = f"{found[1]}+" if found[1] else ""
    return OPEN + whole + unicodedata.normalize("NFKD", found[2]) + CLOSE


def quoted(plain: str) -> str:
    """A piece of plain spelling as a message may show it."""
    return unicodedata.normalize("NFC", plain).replace(OPEN, "(").replace(CLOSE, ")").replace(NAME_END, "").strip()
