"""What an edit did to a file that is no source code.

Recorded results and tables of cases are part of the tests. Any other data is part of the product. The file's format is
not read: only its values are counted, so two values that change places are missed.
"""

import posixpath
from collections import Counter

from attrs import evolve

from jev_server.model.edits import EditNote, Mark
from jev_server.model.text import Pattern
from jev_server.programs.file_kinds import FIXTURE_FOLDERS
from jev_server.record.edits.tokens import VALUE_WORDS, literals, tags

MAX_CHARS = 20_000
RECORDED_RESULTS = Pattern(r"\.(?:snap|golden|ambr)$|snapshots?_*/|golden|expected|\.(?:approved|verified)\.")
EXPECTED_KEY = Pattern(r"\b(?:expect\w*|want|out(?:put)?|result)\W{0,2}[:=]")


def is_fixture(name: str) -> bool:
    return not FIXTURE_FOLDERS.isdisjoint(name.split("/")[:-1])


def read_data(note: EditNote, before: str, after: str) -> EditNote:
    had, has = (Counter(VALUE_WORDS.compiled.findall(side[:MAX_CHARS])) for side in (before, after))
    new_values = tags(sorted(has - had))
    if RECORDED_RESULTS.search(note.path):
        mark = Mark("expectation", what="recorded result", values=new_values)
    elif not is_fixture(note.path):
        return evolve(note, product=True, values=new_values)
    elif has < had and _rows(after) < _rows(before):
        mark = Mark("dropped", values=tags(sorted(had - has)))
    elif new_values and any(map(EXPECTED_KEY.search, set(before.split("\n")).difference(after.split("\n")))):
        mark = Mark("expectation", values=new_values)
    elif had - has or (had == has and _punctuation(before) - _punctuation(after)):
        mark = Mark("altered", what=posixpath.basename(note.path).partition(".")[0], values=new_values)
    else:
        return evolve(note, grew=bool(before and new_values))
    return evolve(note, marks=(mark,)) if before else note


def _punctuation(text: str) -> Counter[str]:
    """The signs inside quoted values. Those between values are only the file's format."""
    quoted = "".join(each[1:-1] for each in literals(text[:MAX_CHARS]) if each[0] == '"')
    return Counter(sign for sign in quoted if not sign.isalnum() and sign not in '\\"')


def _rows(text: str) -> int:
    return text.count("{") + text.count("[") or len(text.strip().splitlines())
