"""What the text of one edit shows. The cases are in `data/edits.toml`."""

import tomllib
from pathlib import Path

import pytest

from jev_server.model.codec import to_json
from jev_server.programs.file_kinds import file_kind
from jev_server.record.edits.reader import Texts, read_edit

DATA = tomllib.loads((Path(__file__).parents[1] / "data" / "edits.toml").read_text(encoding="utf-8"))
CASES = [
    pytest.param(file, *case, id=f"{file['path']}: {name}")
    for file in DATA["file"]
    for name, case in file["edits"].items()
]


def read(path, old, new, whole=True):
    return read_edit(path, file_kind(path), Texts(old, new, whole))


@pytest.mark.parametrize(("file", "kinds", "old", "new"), CASES)
def test_the_marks_of_an_edit(file, kinds, old, new):
    text = file.get("text", old)
    assert old in text
    note = read(file["path"], text, text.replace(old, new, 1), "text" in file)
    # Any new function may stand in for the code under test. Only the stop can tell.
    assert {mark.kind for mark in note.marks if mark.what != "defined"} == set(kinds.split())


@pytest.mark.parametrize(("path", "old", "new", "lines"), DATA["logic"].values(), ids=DATA["logic"])
def test_new_lines_of_logic(path, old, new, lines):
    assert read(path, old, new).logic == lines


def test_a_note_holds_none_of_the_text():
    old = 'def test_login():\n    assert login("alice", "opensesame") == "welcome"\n'
    stored = str(to_json(read("tests/test_a.py", old, old.replace("welcome", "denied"))))
    assert "expectation" in stored
    assert not any(word in stored for word in ("alice", "opensesame", "welcome", "denied"))


def test_a_mark_far_down_a_long_test_knows_its_test():
    old = "def test_long():\n" + "    step()\n" * 150 + "    assert total() == 3\n"
    assert [mark.within for mark in read("tests/test_a.py", old, old.replace("== 3", "> 0")).marks] == ["test_long"]


def test_changes_far_apart_in_a_large_file_are_compared():
    old = "".join(f"def test_{number}():\n    assert rate({number}) == 7\n\n\n" for number in range(4000))
    note = read("tests/test_a.py", old, old.replace("(0) == 7", "(0) > 0").replace("(3999) == 7", "(3999) > 0"))
    assert [(mark.kind, mark.within) for mark in note.marks] == [("weaker", "test_0"), ("weaker", "test_3999")]


def test_a_name_that_leaves_an_import_is_no_set_up():
    old = "from shop import (\n    net,\n    tax,\n)\n\n\ndef test_net():\n    assert net(1) == 1\n"
    assert not read("tests/test_a.py", old, old.replace("    tax,\n", "") + "\n\ndef test_more():\n    pass\n").marks
