"""Acts that are asked for or forbidden in a language that is not read in full.

Only git's and the forge's own words are known there. The nearest word of mood decides: the first one after the act,
as Japanese and Korean put it, else the last one before. An act with no such word is only talked about. Objects and
conditions are not understood, so a forbidden act is asked about, and never denied.
"""

from collections.abc import Iterator
from typing import cast

from jev_server.model.words import ActKind, Constraint
from jev_server.prose.language import Match
from jev_server.prose.prompt.rephrase import is_chinese
from jev_server.prose.prompt.requests import Request, with_needs
from jev_server.prose.prompt.vocabulary import row, words_of
from jev_server.prose.tokens import Span

BRANCHES = ("main", "master", "develop", "dev")


def foreign_acts(sentence: Span) -> Iterator[Request | Constraint]:
    for found in () if is_chinese(sentence) else row("foreign-act").find_all(sentence):
        act = cast(ActKind, found.labels[0][0])
        match _mood(found):
            case "request":
                yield from with_needs(Request(act, _targets(act, sentence)))
            case "forbid":
                yield Constraint(act, sentence.text, _targets(act, sentence), pause=True, for_now=True)


def _mood(act: Match) -> str | None:
    before = [found for found in row("mood-before").find_all(act.within) if found.start <= act.start]
    nearest = row("mood-after").find(act.after) or (before[-1] if before else None)
    return nearest.labels[0][0] if nearest and nearest.labels else None


def _targets(act: ActKind, sentence: Span) -> tuple[str, ...]:
    known = words_of("stage") if act == "deploy" else BRANCHES if act in ("push", "force-push") else ()
    return tuple(key for key in sentence.keys if key in known)
