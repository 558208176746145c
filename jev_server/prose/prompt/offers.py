"""What the agent's closing question asks leave for, and whether a reply gives it.

A question that names no act ("Proceed?") is about what the agent said just before that it would do. To a bare yes, a
choice offers only what all its sides share. Each of its listed options is offered to the reply that picks it.
"""

from collections.abc import Iterator
from itertools import islice

from attrs import evolve

from jev_server.model.text import Pattern
from jev_server.model.words import Grant
from jev_server.prose.language import Match
from jev_server.prose.markdown import Block
from jev_server.prose.prompt.clauses import read_clauses
from jev_server.prose.prompt.commands import is_command
from jev_server.prose.prompt.pasted import untagged_blocks
from jev_server.prose.prompt.paths import mentioned_paths
from jev_server.prose.prompt.rephrase import is_chinese, simplified
from jev_server.prose.prompt.requests import Request, command_requests, requests_of, with_needs
from jev_server.prose.prompt.sentences import Sentence, fenced_lines, read_sentences
from jev_server.prose.prompt.vocabulary import after, is_blank, prefixed, row
from jev_server.prose.tokens import Span

ENDING_CHARS = 1500
LAST_BLOCKS = 12
LAST_CHARS = 20_000
OPTION_LABEL = Pattern(r"\W{0,3}(?:option )?([a-e1-9])[).:]\W*")


def accepted(reply: str, offers: tuple[Grant, ...]) -> Iterator[Request]:
    """The offers that a reply takes up."""
    if not offers:
        return
    span = Span(reply[:300].replace("\n", ". "))
    span = simplified(span) if is_chinese(span) else span
    picked = row("option").at(after("fillers", span))
    option = picked["option"].text.lower() if picked else "" if _is_yes(span) else None
    for offer in offers:
        if offer.option == option:
            request = Request(offer.act, offer.targets, own_branch=offer.own_branch)
            yield from command_requests(offer.command) if offer.command else with_needs(request)


def _is_yes(reply: Span) -> bool:
    """It is a yes, with nothing after it that takes it back."""
    reply = after("pleasantries", reply)
    if acknowledged := row("acknowledgement").at(reply):
        reply = after("pleasantries", acknowledged.after)
        if not reply or reply.keys in (("please",), ("pls",)):
            return True
    yes = row("yes").at(reply)
    if not yes or row("left-to-the-user").find(reply):
        return False
    other = row("other-matter").find(yes.after)
    rest = other.before if other else yes.after
    return "?" not in rest.keys and not row("reservation").find(rest)


def offered(answer: str) -> tuple[Grant, ...]:
    """The acts that the agent's closing question asks leave for."""
    ending = answer[-ENDING_CHARS:]
    if "?" not in ending and "？" not in ending and not row("invites-reply").find(Span(ending[-400:])):
        return ()
    blocks = _closing_blocks(answer)
    closing = [sentence for sentence in read_sentences(blocks, 0) if sentence.block.is_prose]
    grants: list[Grant] = []
    for index in range(max(len(closing) - 3, 0), len(closing)):
        if choices := [list(_offered_in(each, closing[:index], blocks)) for each in _asked(closing[index].span)]:
            grants += [grant for grant in choices[0] if all(grant in other for other in choices[1:])]
    if any("?" in sentence.span.keys for sentence in closing):
        grants += _options(blocks)
    return tuple(dict.fromkeys(grants))


def _closing_blocks(answer: str) -> list[Block]:
    blocks = untagged_blocks(answer[-LAST_CHARS:])
    if blocks and blocks[-1].kind == "fence" and blocks[-1].text.endswith("?"):  # A prompt drawn as a box.
        blocks = untagged_blocks(blocks[-1].text)
    return [block for block in blocks if block.is_prose or block.kind == "fence"][-LAST_BLOCKS:]


def _asked(sentence: Span) -> list[Span]:
    """What the sentence asks leave for: one thing, or a choice of some."""
    offer = row("offer").find(sentence)
    is_question = "?" in sentence.keys[-2:]
    if not (is_question or (offer and row("invites-reply").find(sentence))):
        return []
    if tail := row("anything-else").find(sentence):
        sentence = tail.before
    if row("open-question").find(sentence[: offer.start if offer else 2]):
        return []
    asked = sentence[offer.end if offer else 0 :]
    return row("alternative").split(asked[: asked.keys.index("?")] if "?" in asked.keys else asked) or [asked]


def _offered_in(asked: Span, earlier: list[Sentence], blocks: list[Block]) -> Iterator[Grant]:
    if row("plan-approval").find(asked):
        yield Grant("write")
        return
    if vague := row("vague-offer").at(asked):
        yield from _commands_shown(vague, earlier, blocks)
    for order in (vague and _intended(earlier)) or [asked]:
        for request in _requests_in(order):
            if request.act == "delete" and not request.targets and not request.tests:
                yield Grant("delete", tuple(path for each in earlier[-2:] for path in mentioned_paths(each.span)))
            elif request.tests:
                yield Grant(request.act, request.targets or ("tests/",))
            elif request.is_grant or (request.act == "write" and order.keys[:3] != ("go", "ahead", "and")):
                yield request.grant()


def _commands_shown(vague: Match, earlier: list[Sentence], blocks: list[Block]) -> Iterator[Grant]:
    """ "Shall I run it?" is about the fence just before it, or else the last command in the text."""
    fences = [block for block in blocks[-2:] if block.kind == "fence"]
    inline = [code for each in earlier[-2:] for code in each.span.of_kind("code") if is_command(code)]
    if fences and (vague["run"] or row("intention").find(Span(fences[-1].lead))):
        yield from (Grant("run", command=line) for line in fenced_lines(fences[-1]) if is_command(line))
    elif vague["run"] and inline:
        yield Grant("run", command=inline[-1])


def _intended(earlier: list[Sentence]) -> list[Span]:
    """What the agent has just said that it would do: the items under such words, or the rest of their sentence."""
    lead = earlier[-1].block.lead if earlier else ""
    if lead and row("intention").find(Span(lead)):
        return [each.span for each in earlier if each.block.lead == lead]
    return [plan.after for each in earlier[-2:] if (plan := row("intention").find(each.span))][-1:]


def _requests_in(order: Span) -> Iterator[Request]:
    if not is_blank(order):
        clauses = read_clauses(Sentence(order if is_chinese(order) else prefixed("can you", order)))
        yield from (request for clause in clauses for request in requests_of(clause))


def _options(blocks: list[Block]) -> Iterator[Grant]:
    options: dict[str, str] = {}
    for block in blocks:
        for line in block.text.split("\n") if block.is_prose else ():
            if label := OPTION_LABEL.match(line):
                options[label[1].lower()] = line[label.end() :]
        if block.number:
            options[str(block.number)] = block.text
    for option, text in options.items():
        for first in islice(read_sentences([Block("paragraph", text[:300])], 0), 1):
            yield from (evolve(each.grant(), option=option) for each in _requests_in(first.span) if each.is_grant)
