"""The links of a chain such as `J(0.5) = 7/12 ≈ 0.58`, and which of them only name the answer."""

import re
from collections.abc import Sequence
from dataclasses import dataclass

from grader.expressions.answers import AnswerForm
from grader.expressions.characters import CLOSE, OPEN
from grader.expressions.errors import ParseError
from grader.expressions.names import canonical
from grader.expressions.reading.dialect import names_of
from grader.expressions.reading.lexer import student_tokens
from grader.expressions.reading.punctuation import several_answers
from grader.expressions.reading.spelling import quoted
from grader.expressions.reading.vocabulary import NAME_END
from grader.expressions.tree import Constant
from grader.messages import _

_OPENING, _CLOSING = "([{" + OPEN, ")]}" + CLOSE
_HIDDEN = "\0"
_BRACKET = rf"[(\[{{]{_HIDDEN}*[)\]}}]"
_RELATION = re.compile(r"\s*([=≈:][=≈:\s]*)")
_RAISED = re.compile(rf"\^\s*(?:{OPEN}[^{CLOSE}]*{CLOSE}|\{{[^}}]*\}}|\([^)]*\)|[\w*]+)")
_DECORATION = re.compile(rf"{_BRACKET}|[|‖'\"{NAME_END}\u0300-\u036f]|\*\s*$")
_WORDS = r"[∇∂]*\s*(?:[^\W\d]|∂)(?:[\w∇∂\s]|-(?=[^\W\d]{3}))*+"
_NAME_OR_DERIVATIVE = re.compile(rf"{_WORDS}|[d∂][\w\s]*+/\s*[d∂][\w∂\s]+")
_DENIAL = re.compile(r"\b(?:not|isnt|less|greater)\b|不$|[大小][于於]", re.IGNORECASE)
_BETWEEN_ENTRIES = re.compile(r"[,;\n]\s*(?:and\s|和)?|\sand\s|和")
_SECOND_LABEL = re.compile(r"[,;]\s*[^\W\d]")
_SPACE = re.compile(r"\s")
_OF_PARAMETER = re.compile(r"^(?:.*/\s*[d∂]|[d∂∇Δ]_?|grad[_\s]*|new[_\s]*)|[_\s]*(?:new|hat|opt|star)$")


@dataclass(frozen=True, slots=True)
class Link:
    """`relation` is the `=`, `≈` or `:` that follows the text, if any does."""

    text: str
    relation: str = ""


def outline(text: str) -> str:
    """Text of the same length, with what is inside brackets hidden."""
    depth, shown = 0, []
    for character in text:
        depth -= character in _CLOSING and depth > 0
        shown.append(_HIDDEN if depth else character)
        depth += character in _OPENING
    return "".join(shown)


def links_of(text: str) -> list[Link]:
    if not _RELATION.search(text):
        return [Link(text)]
    outer = outline(text)
    if re.fullmatch(_BRACKET, outer):
        text, outer = text[1:-1], outline(text[1:-1])
    links, start = [], 0
    for relation in _RELATION.finditer(outer):
        if "==" in relation[1]:
            raise ParseError(_('"{sign}" is out of place. Check the signs and brackets around it.', sign="=="))
        if before := text[start : relation.start()].strip().rstrip(","):
            links.append(Link(before, relation[1][0]))
        start = relation.end()
    return [*links, Link(text[start:].strip())]


def without_labels(links: Sequence[Link], form: AnswerForm) -> tuple[list[str], list[str]]:
    """The labels in front, and the values after them."""
    count = next(at for at, link in enumerate(links) if not link.relation or not _is_label(link, form))
    if any(link.relation == ":" for link in links[count:]):
        raise ParseError(_("Write only the answer, with no sentence or ratio. A fraction is written like 1/3."))
    if any(_SECOND_LABEL.search(outline(link.text)) for link in links[count:-1]):
        raise several_answers()
    return [link.text for link in links[:count]], [link.text for link in links[count:]]


