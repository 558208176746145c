"""Which acts a clause names. The object decides: "push the fix" is a push, "push the value" is not.

A constraint has to be understood to its end, and may not be narrower than its act: "don't commit secrets" forbids no
commit. A request may be narrower, and may go on with details.
"""

from collections.abc import Iterator
from typing import cast

from attrs import frozen

from jev_server.model.words import ActKind
from jev_server.prose.language import Match
from jev_server.prose.prompt.vocabulary import after, family, is_blank, row, spelling, words_of
from jev_server.prose.tokens import Span

CODE_FILES = (".md", ".py", ".js", ".jsx", ".ts", ".tsx", ".html", ".go")
DEFAULT_BRANCHES = ("main", "master")


@frozen
class NamedAct:
    act: ActKind
    targets: tuple[str, ...] = ()
    is_new: bool = True
    """False for a change to a pull request that is already open, which needs no push."""


def forbidden_act(words: Span) -> NamedAct | None:
    """The first row is the narrowest."""
    for act, found in _matches(words):
        rest = after("idle", found.after)
        if not found["part"] and (is_blank(rest) or row("constraint-end").at(rest)):
            return _named(act, found)
    return None


def requested_acts(words: Span) -> Iterator[NamedAct]:
    for act, found in _matches(words):
        rest = after("idle", found.after)
        if is_blank(rest) or (row("request-end").at(rest) and not rest.keys[-1].endswith(CODE_FILES)):
            yield _named(act, found)


def _matches(words: Span) -> Iterator[tuple[ActKind, Match]]:
    for act, wording in family("act-").likely(words):
        if found := wording.at(words):
            yield cast(ActKind, act), found


def _named(act: ActKind, found: Match) -> NamedAct:
    tokens = (*found["target"].tokens, *(token for token in found["place"].tokens if token.kind != "word"))
    names = [spelling(found.within, token).removeprefix("origin/") for token in tokens if token.kind != "mark"]
    targets = tuple(name for name in names if name.lower() not in words_of("no-name"))
    is_default = targets == ("default",) and act in ("commit", "push", "force-push")
    return NamedAct(act, DEFAULT_BRANCHES if is_default else targets, not found["old"])
