import io
from datetime import UTC, datetime

import openpyxl
import pytest

from grader.expressions.answers import Unreadable
from grader.messages.faults import UsageError
from grader.submissions import Account, Note, Submission, match_answers, read_submissions

IDS = ("a", "slope")


@pytest.fixture
def read(tmp_path):
    def sheet(content, name="class.csv", ids=IDS, **options):
        (tmp_path / name).write_bytes(content.encode() if isinstance(content, str) else content)
        found = list(read_submissions([tmp_path / name], {"lines": ids}, **options))
        rows = [each for each in found if isinstance(each, Submission)]
        return rows, " ".join(str(each) for each in found if isinstance(each, Note))

    return sheet


def marks(rows, ids=IDS):
    return [(row.claimed, match_answers(row.entries, ids).answers) for row in rows]


@pytest.mark.parametrize(
    "text",
    [
        "student,a,slope\n007,1,2/3\n7,4,\n",
        "Week 3;;\nTeacher:;Nobody;\n\nSLOPE ;Student ID; A\n2/3;007;1\n;;\n;7;4\nAverage;;2,5\n",
        "序号\t学号\t姓名\ta\tslope\n1\t007\t赵小样\t1\t2/3\n2\t7\t钱小样\t4\t(空)\n",
        "Student,ID,a) The loss?,A remark,Slope of the line\nPat,007,1,,2/3\nSam,7,4,,\n",
        "序号,1、您的学号,2、姓名,3、损失是多少,4、斜率是多少\n1,007,赵小样,1,2/3\n2,7,钱小样,4,\n",
        "What is your student number?,Q1,Q2\n007,1,2/3\n7,4,\n",
        "student,Answers,\n,a,slope\n007,1,2/3\n7,4,\n",
        "student,question,answer\n007,a,1\n7,a,4\n007,slope,2/3\n",
        'student,a,slope\n="007",1,\'2/3,\n7,4,,\n',
    ],
)
def test_each_row_is_a_student(read, text):
    assert marks(read(text)[0]) == [("007", {"a": "1", "slope": "2/3"}), ("7", {"a": "4"})]


def test_excels_unicode_text_is_a_sheet(read):
    rows, _ = read("学号\ta\tslope\r\n007\t1\t2\r\n".encode("utf-16"), "class.txt")
    assert marks(rows) == [("007", {"a": "1", "slope": "2"})]


def test_a_forms_own_numbers_are_not_taken_for_the_questions(read):
    rows, _ = read("1、学号,2、损失,3、斜率\n007,5,6\n", ids=("1", "2"))
    assert marks(rows, ("1", "2")) == [("007", {"1": "5", "2": "6"})]


def test_columns_can_be_mapped(read):
    text = "Who,How large is the loss,And then\n007,1,2\n008,3,4\n"
    rows, _ = read(text, columns={"who": "student", "How large is": "a", "And then": "slope"})
    assert marks(rows)[0] == ("007", {"a": "1", "slope": "2"})
    with pytest.raises(UsageError, match="Did you mean `slope`"):
        read(text, columns={"And then": "slop"})


@pytest.mark.parametrize("header", ["student,First,Second", "Who,a,slope"])
def test_a_sheet_that_cannot_be_placed_says_how_to_map_it(read, header):
    rows, notes = read(f"{header}\n007,1,2\n008,3,4\n")
    assert not rows
    assert "--column" in notes


def test_an_unknown_column_matters_only_beside_a_blank(read):
    rows, notes = read("student,a,slope,Hours\n007,1,2,5\n008,1,,5\n")
    assert [match_answers(row.entries, IDS).unknown for row in rows] == [(), ("Hours",)]
    assert "Hours" in notes


@pytest.mark.parametrize("row", ["008,0,5,2", "008,0,5,"])
def test_a_row_shifted_by_a_comma_is_never_marked(read, row):
    first, second = marks(read(f"student,a,slope\n007,1,2\n{row}\n")[0])
    assert first[1] == {"a": "1", "slope": "2"}
    assert all(isinstance(answer, Unreadable) for answer in second[1].values())


@pytest.mark.parametrize("cell", ["12-Jul", "Jul-12", "7月12日", "2026/7/12", "7/12/2026", "12.07.2026"])
def test_a_date_in_a_csv_cell_is_not_arithmetic(read, cell):
    [(_, answers)] = marks(read(f"student,a,slope\n007,{cell},1/2/3\n")[0])
    assert "date" in str(answers["a"].reason)
    assert answers["slope"] == "1/2/3"


