import io
from datetime import date

import openpyxl
import pytest
from gmpy2 import mpq

from grader.specs import Expression, OneOf, RangeDraw

CLEAN = {"x": (mpq(3, 2), mpq(1643, 1000)), "y": (-2, 1000)}


def workbook(*rows):
    book, buffer = openpyxl.Workbook(), io.BytesIO()
    for row in rows:
        book.active.append(row)
    book.save(buffer)
    return buffer.getvalue()


@pytest.mark.parametrize("data", ["[[1.5, -2], [1.643, 1e3]]", "{x: [3/2, 1.643], y: [−2, 1000]}"])
def test_inline_data(load, data):
    assert load(f"data: {data}\ndecimal_mark: comma").columns == CLEAN


@pytest.mark.parametrize(
    "content",
    [
        "x,y\n1.5,-2\n1.643,1000\n",
        "\ufeffx;y\r\n1,5;-2\r\n\r\n1,643;1000\r\n",
        "Week 3 readings\n\n x \t y\n1.5\t-2\n1.643\t1 000\n".encode("utf-16"),
        ',x,y,\n0,1.5,-2,\n1,1.643,"1,000.0",\n',
    ],
)
def test_a_file_as_people_save_it(load, content):
    assert load("data: d.csv", {"d.csv": content}).columns == CLEAN


def test_a_workbook_below_the_spec(load):
    content = workbook(["Readings"], [], ["x", "y"], [1.5, -2], [1.643, "1000"])
    assert load(r"data: sheets\d.xlsx", {"sheets/d.xlsx": content}).columns == CLEAN


@pytest.mark.parametrize(("mark", "value"), [("point", 1643), ("comma", mpq(1643, 1000))])
def test_the_decimal_mark_settles_what_the_file_does_not(load, mark, value):
    assert load(f"data: d.csv\ndecimal_mark: {mark}", {"d.csv": "x;y\n1,643;1\n"}).columns["x"] == (value,)


def test_labels_stay_text_even_where_one_is_a_number(load):
    columns = load("data: {k: [yes, none, 否, 3], q: [\"'1'\", a, b, c]}").columns
    assert columns == {"k": ("yes", "none", "否", "3"), "q": ("1", "a", "b", "c")}


def test_columns_may_be_expressions_or_draws(load):
    columns = load("data: {x: {from: 1, to: 2, step: 0.25, count: 2}, y: 2*x, z: {one_of: [[1, 2], [3, 4]]}}").columns
    assert [type(column) for column in columns.values()] == [RangeDraw, Expression, OneOf]
    assert (columns["x"].size, columns["z"].one_of) == (5, ((1, 2), (3, 4)))


@pytest.mark.parametrize(
    ("content", "line", "words"),
    [
        ("x,y\n1,2\n2,l\n3,4\n", 3, "`l` is not a number"),
        ("x,y\n1,2\n2,l\n", 3, "`l` is not a number"),
        ("x,y\n1,2\n,3\n3,4\n", 3, "blank"),
        ("x,y\n1,NA\n2,3\n3,NA\n", 2, "`NA` is not a number"),
        ("x,y\n1,2\n3,4\nMean,3\n", 4, "`Mean` is not a number"),
        ("town,y\na,2\nb,4\nTotal,6\n", 4, "taken for data"),
        (workbook(["x", "y"], ["0,5", "1"], ["2", "2.500"]), 3, "2,500 or 2500"),
        ("x,y\n1,$2\n2,$3\n", 2, "`$2` is not a number"),
        ("x,y\n1,a\n2,\n3,b\n", 3, "blank"),
        ("x;y\n1;2\n1,643;3\n", 3, "1.643 or 1643"),
        ("x;y\n0,5;2\n1.643;3\n", 3, "1,643 or 1643"),
        ("x,y\n1,2\n2,3,5\n3,4\n", 3, "3 cells"),
        ("1,2\n3,4\n", 1, "no names"),
        ("x,x\n1,2\n", 1, "two columns"),
        ("x,y\n", 1, "no rows"),
        ("", 1, "no rows"),
        (workbook(["x", "y"], [1, 2], [2, date(2031, 1, 2)], [3, 4]), 3, "made it a date"),
        (workbook(["x", "y"], [1, "=A2*2"], [2, "=A3*2"]), 2, "no saved value"),
        (b"PK\x03\x04 cut short", 1, "damaged"),
    ],
    ids=lambda value: value if isinstance(value, str) else "",
)
def test_a_fault_in_a_file_names_its_line(faults, content, line, words):
    fault = faults("data: d.csv", {"d.csv": content})[0]
    assert fault.startswith(f"d.csv:{line}: ")
    assert words in fault


def test_a_column_of_faults_is_cut_short(faults):
    found = faults("data: d.csv", {"d.csv": "x,y\n" + "1,2\n" * 50 + "1,?\n" * 30})
    assert len(found) == 11
    assert "20 more" in found[-1]


@pytest.mark.parametrize(
    ("lines", "line", "words"),
    [
        ("data:\n  - [1, 2]\n  - [2, 3o]\n  - [3, 4]", 4, "`3o` is not a number"),
        ("data:\n  - [1, 2]\n  - [2,5, 3]", 4, "[x, y] pair"),
        ("data:\n  x: [1, 2, sqrt(2)]", 3, "not a number"),
        ("data:\n  x: [1, 2]\n  y: [1, 2, 3]", 4, "`y` has 3 entries and `x` has 2"),
        ("data:\n  x: [1, 2]\n  y: {from: 1, to: 9, count: 3}", 4, "`y` has 3 entries"),
        ("data:\n  x: {from: 1, to: 9}", 3, "`count`"),
        ("data:\n  x: [[1, 2], [3, 4]]", 3, "its own column"),
        ("data: {x: [1]}\nlet: {x: 2}", 3, "also a column"),
        ("data: trian.csv", 2, "Did you mean `train.csv`?"),
        ("data: ../train.csv", 2, "outside"),
        (r"data: C:\train.csv", 2, "outside"),
        ("questions:\n- id: a\n  ask: loss(1, data='test.csv')", 4, "no data file `test.csv`"),
    ],
)
def test_a_fault_in_the_specs_own_data(faults, lines, line, words):
    (fault,) = faults(lines, {"train.csv": "x\n1\n"})
    assert fault.startswith(f"ex.yaml:{line}: ")
    assert words in fault


def test_a_link_cannot_lead_out_of_the_folder(faults, tmp_path, tmp_path_factory):
    outside = tmp_path_factory.mktemp("outside") / "marks.csv"
    outside.write_text("x\n1\n")
    (tmp_path / "d.csv").symlink_to(outside)
    assert "outside the spec's folder" in faults("data: d.csv")[0]


def test_labels_that_look_the_same_are_equal(load):
    columns = load("data: d.csv", {"d.csv": "home\xa0town,y\nSão Paulo,1\nSa\u0303o\xa0Paulo,2\n"}).columns
    assert columns["home town"] == ("São Paulo", "São Paulo")
