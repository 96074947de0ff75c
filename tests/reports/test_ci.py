"""JUnit, GitHub's annotations and summary, and the commands in the manual's pages on CI and gradebooks."""

import json
import re
import shlex
import shutil
from pathlib import Path
from xml.etree import ElementTree

import openpyxl
import pytest
import yaml
from typer.testing import CliRunner

from grader.cli import application
from grader.messages.faults import Finding
from grader.reports.github import annotation

PROJECT = Path(__file__).parents[2]
CANVAS = (
    "Student,ID,SIS User ID,SIS Login ID,Section,Homework 1 (8)\n    Points Possible,,,,,3.00\nAnn,5,0071,ann,ML,{}\n"
)
MOODLE = "Identifier,Full name,Email address,Grade,Maximum Grade\nParticipant 9,Ann,ann@example.edu,{},3.00\n"


@pytest.fixture(autouse=True)
def repository(tmp_path, monkeypatch):
    files = {
        "roster.csv": "student,name,email\n0071,Ann Example,ann@example.edu\n0072,张三,\n0073,Cat Sample,\n",
        "submissions/0071.yaml": "a: 1\nb: 0.1667\nbetter: 1.5\n",
        "submissions/0072.json": json.dumps({"a": "<a>\x01\uffff", "b": "0.4321"}),
        "answers.yaml": "a: 1/2\n",
        "canvas.csv": CANVAS.format(""),
        "worksheet.csv": MOODLE.format(""),
    }
    monkeypatch.chdir(tmp_path)
    for folder in ("exercises", "submissions"):
        Path(folder).mkdir()
    shutil.copy(PROJECT / "exercises/by-hand.yaml", "exercises")
    for name, text in files.items():
        Path(name).write_text(text, encoding="utf-8")
    monkeypatch.setenv("GITHUB_ACTIONS", "true")
    monkeypatch.setenv("GITHUB_WORKSPACE", str(tmp_path))
    monkeypatch.setenv("GITHUB_STEP_SUMMARY", str(tmp_path / "summary.md"))


def grader(line, code=0):
    command, _arrow, target = line.partition(" > ")
    done = CliRunner().invoke(application(), shlex.split(command.removeprefix("grader ")))
    assert done.exit_code == code, (line, done.stderr, done.exception)
    if target:
        Path(target).write_text(done.stdout, encoding="utf-8")
    return done


def blocks(page, language):
    return re.findall(rf"```{language}\n(.*?)```", (PROJECT / "docs" / page).read_text("utf-8"), re.DOTALL)


def verdicts(xml):
    cases = ElementTree.fromstring(xml).iter("testcase")
    return {case.get("name"): next((child.tag for child in case), "passed") for case in cases}


def test_junit_has_a_test_for_each_answer_and_no_key():
    xml = grader("grade exercises submissions --roster roster.csv --format junit").stdout
    assert verdicts(xml) == {
        **{"0071/by-hand/a": "passed", "0071/by-hand/b": "failure", "0071/by-hand/better": "passed"},
        **{f"0072/by-hand/{question}": "failure" for question in ("a", "b", "better")},
        "0073/by-hand": "failure",
    }
    assert ElementTree.fromstring(xml).attrib.items() >= {"tests": "7", "failures": "5", "errors": "0"}.items()
    assert "1/12" not in xml and "0.0833" not in xml


def test_junit_gives_no_verdict_at_the_level_none():
    xml = grader("grade exercises submissions/0071.yaml --format junit --feedback none").stdout
    assert set(verdicts(xml).values()) == {"skipped"}


def test_each_side_of_a_conflict_is_a_test_of_its_own():
    Path("submissions/other.yaml").write_text("student: 0071\na: 2\n")
    assert list(verdicts(grader("grade exercises submissions --format junit").stdout).values()).count("error") == 2


def test_an_annotation_escapes_what_would_end_it():
    finding = Finding("a,b:c.yaml", 4, "100% wrong\n::error::again", "zero-passes", level="warning")
    assert (
        annotation(finding) == "::warning file=a%2Cb%3Ac.yaml,line=4,title=zero-passes::100%25 wrong%0A::error::again"
    )


@pytest.mark.parametrize(
    ("command", "code"), [("check bad.yaml", 1), ("solve bad.yaml", 2), ("grade bad.yaml ../submissions", 2)]
)
def test_a_faulty_line_is_annotated_from_the_repositorys_root(monkeypatch, command, code):
    monkeypatch.chdir("exercises")
    Path("bad.yaml").write_text("title: Bad\nquestions:\n  - id: a\n    ask: los(1)\n")
    done = grader(f"{command} --format json", code)
    assert "::error file=exercises/bad.yaml,line=4," in done.stderr
    assert json.loads(done.stdout)["findings"] if code == 1 else not done.stdout
    monkeypatch.delenv("GITHUB_ACTIONS")
    assert "::error" not in grader(command, code).output


def test_the_summary_has_counts_and_nothing_of_any_student():
    grader("grade exercises submissions --roster roster.csv")
    summary = Path("summary.md").read_text("utf-8")
    assert "| Exercise | Graded | Provisional | Excused | Missing |" in summary
    assert "| by-hand | 1 | 1 | 0 | 1 | 0 | 0 | 0 |" in summary
    assert not re.search(r"007|Ann|张|0\.\d", summary)


def test_the_workflows_run_and_only_a_private_one_touches_a_spec():
    github, gitlab, student = map(yaml.safe_load, blocks("ci.md", "yaml"))
    steps = [step["run"] for step in github["jobs"]["grade"]["steps"] if "run" in step]
    for install, *commands in (steps, gitlab["grade"]["script"], student["preview"]["script"]):
        assert install.startswith('pip install "${GRADER_SOURCE')
        for command in commands:
            grader(command)
    assert Path(github["jobs"]["grade"]["steps"][-1]["with"]["path"], "teacher/report.html").exists()
    assert len(verdicts(Path(gitlab["grade"]["artifacts"]["reports"]["junit"]).read_text("utf-8"))) == 7
    assert "private" in github["jobs"]["grade"]["if"] and "private" in gitlab["grade"]["rules"][0]["if"]
    assert "exercises" not in str(student)


def test_the_manuals_exports_run():
    for block in blocks("ci.md", "sh") + blocks("gradebooks.md", "sh"):
        for command in block.splitlines():
            grader(command)
    assert Path("autograder.zip").exists()
    assert Path("import.csv").read_text() == CANVAS.format("2.00")
    assert Path("upload.csv").read_text() == MOODLE.format("2.00")
    rows = list(openpyxl.load_workbook("gradebook.xlsx").active.values)
    assert [row[:3] for row in rows[1:]] == [
        ("0071", "Ann Example", 2),
        ("0072", "张三", None),
        ("0073", "Cat Sample", None),
    ]
    assert Path("gradebook.xlsx").read_bytes() == Path("marks/teacher/gradebook.xlsx").read_bytes()


@pytest.mark.parametrize(
    ("command", "cause"),
    [
        ("gradebook nowhere --out book.csv", "no results here"),
        ("gradebook marks --out book.pdf", ".xlsx or .csv"),
        ("gradebook marks --out book.csv --exercise by-hnad", "Did you mean `by-hand`"),
        ("canvas marks canvas.csv --out import.csv", "from: Homework 1 (8)"),
        ("canvas marks absent.csv --out import.csv", "absent.csv"),
        ("moodle marks worksheet.csv --out worksheet.csv", "another name"),
    ],
)
def test_a_wrong_export_names_its_cause(command, cause):
    grader("grade exercises submissions --roster roster.csv --out marks")
    assert cause in grader(f"export {command}", 2).stderr
