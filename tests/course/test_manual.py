"""The teacher's guide is played as a term, and the API's page is run."""

import doctest
import json
import re
from fractions import Fraction
from pathlib import Path

DOCS = Path(__file__).parents[2] / "docs"
STEP = re.compile(
    r"Save this as `(?P<file>\S+)`:\n\n```\w+\n(?P<content>.*?)```"
    r"|In `(?P<edited>\S+)`, change `(?P<old>[^`]+)` to `(?P<new>[^`]+)`"
    r"|^\$ (?P<command>[^\n]+)\n(?P<output>(?:[^$`][^\n]*\n)*)",
    re.DOTALL | re.MULTILINE,
)


def worked(student):
    """The student's blank answer file, filled in from their own numbers."""
    ys = json.loads(Path("course/line.variants.json").read_bytes())["students"][student]["y"]
    loss = Fraction(sum((x - y) ** 2 for x, y in enumerate(ys, 1)), 6)
    slope = Fraction(sum((x - y) * x for x, y in enumerate(ys, 1)), 3)
    answers = {"loss": "see my sheet" if student == "0073" else loss, "slope": slope, "step": 1 - slope / 10}
    text = Path(f"handouts/students/{student}/line-answers.txt").read_text("utf-8")
    for question, answer in answers.items():
        text = re.sub(rf"(?m)^{question}:", f"{question}: {answer}", text)
    return text


def download():
    handed_in = {"aokafor": ("0071", "02-14-05-09"), "llei": ("0072", "05-09-00-00"), "mnovak": ("0073", "03-23-50-00")}
    return {
        f"Line_{user}_attempt_2025-10-{time}_answers.txt": worked(student)
        for user, (student, time) in handed_in.items()
    }


def test_a_term_goes_as_the_guide_says(desk, monkeypatch):
    monkeypatch.setattr("secrets.token_hex", lambda size: "one seed")
    Path("course/ex.yaml").unlink()
    commands = []
    for step in STEP.finditer((DOCS / "teachers.md").read_text("utf-8")):
        if step["file"]:
            desk.write({step["file"]: step["content"]})
        elif step["edited"]:
            desk.write({step["edited"]: Path(step["edited"]).read_text("utf-8").replace(step["old"], step["new"])})
        else:
            program, arguments = step["command"].split(" ", 1)
            if "download.zip" in arguments:
                desk.write({"download.zip": download()})
            printed = Path(arguments).read_text("utf-8") if program == "cat" else desk.run(arguments).output
            for line in step["output"].splitlines():
                assert "".join(line.removesuffix("...").split()) in "".join(printed.split()), printed
            assert "CHANGED" not in printed
            commands.append(arguments.split()[0])
    assert commands == ["check", "handout", "grade", "grade", "grade", "marks/teacher/gradebook.csv"]
    assert len(list(Path("marks/teacher/history").iterdir())) == 2
    assert "The working on paper is sound." in Path("marks/students/0073/line-feedback.html").read_text("utf-8")


def test_the_api_examples_run(desk):
    outcome = doctest.testfile(str(DOCS / "api.md"), module_relative=False, encoding="utf-8")
    assert outcome.attempted
    assert not outcome.failed
