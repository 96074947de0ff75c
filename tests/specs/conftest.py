import pytest

from grader.messages.faults import SpecError
from grader.specs import load_exercise

QUESTIONS = "questions: [{id: a, ask: 1}]\n"


@pytest.fixture
def load(tmp_path, monkeypatch):
    """Load `ex.yaml`, which has a title on line 1, then the given lines, then a question unless they have some."""
    monkeypatch.chdir(tmp_path)

    def load(lines, files=None):
        text = f"title: T\n{lines}\n" + ("" if "questions:" in lines else QUESTIONS)
        for name, content in {"ex.yaml": text, **(files or {})}.items():
            (tmp_path / name).parent.mkdir(exist_ok=True)
            (tmp_path / name).write_bytes(content if isinstance(content, bytes) else content.encode())
        return load_exercise("ex.yaml")

    return load


@pytest.fixture
def faults(load):
    def faults(lines, files=None):
        with pytest.raises(SpecError) as raised:
            load(lines, files)
        return raised.value.lines()

    return faults
