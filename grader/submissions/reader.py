"""Parcels of files, to submissions. Every file ends in a submission or a note."""

import re
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import replace
from pathlib import Path
from typing import TYPE_CHECKING, Literal

from grader.files import limits
from grader.files.errors import FileError
from grader.files.rows import Row
from grader.files.tables import read_sheets
from grader.files.text import decode
from grader.messages import Message, _
from grader.messages.faults import UsageError, suggestion
from grader.submissions.bundles import bundled
from grader.submissions.columns import ROLES
from grader.submissions.documents import stated_in, text_entries
from grader.submissions.exercises import Exercises
from grader.submissions.formats import size_limit, split_name
from grader.submissions.grids import grid_entries
from grader.submissions.labels import fold, role_of
from grader.submissions.layout import Parcel, Placed, list_parcels
from grader.submissions.platforms import read_receipt
from grader.submissions.question_ids import position
from grader.submissions.sheets import class_sheet, sheet_submissions
from grader.submissions.sources import File, disk_bytes, reason_of
from grader.submissions.submission import Entry, Note, Submission

if TYPE_CHECKING:
    from grader.submissions.archives import OpenZips

Questions = Mapping[str, Sequence[str]]
Found = list[Submission | Note]


def read_submissions(
    paths: Sequence[Path], questions: Questions, *, columns: Mapping[str, str] | None = None
) -> Iterator[Submission | Note]:
    """`questions` gives each exercise's question ids, and `columns` what a class sheet's headers stand for."""
    reader = ParcelReader(questions, columns=columns)
    for parcel in list_parcels(paths, questions):
        yield from [parcel] if isinstance(parcel, Note) else reader.read(parcel)


def read_answer_file(data: bytes, name: str, questions: Questions) -> Submission:
    """One student's upload. Whatever is wrong with it is in the submission's `problem` and `notes`."""
    reader = ParcelReader(questions)
    placed = Placed(File(name, name, *split_name(name), ""), ())
    parcel = Parcel(name, (placed,), placed.file.stem)
    found = reader.read_file(placed, parcel, data)
    submissions = [each for each in found if isinstance(each, Submission)]
    usable = [each for each in submissions if not each.problem] or submissions
    if len(usable) == 1:
        return usable[0]
    reasons = [] if usable else [each.message for each in found if isinstance(each, Note)]
    return reader.refused(placed, parcel, next(iter(reasons), _("Hand in one student's answers to one exercise.")))


