"""One judging operation: refresh, ask, interpret, and see whether the answer can still be adopted."""

import asyncio
import os
import time
from collections.abc import Awaitable, Callable, Mapping

from attrs import evolve, field, frozen

from jev_server.engine.material import refusal
from jev_server.judges import providers
from jev_server.judges.errors import JudgeError, TooSlow
from jev_server.judges.usage import Judgment, Usage, read_usage
from jev_server.model.codec import InvalidInput, from_json
from jev_server.model.judging import GUARD, Answer, Cost, Question, Ruling
from jev_server.model.secrets import clip
from jev_server.model.settings import Settings
from jev_server.model.text import printable

CHOICE_TIMEOUT_S = 60.0
CLIENT_TIMEOUT_MS = 60_000
QUOTE_CHARS = 200


@frozen
class Client:
    """Whoever sent an event: their settings, and what they can be asked."""

    settings: Settings
    assess: Callable[[Question], Awaitable[object]] | None = None
    """Sends `judge/assess`."""
    retry: Callable[[str], Awaitable[bool | None]] | None = None
    """Offers Retry / Cancel. None stands for no choice."""
    environment: Mapping[str, str] = field(factory=lambda: os.environ, repr=False)
    """Theirs, which under a resident server is not this process's. A judge's key, proxy and program come from it."""


async def consult(
    question: Question, client: Client, refresh: Callable[[], Awaitable[Question | None]], current: Callable[[], bool]
) -> Ruling:
    """`refresh` builds the question again from the present state. `current` says that the task has not changed."""
    attempts, cost = 1, Cost()
    while True:
        ruling, _ = await attempt(question, client)
        ruling = evolve(ruling, attempts=attempts, cost=(cost := cost + ruling.cost))
        if ruling.outcome == "failed" and current():
            again = await _offer_retry(ruling, client)
            if again is False:
                ruling = evolve(ruling, outcome="cancelled")
            elif again and current() and (fresh := await refresh()):
                question, attempts = fresh, attempts + 1
                continue
        return ruling


async def attempt(question: Question, client: Client) -> tuple[Ruling, Usage]:
    if GUARD in client.environment:
        return Ruling("failed", failure="a judge's own run is not judged"), Usage()
    if reason := refusal(question, client.settings.evidence_chars):
        return Ruling("failed", failure=reason), Usage()
    began, usage = time.monotonic(), Usage()
    try:
        judgment = await _ask(question, client)
        answer, usage = judgment.answer, judgment.usage
        pointed, quote = _interpret(question, answer), _real_quote(question, answer)
        answer = Answer(answer.label, answer.reference, answer.reason and clip(answer.reason, QUOTE_CHARS), quote)
        ruling = Ruling("adopted", answer, pointed=quote or pointed)
    except JudgeError as error:
        ruling = Ruling("failed", failure=clip(str(error), 200), slow=isinstance(error, TooSlow))
    tokens = (int(count or 0) for count in (usage.input_tokens, usage.output_tokens))
    return evolve(ruling, cost=Cost(1, round((time.monotonic() - began) * 1000), *tokens)), usage


async def _ask(question: Question, client: Client) -> Judgment:
    judge = client.settings.judge
    if judge.provider != "client":
        return await providers.consult(question, judge, client.environment, client.settings.host)
    if not client.assess:
        raise JudgeError("this host cannot lend its model")
    try:
        async with asyncio.timeout((judge.timeout_ms or CLIENT_TIMEOUT_MS) / 1000):
            answer = from_json(reply := await client.assess(question), Answer)
    except TimeoutError:
        raise TooSlow("the host's model did not answer in time") from None
    except InvalidInput as error:
        raise JudgeError(f"the host's answer is malformed: {error}") from None
    return Judgment(answer, read_usage({"usage": reply}, "inputTokens", "outputTokens"))


def _real_quote(question: Question, answer: Answer) -> str | None:
    """Only words that may be stored can be quoted, so not those of a diff or an output."""
    material, quote = question.material, printable(answer.quote or "").strip(' "…')
    texts = [*material.get("request", ()), *material.get("earlier", ()), material.get("answer", "")]
    return clip(quote, QUOTE_CHARS) if len(quote) > 3 and any(quote in printable(text) for text in texts) else None


def _interpret(question: Question, answer: Answer) -> str:
    """The text that a valid answer points at."""
    texts = {reference.id: reference.text for reference in question.references}
    if answer.label not in question.labels:
        raise JudgeError("it gave a label that was not offered")
    if answer.reference not in texts:
        raise JudgeError("it gave a reference that was not offered")
    if answer.reference == "none" and answer.label != "complete":
        raise JudgeError("it found a problem and did not say where")
    if answer.label == "unknown" and question.check != "report":
        raise JudgeError("it could not tell")
    return texts[answer.reference]


async def _offer_retry(ruling: Ruling, client: Client) -> bool | None:
    if not client.retry:
        return None
    try:
        async with asyncio.timeout(CHOICE_TIMEOUT_S):
            return await client.retry(f"jev-server: the judge failed ({ruling.failure}).")
    except TimeoutError:
        return None
