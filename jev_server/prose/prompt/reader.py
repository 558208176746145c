"""Puts together what one message says, on top of what stood before it."""

from itertools import chain, filterfalse

from attrs import evolve

from jev_server.model.words import Constraint, Grant, Words
from jev_server.prose.language import is_readable
from jev_server.prose.markdown import Block
from jev_server.prose.negation import is_negated
from jev_server.prose.prompt.acts import forbidden_act
from jev_server.prose.prompt.checks import checks_in, is_listed, waived_in, wants_full_verification
from jev_server.prose.prompt.clauses import Clause
from jev_server.prose.prompt.constraints import is_read_only, left_by
from jev_server.prose.prompt.corrections import corrected, without_called_off
from jev_server.prose.prompt.offers import accepted
from jev_server.prose.prompt.other_languages import foreign_acts
from jev_server.prose.prompt.passage import (
    first_few,
    grants_beside,
    is_replaced,
    is_withheld,
    own_constraints,
    read_requests,
)
from jev_server.prose.prompt.pasted import own_blocks, own_text
from jev_server.prose.prompt.requests import SLASH_COMMAND, Request, slash_requests
from jev_server.prose.prompt.sentences import Sentence, read_sentences
from jev_server.prose.prompt.template import read_template
from jev_server.prose.prompt.topics import first_sentences, intents_of, named_in, numbered_items
from jev_server.prose.prompt.vocabulary import row

MOST_MIDDLE_CHARS = 5000


def read_words(text: str, standing: tuple[Constraint, ...] = (), offers: tuple[Grant, ...] = ()) -> Words:
    """`standing` are the constraints so far, and `offers` the acts that the agent has just asked leave for."""
    blocks, own = _without_command(own_blocks(text)), own_text(text)
    said = list(read_sentences(blocks, MOST_MIDDLE_CHARS))
    clauses, requests, foreign = read_requests(said)
    requests = list(first_few([*slash_requests(own), *without_called_off(requests, said), *accepted(own, offers)]))
    new, instead = corrected([*own_constraints(clauses, requests), *foreign], said)
    requests += instead
    checks, listed_checks = _checks(said)
    numbered = numbered_items(blocks)
    return Words(
        constraints=(*_still_standing(standing, said, requests, new), *new),
        grants=grants_beside(requests, new),
        checks=checks,
        listed_checks=listed_checks,
        waived=first_few(chain.from_iterable(map(waived_in, said))),
        template=read_template(blocks),
        full_verification=any(map(wants_full_verification, said)),
        tests_waived=any(map(_waives_tests, clauses)),
        intents=intents_of(said, clauses, requests),
        named=first_few(chain.from_iterable(map(named_in, said))),
        items=numbered or first_sentences(said),
        numbered=bool(numbered),
        ordered=first_few(each.act for each in requests if each.is_order and not is_withheld(each, new)),
        readable=is_readable(own) and not any(any(foreign_acts(sentence.span)) for sentence in said[:20]),
    )


def _without_command(blocks: tuple[Block, ...]) -> list[Block]:
    if blocks and (command := SLASH_COMMAND.match(blocks[0].text)):
        return [evolve(blocks[0], text=blocks[0].text[command.end() :].strip()), *blocks[1:]]
    return list(blocks)


def _still_standing(
    standing: tuple[Constraint, ...], said: list[Sentence], requests: list[Request], new: list[Constraint]
) -> list[Constraint]:
    """What the message leaves of the earlier constraints."""
    if not standing or any(row("lifts-all").at(sentence.span) for sentence in said):
        return []
    if any(map(is_read_only, standing)) and any(map(_turns_to_changes, said)):
        standing = tuple(filterfalse(is_read_only, standing))
    return [left for each in standing if (left := left_by(requests, each)) and not is_replaced(left, new)]


def _checks(said: list[Sentence]) -> tuple[tuple[str, ...], tuple[str, ...]]:
    """All that are named as a condition, and those of them that only stand in a list."""
    found = first_few((check, is_listed(sentence)) for sentence in said for check in checks_in(sentence))
    checks = first_few(check for check, _ in found)
    return checks, tuple(check for check in checks if (check, False) not in found)


def _turns_to_changes(sentence: Sentence) -> bool:
    span = sentence.span
    if sentence.is_question or row("not-now").find(span):
        return False
    found = row("changing").find(span)
    if found and not is_negated(span, found.start) and not row("still-talking").find(found.before):
        return True
    return bool(row("chinese-order").find(span))


def _waives_tests(clause: Clause) -> bool:
    named = forbidden_act(clause.words) if clause.mood == "waive" else None
    return named is not None and named.act == "test"
