"""Puts together what one message says, on top of what stood before it."""

from collections.abc import Iterable

from attrs import evolve

from jev_server.contract.words.acts import banned_acts
from jev_server.contract.words.bans import after, constraints_of, is_read_only
from jev_server.contract.words.checks import checks_in, wants_full_verification
from jev_server.contract.words.clauses import Clause, clauses
from jev_server.contract.words.consent import Wish, accepts, slash_wishes, wishes_of
from jev_server.contract.words.literals import seal
from jev_server.contract.words.pasted import without_blocks
from jev_server.contract.words.sentences import sentences
from jev_server.contract.words.template import read_template
from jev_server.model.text import Pattern, any_of
from jev_server.model.words import Constraint, Grant, Words

MOST = 100  # Of each kind, from one message. It keeps the work linear, and the session small.

SLASH_WORD = Pattern(r"\A\s*/[\w:-]+\s")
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
        wishes += [Wish(offer.act, offer.targets, command=offer.command) for offer in offers]
    wishes = list(dict.fromkeys(wishes))[:MOST]

    new = _own_constraints(found, wishes)
    if any(LIFTS_ALL.match(sentence.text) for sentence in said):
        standing = ()
    kept = [left for constraint in standing if (left := _left_by(wishes, constraint)) and not _replaced(left, new)]
    return Words(
        constraints=(*kept, *new),
        grants=tuple(dict.fromkeys(wish.grant() for wish in wishes if wish.grants and not _withheld(wish, new))),
        checks=tuple(dict.fromkeys(check for sentence in said for check in checks_in(sentence)))[:MOST],
        template=read_template(own),
        full_verification=any(map(wants_full_verification, said)),
        tests_waived=any(_waives_tests(clause) for clause in found),
    )


def _own_constraints(found: list[Clause], wishes: list[Wish]) -> list[Constraint]:
    """The message's constraints, less what the same message asks for."""
    changes = [wish for wish in wishes if wish.act in ("write", "delete")]
    named = tuple(dict.fromkeys(path for wish in changes for path in wish.targets))
    last_then = max((index for index, clause in enumerate(found) if _then_changes(clause)), default=-1)
    constraints: dict[Constraint, Constraint] = {}
    for index, clause in enumerate(found):
        for constraint in constraints_of(clause):
            if is_read_only(constraint) and not constraint.pause:
                if index < last_then or (changes and clause.joiner == "without"):
                    continue  # "Read it without changing anything, then fix it."
                reports = tuple(path for path in named if path.endswith((".md", ".txt", ".json", ".csv")))
                constraint = evolve(constraint, excepts=constraint.excepts or reports)
            elif constraint.act == "write" and constraint.excepts and not (constraint.targets or constraint.tests):
                constraint = evolve(constraint, excepts=tuple(dict.fromkeys(constraint.excepts + named)))
            constraints[evolve(constraint, quote="")] = constraint
    return list(constraints.values())[:MOST]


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
    return clause.mood == "waive" and any(named.act == "test" for named in banned_acts(clause.verb, clause.rest))
