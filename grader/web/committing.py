"""Putting attempts on the disk."""

from collections import deque
from contextlib import suppress

from django.db import DatabaseError, connection

from grader.web.models import Attempt
from grader.web.store import writers_turn

_waiting: deque[Attempt] = deque()
_written: set[str] = set()


def commit(attempt: Attempt) -> None:
    """Returns once the attempt is on the disk. Raises `IntegrityError` where its number is taken.

    SQLite waits for the disk one commit at a time, which can be too few a second for a deadline. So a thread whose
    turn it is commits all that wait along with its own, as PostgreSQL does by itself.
    """
    if connection.vendor == "sqlite":
        _waiting.append(attempt)
    with writers_turn():
        if attempt.receipt not in _written:
            batch = [_waiting.popleft() for _ in range(len(_waiting))]
            if len(batch) > 1:
                with suppress(DatabaseError):  # Each then goes alone, so that a failure reaches only its own sender.
                    Attempt.objects.bulk_create(batch)
                    _written.update(each.receipt for each in batch)
        if attempt.receipt in _written:
            _written.remove(attempt.receipt)
        else:
            attempt.save(force_insert=True)
