import csv
import json
import subprocess
import sys
from datetime import UTC, datetime
from types import SimpleNamespace

import pytest

import grader
from grader.cli.commands.grade import _with_bar
from grader.marking import Marker
from grader.reports.table import table_lines

KEYED = "title: T\nquestions: [{id: a, ask: 617 * 2}]\n"


def test_one_student_gets_feedback_question_by_question(desk):
    desk.write({"ann.yaml": "a: 0.5\nb: 0,5\n"})
    lines = desk.run("grade course ann.yaml").stdout.splitlines()
    assert lines[0] == "ann  ex  3/4"
    assert lines[3].split() == ["a", "0.5", "wrong", "0/1"]
    assert "divided the sum by N" in lines[4]


def test_a_students_feedback_is_in_their_language(desk):
    desk.add_to_spec("language: zh\n")
    desk.write({"ann.yaml": "a: 1/4\n"})
    assert "未作答" in desk.run("grade course ann.yaml").stdout


def test_a_class_gets_a_row_each_in_columns_that_chinese_does_not_bend(desk):
    desk.write({"in/张三.yaml": "a: 1/4\n", "in/anna.yaml": "b: 1/2\n"})
    _header, anna, zhang, *_rest = desk.run("grade course in").stdout.splitlines()
    assert (anna[:4], zhang[:2]) == ("anna", "张三")
    assert anna.index("3/4") == zhang.index("1/4") + 2


@pytest.mark.parametrize("format", ["table", "json", "csv", "junit"])
@pytest.mark.parametrize("others", [{}, {"in/bo.yaml": "a: 1"}])
def test_no_terminal_escape_gets_through(desk, format, others):
    hostile = "x\x1b[2J\x9b31m\u202e[red]##[error]"
    desk.write({"in/s.json": json.dumps({"student": hostile, "a": hostile, hostile: "1"}), **others})
    printed = desk.run(f"grade course in --format {format}").output
    assert not {"\x1b", "\x9b", "\u202e"} & set(printed)
    assert "[red]" in printed
    assert "##[" not in printed


def test_csv_has_each_score_and_no_formula(desk):
    desk.write({"in/s.json": json.dumps({"student": "=2+2", "a": "1/4"})})
    (row,) = csv.DictReader(desk.run("grade course in --format csv").stdout.splitlines())
    assert (row["student"], row["score"], row["score a"], row["score b"]) == ("'=2+2", "1", "1", "0")


@pytest.mark.parametrize("format", ["table", "json"])
def test_the_key_is_printed_only_at_solution_and_after_the_deadline(desk, format):
    desk.write({"course/ex.yaml": KEYED, "ann.yaml": "a: 7\n"})
    command = f"grade course ann.yaml --format {format}"
    for level in ("", "--feedback none", "--feedback marks", "--feedback hints"):
        assert "1234" not in desk.run(f"{command} {level}").output
    assert "1234" in desk.run(f"{command} --feedback solution").stdout
    desk.write({"course/ex.yaml": KEYED + "feedback: solution\ntimezone: UTC\ndue: 2999-01-01\n"})
    assert "1234" not in desk.run(command).output


@pytest.mark.parametrize(("answers", "percent", "exit"), [("b: 1/2", "75", 0), ("b: 1/2", "75.01%", 1), ("", "1", 1)])
def test_fail_under_is_exact_and_a_row_with_no_score_fails_it(desk, answers, percent, exit):
    desk.write({"ann.yaml": answers})
    assert ("--fail-under" in desk.run(f"grade course ann.yaml --fail-under {percent}", exit).stderr) == bool(exit)


@pytest.mark.parametrize(
    ("arguments", "words"),
    [
        ("nowhere", "nowhere"),
        ("in --roster nowhere.csv", "nowhere.csv"),
        ("in --fail-under nan", "percentage"),
        ("in --column b", "HEADER=ID"),
        ("in --out in/marks", "among the submissions"),
    ],
)
def test_a_wrong_call_says_why(desk, arguments, words):
    desk.write({"in/ann.yaml": "a: 1"})
    assert words in desk.run(f"grade course {arguments}", exit=2).stderr


def test_a_missing_key_stops_the_run_before_any_mark(desk):
    desk.add_to_spec("  - {id: c, ask: 1/0}\n")
    desk.write({"in/ann.yaml": "a: 1/4"})
    done = desk.run("grade course in", exit=2)
    assert "ex.yaml:8" in done.stderr
    assert not done.stdout


def test_our_own_crash_is_an_error_row_and_the_class_is_still_graded(desk, monkeypatch):
    mark = Marker.mark
    monkeypatch.setattr(Marker, "mark", lambda self, answers, **rest: mark(self, answers) if "a" in answers else 1 / 0)
    desk.write({"in/ann.yaml": "a: 1/4", "in/bo.yaml": "b: 1/2"})
    assert [(row["status"], row["score"]) for row in desk.rows()] == [("graded", 1), ("error", None)]


def test_columns_can_be_mapped(desk):
    desk.write({"form.csv": "Who,First loss,Second loss\nann,1/4,1/2\n"})
    mapping = "--column Who=student --column 'First loss=a' --column 'Second loss=b'"
    assert desk.scores(f"form.csv {mapping}") == {"ann": 4}


def test_importing_the_package_loads_no_solver():
    code = "import sys, grader; grader.grade; sys.exit('numpy' in sys.modules)"
    assert subprocess.run([sys.executable, "-c", code], check=False).returncode == 0


def test_a_long_run_at_a_terminal_shows_progress_and_skips_nobody(monkeypatch, capsys):
    monkeypatch.setattr("sys.stderr.isatty", lambda: True)
    monkeypatch.setenv("TERM", "xterm")
    clock = iter([0, 0, 0, 9])
    monkeypatch.setattr("grader.cli.commands.grade.time", SimpleNamespace(monotonic=lambda: next(clock)))
    assert list(_with_bar("Marking", range(5))) == [0, 1, 2, 3, 4]
    printed = capsys.readouterr()
    assert "Marking" in printed.err
    assert not printed.out


def test_in_a_narrow_terminal_notes_go_below_their_rows(desk):
    desk.write({"in/ann.yaml": "a: 1,643", "in/bo.yaml": "a: 1/4"})
    lines = list(table_lines(grader.grade("course", "in"), datetime.now(UTC), width=50))
    assert max(map(len, lines)) <= 50
    assert lines[1].endswith("provisional")
    assert lines[2].startswith('    a: "1,643"')


def test_a_conflict_tells_no_score_where_feedback_is_none(desk):
    desk.write({"in/1.yaml": "student: ann\na: 1/4", "in/2.yaml": "student: ann\na: 1"})
    assert "would score" in desk.run("grade course in").stdout
    assert "would score" not in desk.run("grade course in --feedback none").stdout
