"""Statements of fact that the record can confirm or refute."""

from attrs import frozen

from jev_server.model.text import Pattern
from jev_server.programs.file_kinds import SUFFIX_KINDS
from jev_server.prose.answer import phrases
from jev_server.prose.answer.phrases import Topic

FILE_SUFFIXES = frozenset((*SUFFIX_KINDS, "json", "toml", "yml", "yaml", "html", "css"))
NUMBERS = {word: str(number) for number, word in enumerate(phrases.NUMBER_WORDS.split(), 2)}
NUMBER_WORD = Pattern(rf"(?<=all )({'|'.join(NUMBERS)})\b")
# In "I ran the tests and everything passes", the subject is the tests.
PRONOUN = Pattern(r",? and (?:they|everything|all(?= pass))\b")


@frozen
class Claim:
    topic: Topic
    quote: str
    count: int | None = None
    everything: bool = False
    """It speaks of all the tests, with nothing to narrow that."""
    suite: bool = False
    """It speaks of the project's own tests, which a one-off script is not."""
    subject: str = ""
    """The file that is said to be changed."""


def read_claims(sentences: list[str]) -> tuple[Claim, ...]:
    claims: list[Claim] = []
    for sentence in sentences:
        if "." in sentence[:-1]:
            claims += _file_claims(sentence, phrases.FILE_CHANGED)
        if phrases.HINTS.search(sentence) and not phrases.CONDITION.match(sentence):
            for clause in phrases.CLAUSES.split(sentence):
                claims += _claims(clause.strip(), sentence)
    return tuple(claims)


def todo_claims(todo: str) -> list[Claim]:
    """The files that a todo item, once ticked, says were changed."""
    return _file_claims(todo[:600], phrases.FILE_TO_CHANGE)


def _claims(clause: str, sentence: str) -> list[Claim]:
    text = PRONOUN.sub("", clause)
    topics = [topic for topic, pattern in phrases.TOPICS.items() if _asserts(text, pattern)]
    if not {"test", "lint", "types", "build"}.isdisjoint(topics) or phrases.BY_READING.search(sentence):
        topics = [topic for topic in topics if topic != "verified"]
    return [
        _test_claim(clause, sentence)
        if topic == "test"
        else Claim(topic, clause, suite=topic == "verified" and bool(phrases.RAN_SUITE.search(clause)))
        for topic in topics
    ]


def _test_claim(clause: str, sentence: str) -> Claim:
    number = phrases.COUNTS.search(NUMBER_WORD.sub(lambda found: NUMBERS[found[1].lower()], clause))
    count = int(number[number.lastindex or 0].replace(",", "")) if number else None
    limited = phrases.EXCEPTION.search(sentence) or phrases.NARROWING.search(clause)
    everything = bool(phrases.EVERYTHING.search(clause)) and not limited
    return Claim("test", clause, count, everything, bool(phrases.SUITE.search(clause)))


def _asserts(clause: str, pattern: Pattern) -> bool:
    found = pattern.search(clause)
    return found is not None and not _is_hedged(clause, found.end())


def _is_hedged(clause: str, end: int) -> bool:
    before = phrases.NO_HEDGE.sub("", clause[:end])
    return bool(phrases.HEDGE_BEFORE.search(before) or phrases.HEDGE_AFTER.search(clause[end:]))


def _file_claims(sentence: str, pattern: Pattern) -> list[Claim]:
    named = (
        found[found.lastindex or 0] for found in pattern.finditer(sentence) if not _is_hedged(sentence, found.end())
    )
    return [Claim("file", sentence, subject=name) for name in named if name.rpartition(".")[2] in FILE_SUFFIXES]