def test_every_sheet_of_a_workbook_is_read(read):
    book = openpyxl.Workbook()
    book.active.append(["Instructions"])
    for row in ([20269001, 0.25, "2/3"], ["007", 1, datetime(2026, 2, 3)]):
        sheet = book.create_sheet()
        sheet.append(["学号", "a", "slope"])
        sheet.append(row)
    book.save(buffer := io.BytesIO())
    rows, notes = read(buffer.getvalue(), "class.xlsx")
    first, second = marks(rows)
    assert first == ("20269001", {"a": "0.25", "slope": "2/3"})
    assert "date" in str(second[1]["slope"].reason)
    assert "not read" in notes


def test_a_typed_address_is_not_vouched_for_unless_the_teacher_says_so(read):
    text = "Timestamp,Email Address,Score,a,slope\n2026/09/27 3:00:00 PM GMT+3,pat@school.example,0 / 2,1,2\n"
    [row], _ = read(text)
    assert (row.claimed, row.vouched, row.time) == ("pat@school.example", False, datetime(2026, 9, 27, 12, tzinfo=UTC))
    assert read(text, columns={"Email Address": "account"})[0][0].vouched


def test_microsoft_forms_vouches_for_a_sign_in_and_its_id_is_a_counter(read):
    rows, _ = read(
        "ID,Start time,Completion time,Email,Name,a,Points - a,slope\n"
        "1,9/13/26 8:00:00,9/13/26 8:05:00,pat@school.example,Pat Sample,1,0,2\n"
        "2,9/1/26 8:00:00,9/1/26 8:05:00,anonymous,,1,0,2\n"
    )
    assert [row.account for row in rows] == [Account("form", "pat@school.example", "Pat Sample"), None]
    assert [row.time for row in rows] == [datetime(2026, 9, 13, 8, 5), datetime(2026, 9, 1, 8, 5)]
    assert (rows[1].student, rows[1].doubtful) == (None, True)


def test_a_time_that_could_be_two_is_not_guessed(read):
    text = "Timestamp,student,a\n9/1/2026 18:02,007,1\n"
    [row], _ = read(text)
    assert row.time is None
    assert "time-dmy" in str(row.notes[0])
    assert read(text, columns={"Timestamp": "time-dmy"})[0][0].time == datetime(2026, 1, 9, 18, 2)


def test_fences_and_a_row_of_units_are_not_students(read):
    rows, notes = read("```csv\nstudent,a,slope\n,-,(per hour)\n007,1,2\n```\n")
    assert marks(rows) == [("007", {"a": "1", "slope": "2"})]
    assert "class.csv:3" in notes


def test_an_accountants_negative_is_not_read_as_positive(read):
    [(_, answers)] = marks(read("student,a,slope\n007,(0.25),(1/4)\n")[0])
    assert "minus" in str(answers["a"].reason)
    assert answers["slope"] == "(1/4)"


def test_only_a_class_sheet_may_be_over_a_megabyte(read):
    assert "1 MB" in str(read("a,1\n" * 300_000)[0][0].notes[0])
    assert len(read("student,a\n" + f"007,{'1' * 1000}\n" * 1100)[0]) == 1100


@pytest.mark.parametrize(
    ("name", "text"),
    [
        ("class.csv", "student,a,slope\n007,1,2/3\n\nSection B\nStudent,slope,a\n7,,4\nMade on 3 May\n"),
        ("class.csv", '"student,a,slope"\n"007,1,""2/3"""\n"7,4,"\n'),
        ("class.csv", "student,a_answer,Answer to slope\n007,1,2/3\n7,4,\n"),
        ("class.txt", "student;a;slope\n007;1;2/3\n7;4;\n"),
    ],
)
def test_sheets_that_were_pasted_together_or_saved_oddly(read, name, text):
    assert marks(read(text, name)[0]) == [("007", {"a": "1", "slope": "2/3"}), ("7", {"a": "4"})]


def test_an_unquoted_vector_is_one_cell(read):
    assert marks(read("student,a,slope\n007,[1,2],3\n")[0]) == [("007", {"a": "[1,2]", "slope": "3"})]


def test_shifted_rows_are_caught_even_where_they_are_the_most(read):
    rows, _ = read("student,a,slope\n1,0,5,2\n2,0,5,2\n3,0,5,\n")
    assert [type(answers["a"]) for _, answers in marks(rows)] == [Unreadable] * 3


def test_the_lines_of_a_very_long_cell_are_not_rows(read):
    rows, _ = read('student,a,slope\n007,"' + "word\n" * 30_000 + '",2\n008,1,2\n')
    assert [row.claimed for row in rows] == ["007", "008"]


def test_students_side_by_side_are_not_one_students_vectors(read):
    [(_, answers)] = marks(read("question,007,008\na,1,2\nslope,1/3,2/3\n")[0])
    assert [type(answer) for answer in answers.values()] == [Unreadable] * 2


def test_a_student_may_be_called_sum(read):
    assert [row.claimed for row in read("name,id,a\nSum,007,1\nSum,,1\n")[0]] == ["007"]
