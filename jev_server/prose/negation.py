"""Whether words are denied, or hang on a condition. Prompts and answers both ask here.

A negation reaches forward to the end of its clause, across "and", "or" and a list's commas. A condition at the head of
a sentence covers all of it, and a later one covers its own clause. Two negations are not cancelled against each other,
but for the set phrases that the grammar lists, such as "don't forget to".
"""

from functools import lru_cache

from jev_server.prose.language import Phrases
from jev_server.prose.tokens import Span

CLAUSE_BREAK = Phrases("grammar.clause-break")
NEGATION = Phrases("grammar.negation")
CONDITION = Phrases("grammar.condition")


def clauses(sentence: Span) -> list[Span]:
    """The parts of a sentence that can each be true or false alone."""
    return [sentence[start:end] for start, end in clause_bounds(sentence)]


@lru_cache(maxsize=8)
def clause_bounds(sentence: Span) -> list[tuple[int, int]]:
    breaks = [edge for found in CLAUSE_BREAK.find_all(sentence) for edge in (found.start, found.end)]
    edges = [0, *breaks, len(sentence)]
    return [(start, end) for start, end in zip(edges[::2], edges[1::2], strict=True) if start < end]


def is_negated(sentence: Span, place: int) -> bool:
    """Whether a negation stands before the token at `place`, in its clause."""
    start, _ = _clause_at(sentence, place)
    return any(start <= found.start < place for found in NEGATION.find_all(sentence))


def condition(sentence: Span, place: int) -> Span | None:
    """The condition that the token at `place` hangs on, from its first word to the end of its clause."""
    start, end = _clause_at(sentence, place)
    for found in CONDITION.find_all(sentence):
        if found.start == 0 or start <= found.start < end:
            return sentence[found.start : _clause_at(sentence, found.start)[1]]
    return None


def opens_with_condition(sentence: Span) -> bool:
    return CONDITION.at(sentence) is not None


def _clause_at(sentence: Span, place: int) -> tuple[int, int]:
    return next((bounds for bounds in clause_bounds(sentence) if place < bounds[1]), (place, len(sentence)))
