import errno
import os
import re
import unicodedata

import pytest
from hypothesis import given
from hypothesis import strategies as st

from grader.files import as_text, safe_name, write_atomically


def test_a_full_disk_leaves_the_earlier_file_and_nothing_else(tmp_path, monkeypatch):
    path = tmp_path / "out" / "results.json"
    write_atomically(path, b"earlier")

    def full(_descriptor):
        raise OSError(errno.ENOSPC, "No space left on device")

    monkeypatch.setattr(os, "fsync", full)
    with pytest.raises(OSError, match=r"results\.json"):
        write_atomically(path, b"later")
    assert [(file.name, file.read_bytes()) for file in path.parent.iterdir()] == [("results.json", b"earlier")]


@pytest.mark.parametrize("identity", ["0071", "ada.example", "赵小样", "ada@school.example"])
def test_an_ordinary_id_is_its_own_name(identity):
    assert safe_name(identity) == identity


def test_ids_that_a_disk_would_confuse_get_different_names():
    ids = [
        "ada",
        "Ada",
        "ADA",
        "ada.",
        "ada ",
        "a/b",
        "a_b",
        "a\\b",
        "é",
        "e\u0301",
        "ß",
        "ss",
        "ı",
        "i",
        "",
        "x" * 300,
    ]
    ids += ["x" * 301, safe_name("Ada")]
    assert len({unicodedata.normalize("NFC", safe_name(id).upper()) for id in ids}) == len(ids)


@given(st.text() | st.sampled_from(["..", "con", "NUL.txt", "../../x", "C:\\x", "\ud800"]))
def test_any_id_gives_one_name_that_windows_accepts(identity):
    name = safe_name(identity)
    assert 0 < len(name.encode()) < 200
    assert not re.search(r'[<>:"/\\|?*\x00-\x1f]|^\.|[. ]$', name)
    assert name.split(".")[0].lower() not in ("con", "nul")


@pytest.mark.parametrize("cell", ["=1+1", "+1", "-x", "@me", " =1", "\t1", "＝1"])
def test_a_cell_that_would_start_a_formula_is_marked_as_text(cell):
    assert as_text(cell) == "'" + cell


def test_other_cells_are_unchanged():
    assert as_text("a=1") == "a=1"
