"""The README's example is run, the manual's tables are current, and its links and paths lead somewhere."""

import re
from pathlib import Path

import pytest
from typer.testing import CliRunner

from grader.cli import application
from scripts.reference import pages

ROOT = Path(__file__).parent.parent
PAGES = sorted([*ROOT.glob("README*.md"), *ROOT.glob("docs/*.md")])


def printed(command):
    return CliRunner().invoke(application(), command.split()[1:]).stdout


def session(text):
    return re.search(r"```console\n\$ (.*?)\n(.*?)```", text, re.DOTALL).groups()


def test_the_readme_shows_the_real_output(tmp_path, monkeypatch):
    text = (ROOT / "README.md").read_text("utf-8")
    monkeypatch.chdir(tmp_path)
    for name, content in re.findall(r"Save this as `(\S+)`:\n\n```\w+\n(.*?)```", text, re.DOTALL):
        Path(name).write_text(content, "utf-8")
    command, output = session(text)
    assert printed(command) == output


def test_the_page_on_mistakes_shows_the_real_output(tmp_path, monkeypatch):
    text = (ROOT / "docs" / "mistakes.md").read_text("utf-8")
    monkeypatch.chdir(ROOT)
    command, output = session(text)
    assert printed(command).replace("\\", "/") == output
    monkeypatch.chdir(tmp_path)
    Path("ex.yaml").write_text(re.search(r"```yaml\n(.*?)```", text, re.DOTALL)[1], "utf-8")
    Path("sam.txt").write_text("cost: 42.6", "utf-8")
    assert "0.25/1" in printed("grader grade ex.yaml sam.txt")


def test_the_generated_pages_are_current():
    assert [path.name for path, text in pages().items() if path.read_text("utf-8") != text] == []


@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)
def test_links_lead_somewhere(page):
    links = re.findall(r"\]\((?!https?:)([^)#\s]+)[^)]*\)", re.sub(r"`[^`]*`", "", page.read_text("utf-8")))
    assert [link for link in links if not (page.parent / link).exists()] == []


def test_the_page_on_the_code_names_real_files():
    paths = re.findall(r"`(\w+/[\w/.]*)`", (ROOT / "docs" / "code.md").read_text("utf-8"))
    missing = [path for path in paths if not ((ROOT / path).exists() or (ROOT / "grader" / path).exists())]
    assert missing == ["teacher/results.json"]
