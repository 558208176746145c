"""Which tests a run's filters select by name. A pattern is never run: only plain names and lists of them are read."""

import re

from jev_server.model.checks import Run
from jev_server.model.text import Pattern

BY_NAME = r"(?:-[qsvx]*k|-t|-g|-e|-R|-run|--grep|--filter|--test-?name-?pattern|--tests|-Dtest)[= ]*['\"]?"
CARGO_TARGET = r"(?:--test|--bin|--example|--bench|-E)[= ]*['\"]?"
PLAIN = Pattern(r"\^?[\w: -]+\$?")
WHOLE_NAME = Pattern(r"\^?(?:test_|Test[A-Z_])\w+\$?", 0)
WITH_CASES = ("parametrize", "params=", ".each", "rstest", "test_case")
"""A filter may name one of a test's cases."""
GROUPS = Pattern(r"(?m)^\s*(?:class|(?:pub )?mod|describe|context|suite|test\.describe|module|namespace)\b.*")


def name_filters(run: Run) -> list[str]:
    """The names that it selects by, any of which is enough. Empty if it may select any test."""
    check = run.check
    is_cargo = check.runner == "cargo test"
    option = CARGO_TARGET if is_cargo else BY_NAME
    patterns = [
        each
        for each in check.filters
        if not each.startswith("-") and bool(re.search(option + re.escape(each), run.command, re.I)) != is_cargo
    ]
    if check.runner == "go test":
        patterns = [each.partition("/")[0] for each in patterns]
    names = [name for each in patterns for name in re.sub(r"[()]", "", each).replace(" or ", "|").split("|")]
    plain = all(PLAIN.fullmatch(name) and not re.search(r"\b(?:not|and)\b", name) for name in names)
    return [name.strip() for name in names] if plain else []


def may_hold(names: list[str], text: str) -> bool:
    """Whether a file, given with its path, may have a test that is selected. A full name is made of several parts."""
    text = text.lower()
    return not names or any(all(word in text for word in re.findall(r"\w+", name.lower())) for name in names)


def selects(run: Run, test: str, path: str = "", text: str | None = None) -> bool | None:
    """`text` is that of the test's file, where it can be read: a filter may name a class or a group in it."""
    if not run.check.filters:
        return True
    names = name_filters(run)
    if any(_matches(name, test) for name in names):
        return True
    if not names or (run.check.runner != "go test" and text is None and not all(map(WHOLE_NAME.fullmatch, names))):
        return None
    if text and any(sign in text for sign in WITH_CASES) and not all(map(WHOLE_NAME.fullmatch, names)):
        return None
    around = " ".join(found[0] for found in GROUPS.finditer(text or ""))
    return None if run.check.runner != "go test" and may_hold(names, f"{path} {around} {test}") else False


def _matches(name: str, test: str) -> bool:
    start, end = "^" * name.startswith("^"), "$" * name.endswith("$")
    return bool(re.search(start + re.escape(name.strip("^$")) + end, test, re.IGNORECASE))
