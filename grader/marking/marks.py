"""The mark for one answer."""

from dataclasses import dataclass
from operator import attrgetter
from typing import Any, Literal

from gmpy2 import mpq

AnswerStatus = Literal["correct", "partial", "wrong", "unanswered", "unreadable", "manual"]


@dataclass(frozen=True, slots=True)
class Mark:
    """`feedback` is in the exercise's language and never holds the key. For an unreadable answer it is the reason."""

    id: str
    status: AnswerStatus
    typed: str | None
    read_as: str | None
    score: mpq
    max_score: mpq
    mistakes: tuple[str, ...] = ()
    feedback: str = ""
    carried: tuple[str, ...] = ()  # the earlier questions whose values were followed through

    def __reduce__(self) -> tuple[type["Mark"], tuple[Any, ...]]:
        # Several times quicker than a frozen dataclass's own, and a class sends its marks between processes.
        return Mark, _fields(self)


_fields = attrgetter(*Mark.__match_args__)
