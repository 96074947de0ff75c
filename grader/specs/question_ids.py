"""Which question ids an answer file can hold and tell apart."""

import re
import unicodedata
from collections.abc import Iterable, Iterator
from typing import Annotated

from pydantic import AfterValidator

from grader.specs.scalars import Words

RESERVED = frozenset({"student", "exercise", "answers"})

# What would end the id, or start a comment, a list or a quotation, in an `id: answer` line.
_BREAKS_A_LINE = re.compile(r"""[:=#\x00-\x1f]|^[-\[{"']""")


def folded(name: str) -> str:
    """The same for ids that differ only in case, spaces or the width of their characters."""
    return re.sub(r"[\s\u200b-\u200d\ufeff]", "", unicodedata.normalize("NFKC", name).casefold())


def repeats(names: Iterable[str]) -> Iterator[tuple[str, str, int]]:
    """For each name that reads like an earlier one: the earlier one, itself and its position."""
    seen: dict[str, str] = {}
    for index, name in enumerate(names):
        if (key := folded(name)) in seen:
            yield seen[key], name, index
        elif key:
            seen[key] = name


def _usable(name: str) -> str:
    if folded(name) in RESERVED:
        raise ValueError(f"answer files use `{name}` for themselves. Choose another id, such as `q_{name}`.")
    if found := _BREAKS_A_LINE.search(unicodedata.normalize("NFKC", name)):
        raise ValueError(f"students could not write `{name}` before an answer. Leave out the {found[0]!r}.")
    return name


QuestionId = Annotated[Words, AfterValidator(_usable)]
