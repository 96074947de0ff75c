"""How far one student has got with one exercise, as they may see it. Their pages and their API read nothing else."""

from collections import defaultdict
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from datetime import datetime

from grader.course.deadlines import closes_for, due_for
from grader.course.visibility import Standing, View
from grader.web.models import Attempt, Person
from grader.web.served import Served, open_to_students

_ATTEMPTS = "SELECT * FROM web_attempt WHERE person_id = %s AND exercise_id = %s ORDER BY number"


@dataclass(frozen=True, slots=True)
class SeenAttempt:
    """`counts` is None where saying so would tell how hidden totals compare."""

    number: int
    receipt: str
    time: datetime
    answers: Mapping[str, str]
    view: View
    counts: bool | None


@dataclass(frozen=True, slots=True)
class Progress:
    """`late` says that an attempt made now would be."""

    served: Served
    standing: Standing
    due: datetime | None
    closes: datetime | None
    late: bool
    attempts: tuple[SeenAttempt, ...]

    @property
    def headline(self) -> SeenAttempt | None:
        """The attempt that counts or, while that is not told, the latest."""
        return next((attempt for attempt in reversed(self.attempts) if attempt.counts is not False), None)

    @property
    def key_shown(self) -> bool:
        return any(attempt.view.shows_key for attempt in self.attempts)


def attempts_of(served: Served, person: Person) -> list[Attempt]:
    return list(Attempt.objects.raw(_ATTEMPTS, [person.pk, served.id]))


def progress_of(served: Served, person: Person, now: datetime, attempts: Sequence[Attempt] | None = None) -> Progress:
    attempts = attempts_of(served, person) if attempts is None else attempts
    results = served.results(person, attempts)
    settled = served.settled(results) if results else None
    views = [served.view(settled if settled and settled.source == r.source else r, now) for r in results]
    compared = len(results) > 1 and any(result.late for result in results)
    hidden = compared and any(view.waiting or view.level == "none" for view in views)
    seen = tuple(
        SeenAttempt(a.number, a.receipt, a.time, a.answers, view, None if hidden else a.receipt == settled.source)
        for a, view in zip(attempts, views, strict=True)
        if settled
    )
    spec, decisions, student = served.spec, served.decisions, person.handle
    due = due_for(spec, decisions, student)
    standing = served.standing(student, now, len(attempts))
    return Progress(served, standing, due, closes_for(spec, decisions, student), bool(due and now > due), seen)


def all_progress(person: Person, now: datetime) -> list[Progress]:
    """Every open exercise, the one that is due soonest first."""
    attempts: defaultdict[str, list[Attempt]] = defaultdict(list)
    for attempt in Attempt.objects.filter(person=person):
        attempts[attempt.exercise_id].append(attempt)
    found = [progress_of(served, person, now, attempts[served.id]) for served in open_to_students(now)]
    return sorted(found, key=lambda each: (bool(each.closes and each.closes < now), each.due is None, each.due or now))
