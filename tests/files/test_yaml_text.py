import pytest

from grader.files import FileError, load_yaml


def test_every_scalar_stays_text():
    document = load_yaml("a: 010\nb: [1.50, 1e-24, on, null]\nc:\n")
    assert document.value == {"a": "010", "b": ["1.50", "1e-24", "on", "null"], "c": ""}


def test_a_path_leads_to_the_line_of_its_deepest_step():
    document = load_yaml("# note\ntitle: T\nquestions:\n  - id: a\n  - id: b\n    ask: 1\n")
    assert document.line("title") == 2
    assert document.line("questions", 1, "ask") == 6
    assert document.line("questions", 1, "points") == 5


def test_aliases_and_merges_are_expanded():
    value = load_yaml("a: &base {x: 1, y: 2}\nb:\n  <<: *base\n  y: 3\n").value
    assert value["b"] == {"x": "1", "y": "3"}


@pytest.mark.parametrize(
    ("text", "line", "words"),
    [
        ("a: 1\nb: 2\na: 3\n", 3, "also on line 1"),
        ("t: T\nq: [{id: a, ask: max(1, 2)}]\n", 2, "quote it"),
        ("t: T\nask: [1, 2] @ x\n", 2, "quote it"),
        ("t: T\ntext: {{ x }}\n", 2, "quote it"),
        ("t: T\nask: *x\n", 2, "quote it"),
        ("t: T\nask: [1, 2\nb: 3\nc: 4\n", 2, "brackets"),
        ("q:\n\t- a\n", 2, "tabs"),
        ('t: T\ntext: "$\\frac{1}{2}$"\n', 2, "single quotes"),
        ('text: "$\\sum x$"\n', 1, "single quotes"),
        ("a: 1\n---\nb: 2\n", 3, "second YAML document"),
        ("a: 1\nb: \x00\n", 2, "control character"),
        ("a: " + "[" * 100_000, 1, "50 levels"),
    ],
    ids=lambda value: str(value)[:30],
)
def test_a_slip_is_named_with_its_line(text, line, words):
    with pytest.raises(FileError, match=words) as caught:
        load_yaml(text)
    assert caught.value.line == line


def test_aliases_cannot_multiply_past_the_limit():
    levels = [f"k{n}: &k{n} [{', '.join([f'*k{n - 1}'] * 9)}]" for n in range(1, 12)]
    with pytest.raises(FileError, match="1 MB"):
        load_yaml("\n".join(["k0: &k0 x", *levels]))


def test_aliases_cannot_nest_past_the_limit():
    with pytest.raises(FileError, match="50 levels"):
        load_yaml("\n".join(["k0: &k0 x", *(f"k{n}: &k{n} [*k{n - 1}]" for n in range(1, 60))]))
