import json
import shlex
import zipfile
from pathlib import Path

import pytest
from typer.testing import CliRunner

from grader.cli import application

# With h = θx on these points, J(θ) = (5θ² - 14θ + 10) / 4: J(1) = 1/4, J(2) = 1/2, and J'(1) = -1.
SPEC = """\
title: Two points
data: [[1, 1], [2, 3]]
model: theta * x
loss: {kind: squared, reduction: half-mean}
questions:
  - {id: a, ask: loss(1)}
  - {id: b, ask: loss(2), points: 3}
"""


class Desk:
    """A teacher's folder, with `course/ex.yaml` in it."""

    spec = SPEC

    def write(self, files):
        for name, content in files.items():
            Path(name).parent.mkdir(parents=True, exist_ok=True)
            if isinstance(content, dict):
                with zipfile.ZipFile(name, "w") as archive:
                    for member, text in content.items():
                        archive.writestr(member, text)
            else:
                Path(name).write_bytes(content if isinstance(content, bytes) else content.encode())

    def add_to_spec(self, lines):
        self.write({"course/ex.yaml": SPEC + lines})

    def run(self, command, exit=0):
        done = CliRunner().invoke(application(), shlex.split(command), catch_exceptions=False)
        assert done.exit_code == exit, done.output
        return done

    def rows(self, arguments="in"):
        return json.loads(self.run(f"grade course {arguments} --format json").stdout)["results"]

    def scores(self, arguments="in"):
        return {row["student"]: row["score"] for row in self.rows(arguments)}


@pytest.fixture
def desk(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    monkeypatch.delenv("GITHUB_ACTIONS", raising=False)
    desk = Desk()
    desk.write({"course/ex.yaml": SPEC})
    return desk
