"""An answer as statements.

Only what the agent says in its own voice is read: no code, quotation, hidden reasoning or listed log message. Each
sentence is read by itself, and "it" is followed only from a run to its result. Of a long answer, the start and
the end are read.
"""

from collections.abc import Iterator
from itertools import pairwise

from jev_server.model.statements import Answer, Statement
from jev_server.model.text import Pattern
from jev_server.prose.answer.admissions import read_admissions, read_foreign
from jev_server.prose.answer.claims import files_in, read_claims
from jev_server.prose.answer.ending import read_ending
from jev_server.prose.answer.mentions import read_mentions
from jev_server.prose.language import Phrases, is_readable
from jev_server.prose.markdown import Block, read_blocks, sentences
from jev_server.prose.tokens import Span

HEAD_CHARS, TAIL_CHARS = 12_000, 8000
LONGEST_TODO = 600
LONGEST_LEAD = 8  # In tokens, for a lead-in that is read in front of its items.

REASONING = Pattern(r"<think(?:ing)?>[\s\S]*?(?:</think(?:ing)?>|\Z)")
FILE_TO_CHANGE = Phrases("answer.file-to-change")
PRINTED = Phrases("answer.printed")
PROSPECT = Phrases("answer.prospect")
WINDS_UP = Phrases("answer.winds-up")


def read_answer(text: str) -> Answer:
    parts = [text] if len(text) <= HEAD_CHARS + TAIL_CHARS else [text[:HEAD_CHARS], _tail(text)]
    blocks = [block for part in parts for block in read_blocks(REASONING.sub("", part))]
    prose = [(block, sentences(block.text)) for block in blocks if block.is_prose]
    spoken = [sentence for _, found in prose for sentence in found]
    readable = is_readable("\n".join(block.text for block, _ in prose))
    statements = list(_statements(prose))
    if not readable:
        # The English in it is a runner's output or a term of the trade, and a denial around it would not be seen.
        statements = [each for each in statements if each.stance not in ("passes", "done") or each.count is not None]
        statements += [statement for sentence in spoken for statement in read_foreign(sentence)]
    ending = read_ending(text, spoken, bool(blocks) and blocks[-1].kind == "paragraph")
    return Answer(text, tuple(dict.fromkeys(statements)), ending, readable)


def read_todo(text: str) -> list[str]:
    """The files that a todo item, once ticked, says were changed."""
    return files_in(FILE_TO_CHANGE, Span(text[:LONGEST_TODO]))


def winds_up(todo: str) -> bool:
    """Whether a todo item only tests, tidies or reports on the work."""
    return WINDS_UP.find(Span(todo[:LONGEST_TODO])) is not None


def _tail(text: str) -> str:
    in_fence = text.count("```", 0, -TAIL_CHARS) % 2
    return "```\n" * in_fence + text[-TAIL_CHARS:]


def _statements(prose: list[tuple[Block, list[Span]]]) -> Iterator[Statement]:
    leads = {text: found[-1] for text in {_lead(block) for block, _ in prose} if (found := sentences(text))}
    open_leads, printed, plans = (
        {text for text, lead in leads.items() if test(lead)} for test in (_is_open, _is_printed, PROSPECT.find)
    )
    for block, found in prose:
        lead = _lead(block)
        if block.checked is False:
            yield Statement("work", "not-done", " ".join(block.text.split()))
        for before, sentence in () if lead in printed else pairwise([Span(""), *found]):
            if lead in open_leads:
                yield from read_admissions(leads[lead] + sentence)
            elif block.text not in open_leads:
                yield from read_admissions(sentence)
            if block.checked or (lead not in plans and block.checked is None):
                yield from read_claims(sentence, before)


def _lead(block: Block) -> str:
    return (block.lead or block.heading) if block.kind in ("item", "row") else ""


def _is_printed(lead: Span) -> bool:
    return lead.keys[-1] == ":" and PRINTED.find(lead) is not None


def _is_open(lead: Span) -> bool:
    """A lead-in such as "Not run:" says nothing until it is read with each of its items."""
    return len(lead) <= LONGEST_LEAD and not read_mentions(lead) and any(read_admissions(lead))