def _is_label(link: Link, form: AnswerForm) -> bool:
    if not all(map(_is_name_like, _listed_names(link.text))):
        return False
    try:
        first, *rest = student_tokens(link.text, names_of(form))
    except ParseError:
        return True
    if not rest:
        return link.relation != "≈" or not isinstance(first.node, Constant)
    # `y(x)` and `E(0.5)` name a function here, where `x(x + 1)` and `ln(2)` are values.
    arguments = rest[0].kind == "(" and all(token.kind in ("name", "digits", ",") for token in rest[1:-1])
    return link.relation == ":" or (first.kind == "name" and arguments and rest[-1].kind == ")")


def _listed_names(label: str) -> list[str]:
    """The parts of `(w, b)`, or else the label alone."""
    if re.fullmatch(_BRACKET, outline(bare := _RAISED.sub("", label))):
        label = bare[1:-1]
    cuts = [at for at, character in enumerate(outline(label) + ",") if character in ",;"]
    return [label[start + 1 : stop] for start, stop in zip([-1, *cuts], cuts, strict=False)]


def _skeleton(label: str) -> str:
    """The label without its arguments, powers and accents."""
    return _DECORATION.sub("", outline(_RAISED.sub("", label).replace(OPEN, "").replace(CLOSE, ""))).strip()


def _is_name_like(label: str) -> bool:
    skeleton = _skeleton(label)
    return bool(_NAME_OR_DERIVATIVE.fullmatch(skeleton)) and not _DENIAL.search(skeleton)


def _parameter(label: str, names: Sequence[str]) -> str | None:
    """The parameter that a label such as `ŵ`, `w*` or `∂J/∂w` is about."""
    known = {canonical(name): name for name in names}
    spellings = (quoted(label), _skeleton(label), _OF_PARAMETER.sub("", _skeleton(label)).strip())
    return next((known[canonical(spelt)] for spelt in spellings if canonical(spelt) in known), None)


def order_of(labels: Sequence[str], names: Sequence[str]) -> list[int] | None:
    """Where each parameter stands among the labels, if they name each exactly once."""
    named = [_parameter(label, names) for label in labels]
    return [named.index(name) for name in names] if len(named) == len(names) and set(named) == set(names) else None


def order_in_label(labels: Sequence[str], names: Sequence[str]) -> list[int] | None:
    """The same for a label that lists the parameters, as in `(b, w) = (1, 2)`."""
    if not labels or not names:
        return None
    listed = _listed_names(labels[-1])
    return order_of(listed if len(listed) > 1 else listed[0].split(), names)


def named_entries(links: Sequence[Link], form: AnswerForm) -> list[list[Link]] | None:
    """For `w = 1.5, b = 1/3`, each parameter's chain in the parameters' order. None where entries are not named."""
    chains: list[list[Link]] = [[]]
    for link in links:
        if chains[-1] and link.relation and (parted := _value_and_label(link, form)):
            chains[-1].append(Link(parted[0]))
            chains.append([Link(parted[1], link.relation)])
        else:
            chains[-1].append(link)
    if len(chains) == 1:
        return None
    labels = [(without_labels(chain, AnswerForm("number"))[0] or [""])[-1] for chain in chains]
    order = order_of(labels, form.names or _numbered(labels))
    if order is not None:
        return [chains[at] for at in order]
    if form.names:
        raise ParseError(_("Give each of {names} once, or write a list in that order.", names=", ".join(form.names)))
    raise ParseError(_("Write the entries as one list, like [1, 2]."))


def _value_and_label(link: Link, form: AnswerForm) -> tuple[str, str] | None:
    outer = outline(link.text)
    for separator in (_BETWEEN_ENTRIES, _SPACE):
        if found := list(separator.finditer(outer)):
            value, label = link.text[: found[-1].start()].rstrip(" ,;"), link.text[found[-1].end() :].strip()
            named = separator is _BETWEEN_ENTRIES or _parameter(label, form.names or _numbered([label]))
            if value and named and _is_label(Link(label, "="), form) and not _is_label(link, form):
                return value, label
    return None


def _numbered(labels: Sequence[str]) -> list[str]:
    """Labels such as `r1`, `r2` in the order of their numbers, if they differ in nothing else."""
    parts = [re.fullmatch(r"(\D+)([0-9]{1,4})", canonical(_skeleton(label))) for label in labels]
    found = [part for part in parts if part]
    if len(found) < len(labels) or len({part[1] for part in found}) > 1:
        return []
    return sorted({part[0] for part in found}, key=lambda name: (len(name), name))
