"""The exercises in service, as this request finds them in the database."""

from collections.abc import Iterable, Iterator, Sequence
from contextlib import contextmanager, suppress
from dataclasses import dataclass, replace
from datetime import datetime
from functools import lru_cache

from grader.course.decisions import Decisions
from grader.course.outcome import Outcome
from grader.course.record import record_path
from grader.course.results import Result
from grader.course.scoring import grade_attempt
from grader.course.settling import settle
from grader.course.visibility import Standing, View, is_open, standing_of
from grader.messages.faults import UsageError
from grader.solver import Problem, Solution
from grader.solver.working.explain import key_text
from grader.specs import Spec
from grader.web import variant_store
from grader.web.decision_log import DecisionLog, read_log
from grader.web.editions import Restored, restore
from grader.web.models import Attempt, Exercise, Person


@dataclass(frozen=True, slots=True)
class Served:
    """One edition of an exercise under the decisions made so far. A `trial` stores no numbers."""

    id: str
    restored: Restored
    log: DecisionLog
    decisions: Decisions
    personal: bool
    trial: bool = False

    @property
    def problem(self) -> Problem:
        return self.restored.variants.problem

    @property
    def spec(self) -> Spec:
        return self.problem.exercise.spec

    def standing(self, student: str, now: datetime, attempts_used: int) -> Standing:
        return standing_of(self.spec, self.decisions, student, now, attempts_used)

    @contextmanager
    def solution(self, student: str) -> Iterator[Solution]:
        """The student's version, for this thread alone. It is given to them now if they had none."""
        with self.restored.lock:
            self._give(student)
            yield self.restored.variants.solution(student)

    def results(self, person: Person, attempts: Sequence[Attempt]) -> list[Result]:
        """A result for each of all of one student's attempts."""
        if not attempts:
            return []
        with self.restored.lock:
            self.give_all([person.handle])
            graded = [grade_attempt(a.handed_in_by(person), self.restored.variants, self.decisions) for a in attempts]
        return [replace(result, attempts_used=len(attempts)) for result in graded]

    def settled(self, results: Sequence[Result]) -> Result:
        """No two of a student's attempts share a time, so they never conflict."""
        return settle(results, self.decisions, self.spec.language)[0]

    def view(self, result: Result, now: datetime) -> View:
        outcome = Outcome((result,), {self.id: self.restored.variants}, decisions={self.id: self.decisions})
        with self.restored.lock:
            return outcome.view(result, now)

    def keys(self, student: str) -> dict[str, str]:
        with self.solution(student) as solution:
            return {question.id: key_text(solution, question.id) for question in self.spec.questions if question.ask}

    def fetch_variants(self) -> None:
        """Everyone's numbers in one query, ahead of work on the whole class."""
        if self.personal:
            stored = variant_store.stored(self.id)
            with self.restored.lock:
                self.restored.given.update(stored)

    def give_all(self, students: Iterable[str]) -> None:
        """See that they have numbers. Where none can be drawn, the core gives the row the status `error`."""
        for student in students:
            with self.restored.lock, suppress(UsageError):
                self._give(student)

    def _give(self, student: str) -> None:
        given = self.restored.given
        if self.personal and not (student in given and variant_store.complete(self.problem, given[student])):
            given[student] = (variant_store.foresee if self.trial else variant_store.issue)(self.problem, student)


def in_service(exercise: str | None = None) -> list[Served]:
    """Drafts and unopened exercises too, so for the teacher alone."""
    rows = Exercise.objects.filter(withdrawn=False)
    if exercise is not None:
        rows = rows.filter(pk=exercise)
    return [_served(*row) for row in sorted(rows.values_list("id", "applied_id", "revision", "seed"))]


def open_to_students(now: datetime, exercise: str | None = None) -> list[Served]:
    return [served for served in in_service(exercise) if is_open(served.spec, now)]


def on_trial(exercise: Exercise, edition: int) -> Served:
    """A copy of its own, which keeps no student waiting and leaves no numbers behind."""
    return _under_decisions(exercise.id, restore(edition), exercise.seed, trial=True)


def for_reports(exercise: str | None = None) -> list[Served]:
    """A report works on solutions for as long as it likes, so it has copies."""
    rows = Exercise.objects.filter(pk__in=[served.id for served in in_service(exercise)]).order_by("pk")
    return [_under_decisions(row.pk, restore(row.applied_id), row.seed, trial=False) for row in rows]


_restored = lru_cache(256)(restore)


@lru_cache(256)
def _served(exercise: str, edition: int, _revision: int, seed: str) -> Served:
    return _under_decisions(exercise, _restored(edition), seed, trial=False)


def _under_decisions(exercise: str, restored: Restored, seed: str, *, trial: bool) -> Served:
    problem = restored.variants.problem
    log = read_log(problem.exercise)
    personal = bool(seed or problem.draws or record_path(problem.exercise).exists())
    return Served(exercise, restored, log, restored.filed | log.decisions, personal, trial)
