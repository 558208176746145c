"""Commands that the user names as a condition of being done, and those that they waive."""

from collections.abc import Iterator

from jev_server.prose.language import Match
from jev_server.prose.negation import condition, is_negated
from jev_server.prose.prompt.commands import is_check, is_known_check
from jev_server.prose.prompt.sentences import Sentence
from jev_server.prose.prompt.vocabulary import row
from jev_server.prose.tokens import Span

NOT_ORDERS = ("forbidden", "description")


def check_phrases(sentence: Sentence, in_list: bool) -> list[Match]:
    span = sentence.span
    if "<code>" not in span.keys or sentence.frame.kind in NOT_ORDERS or sentence.frame.opening:
        return []
    listed = row("listed-check").at(span) if in_list else None
    found = [listed] if listed else row("check").find_all(span)
    if not found or row("no-check").find(span):
        return []
    above = Span(f"{sentence.block.heading[:200]} {sentence.block.lead[-200:]}")
    return [] if row("optional").find(span) or row("optional").find(above) else found


def checks_in(sentence: Sentence) -> Iterator[str]:
    for found in check_phrases(sentence, sentence.frame.kind == "checks"):
        # A list of ways to verify also holds servers to start and programs to look at.
        is_sure = bool(
            row("check").find(sentence.span) or row("good").find(found.span) or row("passes").find(found.span)
        )
        yield from filter(is_check if is_sure else is_known_check, found["commands"].of_kind("code"))


def is_listed(sentence: Sentence) -> bool:
    return sentence.frame.kind == "checks" and not row("must").find(Span(sentence.frame.words))


def waived_in(sentence: Sentence) -> Iterator[str]:
    if "<code>" in sentence.span.keys and sentence.frame.kind != "description":
        for found in row("waiver").find_all(sentence.span):
            yield from found["commands"].of_kind("code")


def wants_full_verification(sentence: Sentence) -> bool:
    span = sentence.span
    found = row("full-verification").find(span) if sentence.frame.kind not in NOT_ORDERS else None
    return found is not None and not is_negated(span, found.start) and not condition(span[: found.end], found.start)
