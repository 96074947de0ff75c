import io
from datetime import datetime

import openpyxl
import pytest

from grader.files import DateCell, FileError, decode, read_table, split_header


def cells(text, encoding="utf-8"):
    return [row.cells for row in read_table(text.encode(encoding), "t.csv")]


def saved(book):
    book.save(buffer := io.BytesIO())
    return buffer.getvalue()


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16", "gbk"])
def test_chinese_text_is_read_in_each_usual_encoding(encoding):
    assert decode("姓名: 赵小样\na: 是\n".encode(encoding)) == "姓名: 赵小样\na: 是\n"


def test_a_picture_is_not_text():
    with pytest.raises(FileError, match="not a text file"):
        decode(b"\xff\xd8\xff\xe0\x00\x10JFIF\x00\x01\x01\x00")


@pytest.mark.parametrize(
    "text",
    [
        'x,y\n"1,5",2\n',
        "x;y\r\n1,5;2\r\n;\r\n",
        "x\ty\r1,5\t2",
        "sep=;\nx;y\n1,5;2\n",
        ' x , y ,\n\n---,---\n "1,5", 2 ,\n',
    ],
)
def test_separators_spaces_and_empty_rows_make_no_difference(text):
    assert cells(text) == [("x", "y"), ("1,5", "2")]


def test_a_stray_quote_spoils_only_its_own_row():
    assert cells('id,a\n1,"5\n2,6\n3,"7,5"\n') == [("id", "a"), ("1", '"5'), ("2", "6"), ("3", "7,5")]


def test_rows_keep_their_lines():
    assert [row.line for row in read_table(b'id,a\n\n1,"two\nlines"\n2,x\n', "t.csv")] == [1, 3, 5]


@pytest.mark.parametrize("title", ["", "Heights\n\n", "Heights,\nMade by:,Nobody\n", "Year,2026\n", "# by, me\n"])
def test_the_header_is_found_past_title_rows(title):
    table = split_header(read_table(f"{title}x,y\n1,2\n3,4\n".encode(), "t.csv"))
    assert table.header.cells == ("x", "y")
    assert [row.cells for row in table.rows] == [("1", "2"), ("3", "4")]


def test_a_workbook_gives_cells_as_they_were_typed():
    book = openpyxl.Workbook()
    book.active.append([71, 1.5, 0.1 + 0.2, 20269999, True, "=1/8", "010", datetime(2026, 7, 12)])
    book.active["A1"].number_format = "0000"
    book.active["B1"].number_format = "0.00"
    [row] = read_table(saved(book), "t.xlsx")
    assert row.cells == ("0071", "1.50", "0.3", "20269999", "TRUE", "=1/8", "010", "2026-07-12")
    assert [isinstance(cell, DateCell) for cell in row.cells] == [False] * 7 + [True]


def test_a_cover_sheet_is_passed_over():
    book = openpyxl.Workbook()
    book.active.append(["See the next sheet"])
    data = book.create_sheet()
    data.append(["x", "y"])
    data.append([1, 2])
    assert [row.cells for row in read_table(saved(book), "t.xlsx")] == [("x", "y"), ("1", "2")]


@pytest.mark.parametrize("data", [b"PK\x03\x04 cut short", b"\xd0\xcf\x11\xe0 old format"])
def test_a_workbook_that_cannot_be_read_says_what_to_do(data):
    with pytest.raises(FileError, match="XLSX or CSV"):
        read_table(data, "t.xlsx")


def test_a_row_of_units_is_not_the_header():
    assert split_header(read_table(b"x,y\n(cm),-\n1,2\n3,4\n", "t.csv")).header.cells == ("x", "y")
