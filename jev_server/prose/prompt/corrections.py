"""Words that take back earlier ones of the same message: "Don't push. Actually, push."

What follows a correction lifts a constraint as the next message would. It has to name the thing, and not put it off.
A correction with no such word as "actually" or "no wait" is missed, and then the constraint stands.
"""

from collections.abc import Iterator
from itertools import islice, pairwise

from attrs import evolve

from jev_server.model.words import Constraint
from jev_server.prose.prompt.constraints import left_by
from jev_server.prose.prompt.passage import is_replaced, own_constraints, read_requests
from jev_server.prose.prompt.requests import Request
from jev_server.prose.prompt.sentences import Sentence
from jev_server.prose.prompt.vocabulary import is_blank, row

MOST_CORRECTIONS = 5


def corrected(constraints: list[Constraint], said: list[Sentence]) -> tuple[list[Constraint], list[Request]]:
    """What corrections leave of a message's own constraints, and what they ask for instead."""
    instead: list[Request] = []
    for rest, is_sure in islice(_corrections(said), MOST_CORRECTIONS) if constraints else ():
        # With no pause after it, "actually" may only stress a word, so a vague "actually do it" lifts nothing.
        asked = [each for each in read_requests(rest[:1])[1] if is_sure or each.is_grant]
        if not asked or row("put-off").find(rest[0].span):
            continue
        clauses, _, foreign = read_requests(rest)
        later = [*own_constraints(clauses, []), *foreign]
        left = [each if is_replaced(each, later) else left_by(asked, each) for each in constraints]
        instead += asked if left != constraints else ()
        constraints = list(filter(None, left))
    return constraints, instead


def without_called_off(requests: list[Request], said: list[Sentence]) -> list[Request]:
    """ "Push it. Actually, don't." calls off the last thing asked for."""
    for before, sentence in pairwise(said) if requests else ():
        if row("calls-off").whole(sentence.span) and not before.is_question:
            gone = read_requests([before])[1]
            requests = [each for each in requests if each not in gone]
    return requests


def _corrections(said: list[Sentence]) -> Iterator[tuple[list[Sentence], bool]]:
    """The rest of the message after each, and whether it is set off by a pause."""
    for index, sentence in enumerate(said):
        if sentence.frame.kind != "plain" or sentence.frame.opening:
            continue
        for found in row("correction").find_all(sentence.span):
            own = [] if is_blank(found.after) else [evolve(sentence, span=found.after)]
            yield own + said[index + 1 :], not own or found.span.tokens[-1].kind == "mark"
