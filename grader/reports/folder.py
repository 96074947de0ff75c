"""What `grade --out` keeps: each student's feedback in `students/ID/`, and everything else in `teacher/`."""

from contextlib import suppress
from dataclasses import dataclass
from datetime import datetime
from pathlib import Path

from filelock import FileLock

from grader.course.batch import Progress
from grader.course.outcome import Outcome
from grader.course.regrade import Move, changed_problems, moves
from grader.course.store import RESULTS, TEACHER, Stored, read_results, stored_after, write_results
from grader.course.visibility import Level, is_open
from grader.files.writing import safe_name, write_atomically
from grader.reports.class_report import class_report_page
from grader.reports.gradebook import gradebook_csv, gradebook_of, gradebook_xlsx
from grader.reports.pages.feedback import feedback_page

STUDENTS = "students"
_FEEDBACK = "-feedback.html"


@dataclass(frozen=True, slots=True)
class Saved:
    """How the folder's results differ from its earlier ones, which are now in `earlier`."""

    moves: tuple[Move, ...]
    warnings: tuple[str, ...]
    earlier: Path | None
    carried: tuple[str, ...]  # exercises that were not in this run, and keep their results
    gaps: tuple[str, ...]  # why each empty cell of the gradebook is empty
    regraded: bool


def save(outcome: Outcome, folder: Path, now: datetime, level: Level | None = None, progress: Progress = iter) -> Saved:
    """The results are replaced last, so a run that is stopped leaves them whole, and the next reports its moves."""
    teacher = folder / TEACHER
    teacher.mkdir(parents=True, exist_ok=True)
    with FileLock(teacher / ".lock"):
        before = read_results(folder) if (teacher / RESULTS).exists() else Stored()
        after = stored_after(outcome, before)
        _write_feedback(outcome, folder / STUDENTS, now, level, progress)
        book = gradebook_of(after.results)
        write_atomically(teacher / "gradebook.csv", gradebook_csv(book))
        write_atomically(teacher / "gradebook.xlsx", gradebook_xlsx(book))
        write_atomically(teacher / "report.html", _page_bytes(class_report_page(outcome)))
        earlier = write_results(folder, after)
    regraded = before.exercises.keys() & outcome.exercises.keys()
    return Saved(
        tuple(move for move in moves(before.results, after.results) if move.exercise in regraded),
        tuple(changed_problems(before, after)),
        earlier,
        tuple(sorted(after.exercises.keys() - outcome.exercises.keys())),
        book.gaps,
        bool(regraded),
    )


def _write_feedback(outcome: Outcome, students: Path, now: datetime, level: Level | None, progress: Progress) -> None:
    # Old pages go first. If the run stops, a page is absent, and never shows what the level now hides.
    ours = {name + _FEEDBACK for name in outcome.exercises}
    for page in [page for page in students.glob(f"*/*{_FEEDBACK}") if page.name in ours]:
        page.unlink()
        with suppress(OSError):  # It still holds a handout, or another exercise's page.
            page.parent.rmdir()
    for result in progress(outcome.results):
        variants = outcome.exercises.get(result.exercise or "")
        if variants and is_open(variants.problem.exercise.spec, now):
            exercise = variants.problem.exercise
            solution = variants.solution(result.student) if result.answers else None
            text = feedback_page(outcome.view(result, now, level), exercise, solution)
            page = students / safe_name(result.student) / (exercise.id + _FEEDBACK)
            write_atomically(page, _page_bytes(text), durable=False)


def _page_bytes(page: str) -> bytes:
    return page.encode(errors="backslashreplace")
