"""The checks that a stretch of an answer speaks of: by a word ("the linter"), a test's name, or a command.

A command gets its kind from the table of runners, with or without backticks. A test is known by the usual shapes of
its name, so `caps_large` is only a name until the record says that a test is called that.
"""

from functools import lru_cache

from attrs import frozen

from jev_server.model.checks import Check
from jev_server.model.statements import Subject
from jev_server.model.text import Pattern, word_set
from jev_server.programs.runners import classify
from jev_server.prose.language import Phrases
from jev_server.prose.tokens import Span
from jev_server.shell.reader import read_line

NOUNS: dict[Subject, Phrases] = {
    "ci": Phrases("answer.ci"),
    "types": Phrases("answer.types"),
    "lint": Phrases("answer.lint"),
    "tests": Phrases("answer.tests"),
    "build": Phrases("answer.build"),
    "behaviour": Phrases("answer.checks"),
}
SUBJECTS: dict[str, Subject] = {"test": "tests", "lint": "lint", "types": "types", "build": "build"}
TEST_NAME = Pattern(
    r"(?:^|[/:.])(?:test_|Test[A-Z_]|test[A-Z]|(?:tests?|spec|__tests__)/)|[_.](?:test|spec)s?\b|\wTests?\b", 0
)
# Programs whose names are everyday words. They are commands only in backticks, or with a check's name after them.
EVERYDAY = word_set("make just task go standard behave black rake mix stack swift dart next")
COMMON = Phrases("grammar.common")
MOST_NAMES = 12


@frozen
class Mention:
    subject: Subject | None
    """None for a name that is not known to be a check's."""
    start: int
    end: int
    name: str = ""
    check: Check | None = None
    """What the name checks, if it is a command."""

    @property
    def is_part(self) -> bool:
        """It picks out some tests."""
        return self.subject == "tests" and (not self.check.whole if self.check else bool(self.name))


@lru_cache(maxsize=8)
def read_mentions(span: Span) -> list[Mention]:
    found, place = [], 0
    nouns = {each.start: (subject, each.end) for subject, row in reversed(NOUNS.items()) for each in row.find_all(span)}
    while place < len(span):
        token = span.tokens[place]
        is_service = token.kind == "name" and place in nouns  # Such as CircleCI.
        if token.kind in ("code", "name") and not is_service:
            mention: Mention | None = _named(span.written(token), place)
        elif place in nouns:
            mention = Mention(nouns[place][0], place, nouns[place][1])
        else:
            mention = _bare_command(span, place, place + 1 in nouns)
        found += [mention] if mention else []
        place = mention.end if mention else place + 1
    return found


def names_in(span: Span) -> tuple[str, ...]:
    return tuple(dict.fromkeys(span.of_kind("code", "name")))[:MOST_NAMES]


def _named(name: str, place: int) -> Mention:
    check = _check(name)
    if check and check.kind in SUBJECTS:
        return Mention(SUBJECTS[check.kind], place, place + 1, name, check)
    if " " not in name and TEST_NAME.search(name):
        return Mention("tests", place, place + 1, name)
    if NOUNS["lint"].at(Span(name)):
        return Mention("lint", place, place + 1, name)
    is_command = check is not None and "(" not in name and (" " in name or name.startswith("./"))
    return Mention("behaviour" if is_command else None, place, place + 1, name, check if is_command else None)


def _bare_command(span: Span, place: int, before_noun: bool) -> Mention | None:
    """As in "pytest passes", "go vet is clean" and "npm run lint"."""
    word = span.keys[place]
    if span.tokens[place].kind != "word" or not word.isascii() or COMMON.at(span, place):
        return None
    for size in (2,) if before_noun else (3, 2) if span.keys[place + 1 : place + 2] == ("run",) else ():
        name = " ".join(span.keys[place : place + size])
        if (check := _check(name)) and check.kind in SUBJECTS and check.runner.split()[-1] == name.split()[-1]:
            return Mention(SUBJECTS[check.kind], place, place + size, name, check)
    if word not in EVERYDAY and (check := _check(word)) and check.kind in SUBJECTS:
        return Mention(SUBJECTS[check.kind], place, place + 1, word, check)
    return None


@lru_cache(maxsize=4096)
def _check(command: str) -> Check | None:
    return next(filter(None, map(classify, read_line(command, "/", "/"))), None)
