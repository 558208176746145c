"""One judging operation: refresh, ask, interpret, and see whether the answer can still be adopted."""

import asyncio
import os
from collections.abc import Awaitable, Callable, Mapping

from attrs import evolve, field, frozen

from jev_server.engine.material import refusal
from jev_server.judges.errors import JudgeError
from jev_server.model.codec import InvalidInput, from_json
from jev_server.model.judging import Answer, Question, Ruling
from jev_server.model.secrets import clip
from jev_server.model.settings import Settings

CHOICE_TIMEOUT_S = 60.0
CLIENT_TIMEOUT_MS = 60_000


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
    attempts = 1
    while True:
        try:
            answer = await _ask(question, client)
            ruling = Ruling("adopted", answer, attempts=attempts, pointed=_interpret(question, answer))
        except JudgeError as error:
            ruling = Ruling("failed", failure=clip(str(error), 200), attempts=attempts)
        if ruling.outcome == "failed" and current():
            again = await _offer_retry(ruling, client)
            if again is False:
                ruling = evolve(ruling, outcome="cancelled")
            elif again and current() and (fresh := await refresh()):
                question, attempts = fresh, attempts + 1
                continue
        return ruling


async def _ask(question: Question, client: Client) -> Answer:
    judge = client.settings.judge
    if reason := refusal(question, client.settings.evidence_chars):
        raise JudgeError(reason)
    if judge.provider != "client":
        from jev_server.judges.providers import ask  # It brings httpx, which most users never need.

        return await ask(question, judge)
    if not client.assess:
        raise JudgeError("this host cannot lend its model")
    try:
        async with asyncio.timeout((judge.timeout_ms or CLIENT_TIMEOUT_MS) / 1000):
            return from_json(await client.assess(question), Answer)
    except TimeoutError:
        raise JudgeError("the host's model did not answer in time") from None
    except InvalidInput as error:
        raise JudgeError(f"the host's answer is malformed: {error}") from None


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
