"""A table's rows, as text."""

from dataclasses import dataclass


class DateCell(str):
    """A cell that a workbook holds as a date or time, in ISO form. What was typed into it is lost."""

    __slots__ = ()


@dataclass(frozen=True, slots=True)
class Row:
    """Cells without their outer spaces. The last is never empty, so rows differ in length: use `cell`."""

    line: int
    cells: tuple[str, ...]

    def cell(self, column: int) -> str:
        return self.cells[column] if column < len(self.cells) else ""


def row_of(line: int, cells: list[str]) -> Row | None:
    """None for a row that is empty, or only rules off the others."""
    while cells and not cells[-1]:
        cells.pop()
    if all(not cell or (len(cell) > 2 and not cell.strip("-=_: ")) for cell in cells):
        return None
    return Row(line, tuple(cells))
