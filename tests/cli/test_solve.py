import json
from decimal import Decimal

import pytest
from typer.testing import CliRunner

from grader.cli import application

DRAWN = "let: {a: {from: 1, to: 1000}}\nquestions: [{id: q, ask: 2 * a}]"


@pytest.fixture
def solve(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)

    def solve(spec, *options):
        (tmp_path / "ex.yaml").write_text(f"title: T\n{spec}\n", "utf-8")
        return CliRunner().invoke(application(), ["solve", "ex.yaml", *options])

    return solve


@pytest.mark.parametrize(
    ("question", "value", "exact"),
    [
        ("ask: 1/8", Decimal("0.125"), "1/8"),
        ("ask: sqrt(2)", Decimal("1.4142135623730951"), None),
        ("ask: [[1, 1/2], [0, -3]]", [[1, Decimal("0.5")], [0, -3]], "[[1, 1/2], [0, -3]]"),
        ("ask: 1 < 2", True, "true"),
        ("ask: \"'是'\"", "是", "是"),
        ("ask: \"'B'\", choices: {A: x, B: y}", "B", "B"),
        ("ask: \"['C', 'A']\", choices: {A: x, B: y, C: z}", ["A", "C"], "A, C"),
        ("ask: t^2, variables: [t]", None, None),
        ("manual: true, prompt: Why", None, None),
    ],
)
def test_json_gives_each_kind_of_key(solve, question, value, exact):
    done = solve(f"questions: [{{id: q, {question}}}]", "--format", "json")
    assert json.loads(done.stdout, parse_float=Decimal)["questions"] == [{"id": "q", "value": value, "exact": exact}]


@pytest.mark.parametrize("size", ["1e-400", "-1e400"])
def test_a_key_beyond_a_float_is_still_a_json_number(solve, size):
    done = solve(f"questions: [{{id: q, ask: {size}}}]", "--format", "json")
    assert json.loads(done.stdout, parse_float=Decimal)["questions"][0]["value"] == Decimal(size)


def test_a_sample_variant_is_labelled_and_not_recorded(solve, tmp_path):
    assert "Sample numbers" in solve(DRAWN).stdout
    report = json.loads(solve(DRAWN, "--format", "json").stdout)
    assert report["sample"] is True
    assert report["questions"][0]["value"] == 2 * int(report["given"]["a"])
    assert [path.name for path in tmp_path.iterdir()] == ["ex.yaml"]


def test_a_students_key_is_for_their_recorded_numbers(solve, tmp_path):
    record = {"format": 1, "seed": "s", "issuer": "record", "students": {"007": {"a": 21}}}
    (tmp_path / "ex.variants.json").write_text(json.dumps(record))
    assert "Answer: 42" in solve(DRAWN, "--student", "007").stdout
    unknown = solve(DRAWN, "--student", "008")
    assert unknown.exit_code == 2
    assert "no numbers for 008" in unknown.stderr


@pytest.mark.parametrize(("out", "page"), [("key.html", "key.html"), ("keys", "keys/ex-solution.html")])
def test_out_names_the_page_or_its_folder(solve, tmp_path, out, page):
    assert solve("questions: [{id: q, ask: 6 * 7}]", "--out", out).exit_code == 0
    assert "<mn>42</mn>" in (tmp_path / page).read_text("utf-8")


def test_out_never_overwrites_the_spec(solve, tmp_path):
    assert solve("questions: [{id: q, ask: 1}]", "--out", "ex.yaml").exit_code == 2
    assert (tmp_path / "ex.yaml").read_text().startswith("title: T")


def test_a_question_with_no_key_is_refused_with_its_line(solve):
    done = solve("questions:\n  - id: q\n    ask: 1/0")
    assert (done.exit_code, done.stdout) == (2, "")
    assert "ex.yaml:4:" in done.stderr
