"""Cells of text to columns of numbers or of labels, from a spec's own lists or from a CSV or XLSX file."""

import re
import unicodedata
from collections.abc import Iterable, Iterator, Sequence
from itertools import islice

from gmpy2 import mpq

from grader.expressions.answers import DecimalMark
from grader.expressions.errors import ParseError
from grader.expressions.reading.cells import read_number
from grader.files.tables import DateCell, Row, Table, read_table, split_header
from grader.messages.faults import Finding, SpecError
from grader.specs.exercise import Cells
from grader.specs.validation import shown

FAULTS_SHOWN = 10  # for each column

_GAP = re.compile(r"|n/?a|nan|null|none|[-+]?inf|[-–—?.]+|#[\w/]+[!?]?|=.*", re.IGNORECASE)
# Digits with a slip, a unit or a currency, where a label would begin with a word.
_NUMBER_LIKE = re.compile(
    r"[-+−]?[$€£¥￥]\s*[\d.,]+|[-+−]?[\d.,]+\s*[$€£¥￥元]|\([\d.,]+\)|[-+−]?\d+[.,]\d+\s*[^\d\s]+"
)
_DECIMAL_COMMA = re.compile(r"[-+−]?(?:[\d.]*,(?:\d\d?|\d{4,})|(?:0|\d{4,}|\d+\.\d{3}),\d+)(?:[eE][-+]?\d+)?\s*%?")
_TOTAL = re.compile(r"(?:(?:grand )?totals?|sum|合计|总计)[:：]?", re.IGNORECASE)
_GROUPING_COMMA = re.compile(r"[-+−]?\d{1,3}(?:,\d{3})+(?:\.\d+|,\d{3})")
_POINT_OR_GROUP = re.compile(r"[-+−]?[1-9]\d{0,2}\.\d{3}")


def typed_cells(name: str, cells: Sequence[str], mark: DecimalMark | None) -> tuple[Cells, list[tuple[int, str]]]:
    """The column, and each faulty cell's position and fault.

    A slip must not turn numbers into labels, so a column is of labels only where most of its cells are words.
    """
    numbers: dict[int, mpq] = {}
    faults: dict[int, str] = {}
    for row, cell in enumerate(cells):
        try:
            if (value := read_number(cell.strip(), mark)) is not None:
                numbers[row] = value
        except ParseError as error:
            faults[row] = f"in the column `{name}`, {error.reason}"
    if len(numbers) == len(cells):
        return tuple(numbers.values()), []
    others = {row: cell.strip() for row, cell in enumerate(cells) if row not in numbers and row not in faults}
    gaps = sum(bool(_GAP.fullmatch(cell)) for cell in others.values())
    words = sum(not _GAP.fullmatch(cell) and not _NUMBER_LIKE.fullmatch(cell) for cell in others.values())
    numeric = len(cells) - gaps - words >= max(words, 1)
    for row, cell in others.items():
        if not cell:
            faults[row] = f"the column `{name}` has a blank. Fill it in, or remove its row or column."
        elif cell.startswith("=") and (numeric or not words):
            faults[row] = f"{shown(cell)} in the column `{name}` is a formula with no saved value. Write its value."
        elif numeric:
            date = " The spreadsheet made it a date." if isinstance(cells[row], DateCell) else ""
            faults[row] = (
                f"{shown(cell)} is not a number, in the column of numbers `{name}`.{date} Write a plain number, or "
                "remove the row. If the column holds labels, begin each with a letter."
            )
    found = sorted(row_fault for row_fault in faults.items() if numeric or row_fault[0] in others)
    if len(found) > FAULTS_SHOWN:
        row, rest = found[FAULTS_SHOWN][0], len(found) - FAULTS_SHOWN
        found[FAULTS_SHOWN:] = [(row, f"the column `{name}` has {rest} more faulty cells, from here on.")]
    return tuple(_label(cell.strip()) for cell in cells), found


def _label(cell: str) -> str:
    """`"'rain'"` is how a spec writes text elsewhere, so it is taken here too."""
    return _plain(cell[1:-1] if len(cell) > 2 and cell[0] == cell[-1] == "'" else cell)


def _plain(text: str) -> str:
    """Labels and names that look the same must be equal, whatever spaces and accents the file has."""
    return unicodedata.normalize("NFC", " ".join(text.split()))


def file_columns(data: bytes, file: str, mark: DecimalMark | None) -> dict[str, Cells]:
    """The named columns of a data file. Raises `SpecError` with every fault, or `FileError`."""
    rows = read_table(data, file)
    table = split_header(rows)
    if table is None or not table.rows:
        raise SpecError([Finding(file, rows[0].line if rows else 1, "this file has no rows of data below a header.")])
    if faults := list(_shape_faults(table, rows)):
        raise SpecError(Finding(file, line, message) for line, message in faults[:FAULTS_SHOWN])
    shown_mark = _mark_shown(table.rows)
    if shown_mark == "comma":
        faults += islice(_grouping_points(table.rows), FAULTS_SHOWN)
    columns = {}
    for place, name in enumerate(table.header.cells):
        if name:
            cells = [row.cell(place) for row in table.rows]
            columns[_plain(name)], found = typed_cells(name, cells, shown_mark or mark)
            faults += [(table.rows[row].line, message) for row, message in found]
    if faults:
        raise SpecError(Finding(file, line, message) for line, message in faults)
    return columns


def _mark_shown(rows: Iterable[Row]) -> DecimalMark | None:
    """One program wrote the whole file, so a `0,5` or a `1,234.5` in it settles its `1,643`."""
    cells = [cell for row in rows for cell in row.cells if "," in cell]
    if any(map(_DECIMAL_COMMA.fullmatch, cells)):
        return "comma"
    return "point" if any(map(_GROUPING_COMMA.fullmatch, cells)) else None


def _grouping_points(rows: Iterable[Row]) -> Iterator[tuple[int, str]]:
    for row in rows:
        for cell in filter(_POINT_OR_GROUP.fullmatch, row.cells):
            either = f"`{cell}` could be {cell.replace('.', ',')} or {cell.replace('.', '')}"
            yield row.line, f"this file has decimal commas, so {either}. Write the one that you mean."


def _shape_faults(table: Table, rows: Sequence[Row]) -> Iterator[tuple[int, str]]:
    header = table.header
    if all(re.fullmatch(r"[-+−]?[\d.,]+(?:[eE][-+]?\d+)?", cell) for cell in header.cells if cell):
        yield rows[0].line, "the columns have no names. Add a first row that names each, such as `x,y`."
        return
    for place, name in enumerate(header.cells):
        if name and name in header.cells[:place]:
            yield header.line, f"two columns are called `{name}`. Rename one."
        # The first column may be the row numbers that pandas and R write without a name.
        elif place and not name and any(header.cells[:place]) and any(row.cell(place) for row in table.rows):
            yield header.line, f"column {place + 1} has values and no name. Name it, or remove it."
    *above, last = table.rows
    for place, cell in enumerate(last.cells):
        if _TOTAL.fullmatch(cell) and all(row.cell(place) != cell for row in above):
            yield last.line, f"this `{cell}` row would be taken for data. Remove it."
    for row in table.rows:
        if len(row.cells) > len(header.cells):
            yield (
                row.line,
                f"this row has {len(row.cells)} cells, and the header on line {header.line} names {len(header.cells)}. "
                "Name every column, and write decimals with a point or in quotes.",
            )
