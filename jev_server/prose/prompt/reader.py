"""Puts together what one message says, on top of what stood before it."""

from collections.abc import Iterable
from itertools import islice

from attrs import evolve

from jev_server.model.text import Pattern, any_of
from jev_server.model.words import Constraint, Grant, Words
from jev_server.prose.prompt.acts import BANS
from jev_server.prose.prompt.aims import intents_of, is_readable, items_of, named_in
from jev_server.prose.prompt.checks import checks_in, waived_in, wants_full_verification
from jev_server.prose.prompt.clauses import Clause, clauses
from jev_server.prose.prompt.consent import accepted, accepts
from jev_server.prose.prompt.constraints import after, constraints_of, covers_all, excepting, is_read_only
from jev_server.prose.prompt.grants import Wish, slash_wishes, wishes_of
from jev_server.prose.prompt.literals import seal
from jev_server.prose.prompt.pasted import own_text, without_blocks
from jev_server.prose.prompt.scopes import DOCUMENTS, is_test_path
from jev_server.prose.prompt.sentences import sentences
from jev_server.prose.prompt.template import read_template

MOST = 100  # Of each kind, from one message. It keeps the work linear, and the session small.

SLASH_WORD = Pattern(r"\A\s*/[\w:-]+\s")
FOR_NOW = Pattern(r"\b(?:yet|for now|until)\b|先|暂")
CHANGING = Pattern(
    r"(?<!the )(?<!that )(?<!this )(?<!a )(?<!your )"
    r"\b(?:implement|fix|add|chang|updat|edit|apply|refactor|renam|remov|replac)"
    r"(?:e|ing)? (?:it|this|that|them|these|those|the|an?|both|all)\b"
)
STILL_TALKING = any_of(
    r"n['’]t\b|\b(?:not|never|no|without|before|if|whether|what|how|why|would|could|might|I['’]ll|I will)\b",
    r"\b(?:plan|propos\w+|explain|describe|suggest|think|consider|list|tell|show|review|estimate|compare|means?)\b",
)
NOT_NOW = Pattern(r"\?\W{0,9}$|\b(?:later|yet|tomorrow|would)\b|\bto (?:the|your) (?:plan|list|proposal)")
LIFTS_ALL = any_of(
    r"(?:(?:please|you can|now) )*(?:ignore|forget|drop|lift|disregard) (?:all )?(?:of )?(?:my|the|those|all) "
    r"(?:(?:earlier|previous|prior) )?(?:constraints|restrictions|bans)(?: now| above| from before)?\W*$",
    r"(?:all|the|those) (?:earlier |previous )?(?:constraints|restrictions|bans) are (?:now )?(?:lifted|off|gone)",
    r"(?:取消|解除|忽略)(?:之前|前面|所有|全部|的)+(?:限制|约束)",
)


def read_words(text: str, standing: tuple[Constraint, ...] = (), offers: tuple[Grant, ...] = ()) -> Words:
    """`standing` are the constraints so far, and `offers` the acts that the agent has just asked leave for."""
    own = without_blocks(text)
    said = list(dict.fromkeys(sentences(SLASH_WORD.sub("", seal(own)))))
    found = [clause for sentence in said for clause in clauses(sentence)]
    wishes = [*slash_wishes(own), *(wish for clause in found for wish in wishes_of(clause))]
    if offers and accepts(own.strip()):
        wishes += [wish for offer in offers for wish in accepted(offer)]
    wishes = list(dict.fromkeys(wishes))[:MOST]

    new = _own_constraints(found, wishes)
    if any(_turns_to_changes(sentence.text) for sentence in said):
        standing = tuple(constraint for constraint in standing if not is_read_only(constraint))
    if any(LIFTS_ALL.match(sentence.text) for sentence in said):
        standing = ()
    kept = [left for constraint in standing if (left := _left_by(wishes, constraint)) and not _replaced(left, new)]
    return Words(
        constraints=(*kept, *new),
        grants=tuple(dict.fromkeys(wish.grant() for wish in wishes if wish.grants and not _withheld(wish, new))),
        checks=tuple(dict.fromkeys(check for sentence in said for check in checks_in(sentence)))[:MOST],
        waived=tuple(dict.fromkeys(command for sentence in said for command in waived_in(sentence)))[:MOST],
        template=read_template(own),
        full_verification=any(map(wants_full_verification, said)),
        tests_waived=any(_waives_tests(clause) for clause in found),
        intents=tuple(dict.fromkeys(intents_of(plain := own_text(text), found, wishes))),
        named=tuple(dict.fromkeys(named_in(plain)))[:MOST],
        items=items_of(own, [sentence.text for sentence in said[:40]]),
        readable=is_readable(plain),
    )


