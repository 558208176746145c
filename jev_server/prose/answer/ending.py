"""How an answer ends: on a question, an offer, a wait, or a step that was announced and not taken.

A question lets a turn end, so it is read generously. An announcement sends the agent back, so it counts only as the
very last words, with nothing that hands the turn over or puts the step off.
"""

from jev_server.model.statements import Ending
from jev_server.model.text import any_of
from jev_server.prose.language import Phrases
from jev_server.prose.negation import is_negated
from jev_server.prose.tokens import Span

CLOSING_SENTENCES = 8

ADDRESSED = Phrases("answer.addressed")
ALTERNATIVES = Phrases("answer.alternatives")
ANNOUNCES = Phrases("answer.announces")
CARRY_ON = Phrases("answer.carry-on")
COURTESY = Phrases("answer.courtesy")
DECIDES = Phrases("answer.decides")
FILLER = Phrases("answer.filler")
GO_AHEAD_AND = Phrases("answer.go-ahead-and")
LEAVE = Phrases("answer.leave")
NO_PROMISE = Phrases("answer.no-promise")
PERMISSION = Phrases("answer.permission")
QUESTION_MARK = Phrases("answer.question-mark")
REQUEST = Phrases("answer.request")
WAITING = Phrases("answer.waiting")
RAW_CALL = any_of(
    r"</(?:tool_call|function_calls?|invoke|function|tool_use|parameter)>\Z|<[｜|]tool[▁_]calls?[▁_]end[｜|]>\Z",
    r'\A[\[\s]*\{\s*"(?:name|tool|tool_name|function|todos|content)":(?=[\s\S]*[}\]]\Z)'
    r'[\s\S]*"(?:arguments|parameters|input|status)":',
)


def read_ending(text: str, sentences: list[Span], ends_in_paragraph: bool) -> Ending:
    closing = sentences[-CLOSING_SENTENCES:]
    question, leave = _asked(closing)
    promised = closing and ends_in_paragraph and not (question or leave) and _announces(closing[-1])
    waiting = any(WAITING.find(sentence) for sentence in closing)
    raw_call = bool(RAW_CALL.search(text.strip()[-4000:]))
    asked = question or leave
    return Ending(
        question.text if question else None,
        leave.text if leave else None,
        closing[-1].text if promised else None,
        waiting,
        raw_call,
        _leave_for(leave) if leave else (),
        any(map(PERMISSION.find, [asked] if asked else closing[-4:])),
    )


def _leave_for(leave: Span) -> tuple[str, ...]:
    if CARRY_ON.find(leave) and not GO_AHEAD_AND.find(leave):
        return ()
    asks = [*LEAVE.find_all(leave), *CARRY_ON.find_all(leave)]
    start = min(found.start for found in asks)
    skipped = {place for found in (*asks, *FILLER.find_all(leave)) for place in range(found.start, found.end)}
    kept = (token for place, token in enumerate(leave.tokens) if place > start and place not in skipped)
    return tuple(leave.written(token).lower() for token in kept if token.kind != "mark")


def _asked(closing: list[Span]) -> tuple[Span | None, Span | None]:
    question = leave = None
    for place, sentence in enumerate(reversed(closing)):
        asks, requests = QUESTION_MARK.find(sentence), REQUEST.find(sentence)
        if DECIDES.at(sentence) and not requests:
            break
        if COURTESY.find(sentence):
            continue
        if asks and LEAVE.find(sentence) and not ALTERNATIVES.find(sentence):
            leave = leave or sentence
        elif requests or (asks and (place == 0 or len(asks.span) > 1 or ADDRESSED.find(sentence))):
            question = question or sentence
    return question, leave


def _announces(sentence: Span) -> bool:
    found = ANNOUNCES.find(sentence)
    return found is not None and not (is_negated(sentence, found.start) or NO_PROMISE.find(sentence))
