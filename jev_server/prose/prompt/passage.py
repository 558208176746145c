"""What some sentences ask for and forbid, taken together. A message and a file of instructions are both read so.

Where a passage asks for an act and forbids it too, the constraint stands, wherever it is: the request may be a step of
a pasted plan. Only a correction turns that round (`corrections`).
"""

from collections.abc import Iterable
from itertools import islice
from typing import TypeVar

from attrs import evolve

from jev_server.model.words import Constraint, Grant
from jev_server.prose.negation import CONDITION
from jev_server.prose.prompt.clauses import Clause, read_clauses
from jev_server.prose.prompt.constraints import constraints_of, covers_all, excepting, is_read_only, left_by
from jev_server.prose.prompt.other_languages import foreign_acts
from jev_server.prose.prompt.paths import DOCUMENTS, is_test_path
from jev_server.prose.prompt.requests import Request, requests_of
from jev_server.prose.prompt.sentences import Sentence
from jev_server.prose.prompt.vocabulary import prefixed, row
from jev_server.prose.tokens import Span

T = TypeVar("T")

MOST = 100  # Of each kind, from one message. It keeps the work linear, and the session small.


def first_few(items: Iterable[T], most: int = MOST) -> tuple[T, ...]:
    """Without repeats. No more are worked out than it takes."""
    found: dict[T, None] = {}
    for item in islice(items, 10 * most):
        found[item] = None
        if len(found) == most:
            break
    return tuple(found)


def read_requests(said: list[Sentence]) -> tuple[list[Clause], list[Request], tuple[Constraint, ...]]:
    """The clauses of some sentences, what they ask for, and what they forbid in a language that is not read in full."""
    clauses, requests, foreign = list[Clause](), list[Request](), list[Constraint]()
    for sentence in said:
        acts = list(foreign_acts(sentence.span)) if sentence.frame.kind == "plain" else []
        foreign += [act for act in acts if isinstance(act, Constraint)]
        requests += [act for act in acts if isinstance(act, Request)]
        if not acts:
            found = read_clauses(sentence)
            found = _with_antecedents(found, clauses[-1:])
            clauses += found
            requests += _in_sentence([request for clause in found for request in requests_of(clause)], sentence)
    return clauses, requests, first_few(foreign)


def _with_antecedents(clauses: list[Clause], earlier: list[Clause]) -> list[Clause]:
    """The one pronoun that is followed: "my edits to a.py were a dead end, throw them away"."""
    found = earlier[:]
    for clause in clauses:
        if found and row("throw-it-away").at(clause.words) and (meant := row("unwanted-changes").at(found[-1].words)):
            words = prefixed("discard my changes in" if meant["files"] else "discard my changes", meant["files"])
            clause = evolve(clause, verb="discard", words=words)
        found.append(clause)
    return found[len(earlier) :]


def _in_sentence(requests: list[Request], sentence: Sentence) -> list[Request]:
    """Leave for the session, a choice, or a condition other than success makes a request no order for now."""
    if not requests:
        return []
    span = sentence.span
    lasting = bool(row("lasting").find(span))
    is_conditional = any(not row("once-done").at(span, found.start) for found in CONDITION.find_all(span))
    is_plain = not (lasting or is_conditional or row("alternative").find(span) or row("optional").find(span))
    return [evolve(each, lasting=lasting, is_order=each.is_order and is_plain) for each in requests]


def own_constraints(clauses: list[Clause], requests: list[Request]) -> list[Constraint]:
    found = ((index, clause, each) for index, clause in enumerate(clauses) for each in constraints_of(clause))
    constraints: dict[object, Constraint] = {}
    for index, clause, each in islice(found, MOST):
        if is_read_only(each) and not each.pause and any(map(_then_changes, clauses[index + 1 :])):
            continue  # "Change nothing while you read, and then fix it."
        if left := _beside(each, clause, requests):
            constraints[left.act, left.targets, left.tests, frozenset(left.excepts), left.pause] = left
    return list(constraints.values())


def grants_beside(requests: Iterable[Request], new: list[Constraint]) -> tuple[Grant, ...]:
    return first_few(request.grant() for request in requests if request.is_grant and not is_withheld(request, new))


def _beside(constraint: Constraint, clause: Clause, requests: list[Request]) -> Constraint | None:
    """The constraint, less what the same message asks for."""
    act = constraint.act
    changes = [each for each in requests if each.act == act or (each.act, act) == ("delete", "write")]
    named = tuple(path for each in changes for path in each.targets)
    if constraint.pause:
        return constraint
    if act not in ("write", "delete"):
        return _beside_act(constraint, clause, changes)
    if not covers_all(constraint):
        constraint = excepting(constraint, tuple(filter(is_test_path, named))) if constraint.tests else constraint
        return left_by((each for each in changes if each.permits and each.targets), constraint)
    if act == "write" and constraint.excepts in ((), DOCUMENTS):
        return _beside_read_only(constraint, clause, named) if changes else constraint
    return excepting(constraint, named)


def _beside_read_only(constraint: Constraint, clause: Clause, named: tuple[str, ...]) -> Constraint | None:
    """ "Add tests, but don't change the code" leaves no doubt that files will change."""
    if clause.joiner == "without" or (constraint.excepts and not row("for-now").find(Span(constraint.quote))):
        return None
    return excepting(constraint, tuple(path for path in named if path.endswith((".md", ".txt", ".json", ".csv"))))


def _beside_act(constraint: Constraint, clause: Clause, same: list[Request]) -> Constraint | None:
    if clause.rest.keys in (("it",), ("this",), ("that",)) and any(each.is_grant for each in same):
        return None  # In "don't commit it", "it" may be one file among those to commit.
    # "Fix them but don't commit" is about this piece of work, and people do not think to lift it.
    is_for_this_work = constraint.act == "commit" and clause.joiner in ("but", "without")
    return evolve(constraint, for_now=True) if is_for_this_work else constraint


def _then_changes(clause: Clause) -> bool:
    return clause.joiner == "then" and any(request.act == "write" for request in requests_of(clause))


def is_replaced(old: Constraint, new: list[Constraint]) -> bool:
    """The latest words about the same thing stand: a new "only edit b.py" ends "only edit a.py"."""
    return any((old.act, old.targets, old.tests) == (other.act, other.targets, other.tests) for other in new)


def is_withheld(request: Request, new: list[Constraint]) -> bool:
    """As the commit in "push it, but don't commit anything"."""
    return request.command is None and any(
        constraint.act == request.act
        and not (constraint.tests or constraint.excepts)
        and (not constraint.targets or bool(set(constraint.targets) & set(request.targets)))
        for constraint in new
    )