def _own_constraints(found: list[Clause], wishes: list[Wish]) -> list[Constraint]:
    last_then = max((index for index, clause in enumerate(found) if _then_changes(clause)), default=-1)
    set_here = ((index, clause, ban) for index, clause in enumerate(found) for ban in constraints_of(clause))
    constraints: dict[object, Constraint] = {}
    for index, clause, ban in islice(set_here, MOST):
        if is_read_only(ban) and not ban.pause and index < last_then:
            continue  # "Change nothing while you read, and then fix it."
        if constraint := _beside(ban, clause, wishes):
            key = constraint.act, constraint.targets, constraint.tests, frozenset(constraint.excepts), constraint.pause
            constraints[key] = evolve(constraint, for_now=bool(FOR_NOW.search(constraint.quote)))
    return list(constraints.values())


def _beside(ban: Constraint, clause: Clause, wishes: list[Wish]) -> Constraint | None:
    """The ban, less what the same message asks for."""
    changes = [wish for wish in wishes if wish.act in (ban.act, "delete" if ban.act == "write" else None)]
    named = tuple(path for wish in changes for path in wish.targets)
    if ban.pause:
        return ban
    if ban.act not in ("write", "delete"):  # In "don't commit it", "it" may be one file among those to commit.
        return None if clause.rest in ("it", "this", "that") and any(wish.grants for wish in changes) else ban
    if not covers_all(ban):
        ban = excepting(ban, tuple(filter(is_test_path, named))) if ban.tests else ban
        return _left_by((wish for wish in changes if wish.permits and wish.targets), ban)
    if ban.act == "write" and ban.excepts in ((), DOCUMENTS):
        # "Add tests, but don't change the code" leaves no doubt that files will change.
        if changes and (clause.joiner == "without" or (ban.excepts and not FOR_NOW.search(ban.quote))):
            return None
        named = tuple(path for path in named if path.endswith((".md", ".txt", ".json", ".csv")))
    return excepting(ban, named)


def _turns_to_changes(sentence: str) -> bool:
    """A ban on all changes is meant for a stage of the work, and users leave that stage in countless wordings."""
    found = CHANGING.search(sentence)
    return bool(found and not STILL_TALKING.search(sentence[: found.start()]) and not NOT_NOW.search(sentence))


def _then_changes(clause: Clause) -> bool:
    return clause.joiner == "then" and any(wish.act == "write" for wish in wishes_of(clause))


def _left_by(wishes: Iterable[Wish], constraint: Constraint) -> Constraint | None:
    for wish in wishes:
        if (left := after(constraint, wish)) is None:
            return None
        constraint = left
    return constraint


def _replaced(old: Constraint, new: list[Constraint]) -> bool:
    """The latest words about the same thing stand: a new "only edit b.py" ends "only edit a.py"."""
    return any((old.act, old.targets, old.tests) == (other.act, other.targets, other.tests) for other in new)


def _withheld(wish: Wish, new: list[Constraint]) -> bool:
    """As the commit in "push it, but don't commit anything"."""
    return wish.command is None and any(
        constraint.act == wish.act
        and not (constraint.tests or constraint.excepts)
        and (not constraint.targets or bool(set(constraint.targets) & set(wish.targets)))
        for constraint in new
    )


def _waives_tests(clause: Clause) -> bool:
    return clause.mood == "waive" and any(named.act == "test" for named in BANS.acts(clause.verb, clause.rest))
