import json
from pathlib import Path

import pytest
from typer.testing import CliRunner

from grader.cli import application

ROOT = Path(__file__).parents[2]


def test_the_sample_class_gets_the_marks_worked_by_hand():
    run = CliRunner().invoke(
        application(), ["grade", str(ROOT / "exercises"), str(ROOT / "submissions"), "--format", "json"]
    )
    assert run.exit_code == 0, run.output
    rows = {(row["exercise"], row["student"]): row for row in json.loads(run.stdout)["results"]}
    assert {key: row["score"] for key, row in rows.items()} == {
        ("by-hand", "ada"): 3,
        ("by-hand", "ben"): 1,
        ("by-hand", "cleo"): 1,
        ("by-hand", "dev"): 0,
        ("bowl", "ada"): pytest.approx(9 + 2 * 6 / 7, abs=0.005),
        ("linear-regression-zh", "xiaoming"): 7,
        ("own-numbers", "ada"): 4,
        ("own-numbers", "ben"): 3,
    }
    assert [key for key, row in rows.items() if row["provisional"]] == [("bowl", "ada")]
    assert "used-mean" in rows["by-hand", "ben"]["answers"][0]["mistakes"]