class ParcelReader:
    """Keeps zips open between parcels, so each process needs its own."""

    def __init__(self, questions: Questions, *, columns: Mapping[str, str] | None = None) -> None:
        self.exercises = Exercises(questions)
        self.ids = self.exercises.ids
        self.columns = {fold(header): target.strip() for header, target in (columns or {}).items()}
        self.zips: OpenZips | None = None
        for target in self.columns.values():
            if target not in ROLES and not self.ids.knows(target):
                near = suggestion(target, (*self.ids.ids, *ROLES))
                raise UsageError(
                    f"A column cannot be `{target}`: give a question's id or one of {', '.join(ROLES)}.{near}"
                )

    def read(self, parcel: Parcel) -> Found:
        if len(parcel.files) == 1 and not parcel.files[0].receipt:
            return self.read_file(parcel.files[0], parcel)
        parcel, found = self.receipt(parcel)
        found += [each for placed in parcel.files if not placed.receipt for each in self.read_file(placed, parcel)]
        sources = {placed.file.source for placed in parcel.files}
        own = [each for each in found if isinstance(each, Submission) and each.source in sources]
        others = [each for each in found if isinstance(each, Note) or each.source not in sources]
        if not found:
            placed = Placed(File(parcel.source, "", "", "text", ""), (parcel.name,))
            return [self.refused(placed, parcel, _("No answer file was handed in."), "empty")]
        return [*(bundled(own, self.exercises, together=parcel.together) if own else ()), *others]

    def receipt(self, parcel: Parcel) -> tuple[Parcel, Found]:
        placed = next((placed for placed in parcel.files if placed.receipt), None)
        if not placed or not parcel.upload:
            return parcel, []
        try:
            account, typed = read_receipt(decode(self.bytes_of(placed.file)), parcel.upload)
        except (FileError, OSError) as error:
            return parcel, [self.refused(placed, parcel, reason_of(error))]
        parcel = parcel._replace(upload=parcel.upload._replace(account=account), name=account.id)
        file = placed.file._replace(format="page" if re.search("</[a-z]+>|<br", typed) else "text")
        return parcel, self.read_file(placed._replace(file=file), parcel, typed.encode()) if typed else []

    def bytes_of(self, file: File) -> bytes:
        if file.fault:
            raise FileError(file.fault)
        if not file.members:
            return disk_bytes(file)
        from grader.submissions.archives import OpenZips

        self.zips = self.zips or OpenZips()
        return self.zips.read(file)

    def read_file(self, placed: Placed, parcel: Parcel, data: bytes | None = None) -> Found:
        file = placed.file
        try:
            if file.format in ("other", "zip") and not file.fault:
                raise FileError(
                    _("This kind of file is not read. Hand in YAML, JSON, TOML, text, Markdown, CSV or XLSX.")
                )
            data = self.bytes_of(file) if data is None else data
            limits.check_size(len(data), size_limit(file.format))
            if file.format == "table":
                self.check_opening(data, file)
                return self.sheets(read_sheets(data, file.name), len(data), placed, parcel)
            text = decode(data)
            if file.format == "text" and (found := self.pasted_sheet(text, data, placed, parcel)):
                return found
            titled = bool(parcel.upload and parcel.upload.account.platform == "canvas")
            entries = text_entries(text, file.format, self.ids, titled=titled)
            return self.submissions(
                entries, placed, parcel, has_text=bool(not entries and re.search(r"(?m)\d|^[^#\n]*\w", text))
            )
        except (FileError, OSError) as error:
            return [self.refused(placed, parcel, reason_of(error))]

    def check_opening(self, data: bytes, file: File) -> None:
        """Only a class sheet may be large, and a CSV file's first rows show whether it is one."""
        if len(data) > limits.TEXT_BYTES and file.name.lower().endswith((".csv", ".tsv")):
            sheets = read_sheets(decode(data)[: limits.TEXT_BYTES // 16].encode(), file.name)
            if not any(class_sheet(rows, self.ids, self.columns, self.ids.ids) for rows in sheets):
                limits.check_size(len(data), limits.TEXT_BYTES)

    def pasted_sheet(self, text: str, data: bytes, placed: Placed, parcel: Parcel) -> Found:
        """Excel's "Unicode Text" is a class sheet that ends in `.txt`."""
        if not re.search(r"\S\t+[^\t\n]+\t+\S", text[:10_000]):
            return []
        sheets = read_sheets(data, placed.file.name)
        sheet = class_sheet(sheets[0], self.ids, self.columns, ()) if sheets else None
        return self.sheets(sheets, len(data), placed, parcel) if sheet and sheet.has_answers else []

    def sheets(self, sheets: list[list[Row]], size: int, placed: Placed, parcel: Parcel) -> Found:
        found: Found = []
        own: list[Entry] = []
        base = self.submission(placed, parcel)
        for number, rows in enumerate(sheets, 1):
            source = base.source if len(sheets) == 1 else f"{base.source}[{number}]"
            hint = self.exercises.names.named(rows[0].sheet) or placed.exercise
            likely = self.exercises.likely(hint)
            order = self.exercises.questions[likely[0]].ids if len(likely) == 1 else ()
            if sheet := class_sheet(rows, self.ids, self.columns, order):
                for row in sheet_submissions(sheet, replace(base, source=source), self.ids):
                    found += [row] if isinstance(row, Note) else self.row(row, hint)
                continue
            entries = grid_entries(rows, self.ids)
            if len(sheets) == 1 or any(self.ids.knows(entry.id) for entry in entries):
                limits.check_size(size, limits.TEXT_BYTES)
                own += entries
            else:
                found.append(Note(source, _("This sheet has no question's id, and was not read.")))
        has_rows = any(isinstance(each, Submission) for each in found)
        if own or not found or (not has_rows and parcel.together and parcel.personal):
            found += self.submissions(own, placed, parcel, has_text=bool(sheets))
        return found

    def row(self, row: Submission, hint: str | None) -> Iterator[Submission]:
        """A column that is no question's is pointed out on a row only if the row has a blank that it might fill."""
        stated = next((entry.text for entry in row.entries if entry.id == "exercise"), None)
        entries = [entry for entry in row.entries if entry.id != "exercise"]
        for exercises, kept, note in self.exercises.settle(entries, stated, hint):
            if len(exercises) == 1:
                known = self.exercises.questions[exercises[0]]
                if len({known.find(entry.id) for entry in kept if entry.text or entry.more} - {None}) == len(known.ids):
                    kept = [entry for entry in kept if known.knows(entry.id)]
            problem: Literal["unreadable"] | None = None if len(exercises) == 1 else "unreadable"
            notes, doubtful = (*row.notes, *filter(None, [note])), row.doubtful or bool(note)
            yield replace(
                row, exercises=exercises, entries=tuple(kept), problem=problem, notes=notes, doubtful=doubtful
            )

    def submissions(self, entries: list[Entry], placed: Placed, parcel: Parcel, *, has_text: bool) -> Found:
        stated = stated_in(entries, self.ids, self.exercises.names)
        found: Found = []
        for name, part in stated.parts.items():
            other = name or placed.elsewhere
            if other and other in (placed.elsewhere, *placed.parts) and not self.exercises.names.split(other)[0]:
                words = _("This seems to be for `{exercise}`, which is not being graded.", exercise=other)
                found.append(Note(placed.file.source, words, serious=name is None))
                continue
            if not any(entry.id in self.ids.exact for entry in part):
                if {"ask", "manual"} & {entry.id for entry in part} and not parcel.upload:
                    found.append(Note(placed.file.source, _("This is an exercise, not a student's answers.")))
                    continue
                if not any(self.may_answer(entry) for entry in part):
                    empty = self.without_answers(placed, parcel, has_text or bool(part))
                    found.append(
                        self.submission(placed, parcel, stated.who, empty.exercises, (), empty.problem, empty.notes)
                    )
                    continue
            for exercises, kept, note in self.exercises.settle(part, name, placed.exercise):
                notes = (*stated.notes, note) if note else tuple(stated.notes)
                problem: Literal["unreadable"] | None = None if len(exercises) == 1 else "unreadable"
                found.append(self.submission(placed, parcel, stated.who, exercises, tuple(kept), problem, notes))
        return found

    def may_answer(self, entry: Entry) -> bool:
        if self.ids.knows(entry.id) or position(entry.id):
            return True
        return bool(entry.id and entry.text) and len(entry.id.split()) == 1 and role_of(entry.id) in (None, "answer")

    def without_answers(self, placed: Placed, parcel: Parcel, has_text: bool) -> Submission:
        if not has_text:
            return self.refused(placed, parcel, _("The file holds no answers."), "empty")
        reason = _("No answers were found. Write each on its own line, as `{id}: answer`.", id=(*self.ids.ids, "id")[0])
        return self.refused(placed, parcel, reason)

    def refused(
        self, placed: Placed, parcel: Parcel, reason: Message, problem: Literal["unreadable", "empty"] = "unreadable"
    ) -> Submission:
        return self.submission(placed, parcel, {}, self.exercises.likely(placed.exercise), (), problem, (reason,))

    def submission(
        self,
        placed: Placed,
        parcel: Parcel,
        who: Mapping[str, str] = {},
        exercises: tuple[str, ...] = (),
        entries: tuple[Entry, ...] = (),
        problem: Literal["unreadable", "empty"] | None = None,
        notes: tuple[Message, ...] = (),
    ) -> Submission:
        upload = parcel.upload
        return Submission(
            placed.file.source,
            exercises,
            entries,
            upload.account if upload else None,
            who.get("student"),
            who.get("name"),
            who.get("email"),
            parcel.name if parcel.personal or not who else "",
            placed.parts,
            upload.time if upload else None,
            upload.late if upload else False,
            problem,
            notes,
            doubtful=bool(notes) and not problem,
        )
