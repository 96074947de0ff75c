"""Everything that a student reads has a Chinese translation, and the catalogues hold nothing else."""

from pathlib import Path
from string import Formatter

import polib
import pytest
from babel.messages.extract import extract_from_dir

from grader.messages.translation import catalogue

PACKAGE = Path(__file__).parent.parent / "grader"


@pytest.fixture(scope="module")
def templates():
    methods = [("**.py", "python"), ("**.html", "jinja2"), ("**.svg", "jinja2")]
    options = {pattern: {"silent": "false"} for pattern, _ in methods}
    return {message for _, _, message, *_ in extract_from_dir(PACKAGE, methods, options, {"_": None})}


def fields(template):
    return {name for _, name, _, _ in Formatter().parse(template) if name}


def test_nothing_lacks_a_translation(templates):
    assert templates - catalogue("zh").keys() == set()


def test_no_translation_is_stale(templates):
    assert catalogue("zh").keys() - templates == set()


def test_translations_keep_their_fields():
    assert [english for english, chinese in catalogue("zh").items() if fields(english) != fields(chinese)] == []


def test_no_message_is_translated_in_two_ways():
    entries = [entry for file in (PACKAGE / "messages" / "zh").glob("*.po") for entry in polib.pofile(str(file))]
    assert [entry.msgid for entry in entries if entry.msgstr != catalogue("zh")[entry.msgid]] == []
