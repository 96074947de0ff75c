"""A teacher's slips. A student's slip is a result, never an exception."""

import difflib
from collections.abc import Iterable
from typing import Literal

from msgspec import Struct

Level = Literal["error", "warning"]


class UsageError(Exception):
    """The work cannot start. The message says what was seen and what to do."""

    def lines(self) -> list[str]:
        return [str(self)]


class Finding(Struct, frozen=True):
    """Something to mend in a file that a teacher wrote."""

    file: str
    line: int
    message: str
    code: str = "invalid"
    question: str | None = None
    level: Level = "error"

    def __str__(self) -> str:
        return f"{self.file}:{self.line}: {self.message}"


class SpecError(UsageError):
    """Every fault found in a spec, or in another file of the teacher's."""

    def __init__(self, findings: Iterable[Finding]) -> None:
        self.findings = tuple(dict.fromkeys(findings))
        super().__init__(self.findings)

    def lines(self) -> list[str]:
        return [str(finding) for finding in self.findings]

    def __str__(self) -> str:
        return "\n".join(self.lines())


def nearest(word: str, known: Iterable[str]) -> str | None:
    """The known name that the word is most likely a slip for."""
    by_fold = {name.casefold(): name for name in known}
    near = difflib.get_close_matches(word.casefold()[:100], by_fold, n=1)
    return by_fold[near[0]] if near else None


def suggestion(word: str, known: Iterable[str]) -> str:
    """A sentence that offers the nearest name, with a space before it, or nothing."""
    near = nearest(word, known)
    return f" Did you mean `{near}`?" if near else ""
