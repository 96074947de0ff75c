"""Who may sign in. The database holds only the hashes of tokens.

A token is derived from the secret key and the person's salt, so inviting again prints the same link. Under another
key, as on another machine, it prints a further link, and both work until the person's links are revoked.
"""

import csv
import hashlib
import io
from collections.abc import Collection, Iterable, Sequence
from dataclasses import dataclass

from django.utils.crypto import salted_hmac

from grader.course.roster import Student
from grader.files.cells import as_text
from grader.messages.faults import UsageError, suggestion
from grader.web.models import Person, Site, Token, new_salt
from grader.web.settings import TOKEN_PREFIX
from grader.web.store import writing


@dataclass(frozen=True, slots=True)
class Invitation:
    """`token` is empty for a person whose links are revoked."""

    student: str
    token: str

    def link(self, origin: str) -> str:
        return f"{origin}/signin?token={self.token}" if self.token else ""


def holder_of(token: str) -> Person | None:
    return Person.objects.filter(token__digest=_digest(token.strip()), revoked=False).first()


def students() -> list[Person]:
    return sorted(Person.objects.filter(is_teacher=False), key=lambda person: person.handle)


def enrol(roster: Iterable[Student]) -> list[Invitation]:
    """Add the newcomers and bring names up to date. Nobody is removed, and a revoked link stays revoked."""
    invitations = []
    with writing():
        for student in roster:
            person, _new = Person.objects.select_for_update().get_or_create(handle=student.id, is_teacher=False)
            person.name, person.email = student.name or person.name, student.email or person.email
            person.save(update_fields=("name", "email"))
            invitations.append(_invitation(person))
    return invitations


def teacher_invitation(*, reissue: bool = False) -> Invitation:
    with writing():
        teacher, _new = Person.objects.get_or_create(handle="teacher", is_teacher=True)
        return renew(teacher, revoked=False) if reissue else _invitation(teacher)


def renew(person: Person, *, revoked: bool) -> Invitation:
    """End the person's links and sessions and, unless `revoked`, give a new link. Their work is kept."""
    with writing():
        person.salt, person.revoked = new_salt(), revoked
        person.save(update_fields=("salt", "revoked"))
        Token.objects.filter(person=person).delete()
        return _invitation(person)


def enrolled(ids: Collection[str]) -> list[Person]:
    known = {person.handle: person for person in students()}
    for student in ids:
        if student not in known:
            raise UsageError(f"`{student}` is not enrolled.{suggestion(student, known)}")
    return [known[student] for student in ids]


def served_at() -> str | None:
    """The address at which `serve` last ran."""
    site = Site.objects.first()
    return site.url if site else None


def invitations_csv(invitations: Sequence[Invitation], origin: str) -> str:
    text = io.StringIO()
    writer = csv.writer(text, lineterminator="\n")
    writer.writerow(("student", "link", "token"))
    writer.writerows((as_text(each.student), each.link(origin), each.token) for each in invitations)
    return text.getvalue()


def _invitation(person: Person) -> Invitation:
    if person.revoked:
        return Invitation(person.handle, "")
    token = TOKEN_PREFIX + salted_hmac("sign-in", person.salt, algorithm="sha256").hexdigest()[:40]
    Token.objects.get_or_create(digest=_digest(token), person=person)
    return Invitation(person.handle, token)


def _digest(token: str) -> str:
    """160 random bits cannot be guessed, so a slow hash would add nothing."""
    return hashlib.sha256(token.encode(errors="replace")).hexdigest()
