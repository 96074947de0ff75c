"""Everything that `grader grade` needs to give the service's marks."""

from pathlib import Path

from django.db import connection, transaction

from grader.course.record import Record
from grader.course.service_export import write_export
from grader.messages.faults import UsageError
from grader.web import accounts, variant_store
from grader.web.models import Attempt, Exercise, Site
from grader.web.served import in_service


def export_submissions(folder: Path) -> list[str]:
    """Write the folder, and return what the teacher should know of it."""
    site = Site.objects.first()
    if site is None:
        raise UsageError("This class has never been served, so it has no submissions.")
    exercises = in_service()
    for served in exercises:
        if served.personal:  # An applied edit may have added a draw that these students have yet to look at.
            served.fetch_variants()
            served.give_all(Attempt.objects.filter(exercise_id=served.id).values_list("person__handle", flat=True))
    with transaction.atomic():
        if connection.vendor == "postgresql":
            connection.cursor().execute("SET TRANSACTION ISOLATION LEVEL REPEATABLE READ")
        rows = list(Exercise.objects.all())
        stored = Attempt.objects.select_related("person").order_by("exercise_id", "person__handle", "number")
        attempts = [(attempt.exercise_id, attempt.handed_in_by(attempt.person)) for attempt in stored]
        records = {row.pk: Record(row.seed, variant_store.stored(row.pk), "service") for row in rows if row.seed}
        students = [person.as_student() for person in accounts.students()]
    decisions = {served.id: served.log.decisions for served in exercises}
    write_export(folder, site.export_key, attempts, records, decisions, students)
    return [
        f"Attempts written to {folder}: {len(attempts)}.",
        *(
            f"Warning: {row.pk} has an edit that the service has not applied, so `grader grade` may give other marks."
            for row in rows
            if row.proposed_id
        ),
    ]
