"""One student's answers in a table: down two columns, or across one row."""

import re
from collections.abc import Sequence

from grader.files.rows import DateCell, Row
from grader.messages import _
from grader.submissions.labels import role_of
from grader.submissions.question_ids import QuestionIds, beginnings
from grader.submissions.quoting import listed, still_open
from grader.submissions.submission import Entry

_MONTH = r"(?:jan|feb|m[aä]r|mrz|apr|ma[iy]|jun|jul|aug|sep|o[ck]t|nov|de[cz])[a-z]*\.?"
_DAY, _YEAR = r"[0-3]?\d", r"(?:19|20)\d\d"
_DATE = re.compile(
    rf"(?:{_DAY}\.?[- /]?{_MONTH}(?:[- /]\d{{2,4}})?|{_MONTH}[- /]\d{{1,4}}(?:,? {_YEAR})?"
    rf"|(?:{_YEAR}年)?{_DAY}月{_DAY}日|{_YEAR}年{_DAY}月"
    rf"|{_YEAR}([-/.]){_DAY}\1{_DAY}|{_DAY}([-/.]){_DAY}\2(?:{_YEAR}|[23]\d))(?:[ T][\d:]+ ?(?:[ap]m)?)?",
    re.IGNORECASE,
)
_NO_ANSWER = frozenset({"(空)", "(跳过)", "（空）", "（跳过）"})


def cell_entry(label: str, cell: str, line: int) -> Entry:
    """Which way round a date's day and month were typed is lost, so the fraction is never guessed."""
    if isinstance(cell, DateCell) or (len(cell) > 3 and _DATE.fullmatch(cell)):
        fault = _("The spreadsheet turned this cell into a date. Type an apostrophe before a fraction, as in '7/12.")
        return Entry(label, str(cell), line, fault)
    if "\n" in cell:
        return Entry(label, "", line, more=cell)
    return Entry(label, "" if cell in _NO_ANSWER else cell.removeprefix("'") if cell.count("'") == 1 else cell, line)


def grid_entries(rows: Sequence[Row], ids: QuestionIds, *, spreadsheet: bool = True) -> list[Entry]:
    entry = cell_entry if spreadsheet else Entry
    if len(rows) >= 2 and _is_across(rows[-2], rows[-1], ids):
        above = grid_entries(rows[:-2], ids, spreadsheet=spreadsheet) if len(rows) < 50 else []
        return above + [entry(label, rows[-1].cell(n), rows[-1].line) for n, label in enumerate(rows[-2].cells)]
    header = next((row for row in rows if len(row.cells) > 1 and "answer" in map(_role, row.cells[1:])), None)
    entries = []
    for row in rows:
        first = next(n for n, cell in enumerate(row.cells) if cell)
        if header and row.cells == header.cells:
            continue
        if header and row.line > header.line:
            roles = list(map(_role, header.cells))
            at = roles.index("answer")
            labels = [row.cell(n) for n in range(len(row.cells)) if n != at and n < len(roles)]
            label = next((cell for cell in reversed(labels[:at]) if not cell.isdigit() and ids.knows(cell)), None)
            label = label or next(filter(ids.knows, labels), row.cells[first] if first != at else "")
            if at < len(roles) - 1 and row.width > header.width and len(row.cells) > len(roles):
                entries.append(shifted(Entry(label, row.cell(at), row.line)))
                continue
            cells = row.cells[at:] if at == len(roles) - 1 else row.cells[at : at + 1]
        else:
            label, cells = row.cells[first], row.cells[first + 1 :]
        entries.append(_row_entry(_id_in(label, ids), cells, row, spreadsheet))
    return entries


def shifted(entry: Entry) -> Entry:
    fault = _("The row has more cells than the header. Put quotes around an answer that holds a comma or semicolon.")
    return entry._replace(fault=fault)


def _role(cell: str) -> str | None:
    role = role_of(cell)
    return "answer" if role == "wrapper" and "question" not in cell.lower() else role


def _is_across(labels: Row, values: Row, ids: QuestionIds) -> bool:
    known = [cell for cell in labels.cells if ids.knows(cell)]
    words = sum(not re.fullmatch(r"[\d.]+", cell) for cell in known)
    below = ids.knows(values.cell(0)) and not re.fullmatch(r"[\d.]+", values.cell(0))
    return bool(ids.exact) and len(set(known)) > 1 and (words > 1 or len(known) > 2) and not below


def _id_in(label: str, ids: QuestionIds) -> str:
    """The id with which a label such as `(a) The loss at 1` begins."""
    if ids.knows(label) or role_of(label):
        return label
    return next((start for start, _rest in beginnings(label) if not start[-1].isalnum() and ids.knows(start)), label)


def _row_entry(label: str, cells: Sequence[str], row: Row, spreadsheet: bool) -> Entry:
    """Several cells after an id are an answer that the separator split, a vector, or an answer and a remark."""
    entry = cell_entry if spreadsheet else Entry
    cells = [cell for cell in cells if cell]
    if len(cells) < 2:
        return entry(label, cells[0] if cells else "", row.line)
    if still_open(cells[0]) <= 0 and any(re.search(r"[^\W\d]{2}", cell) for cell in cells[1:]):
        first = entry(label, cells[0], row.line)
        return first._replace(more="\n".join([first.more, *cells[1:]]).strip())
    if still_open(cells[0]) > 0:
        return Entry(label, f"{row.separator or ','} ".join(cells), row.line)
    if row.separator == "," and len(cells) == 2 and re.fullmatch(r"-?\d+,\d+", ",".join(cells)):
        return Entry(label, ",".join(cells), row.line)
    return Entry(label, listed(cells), row.line)
