"""Trying a judge on labelled reports. Each is played through the engine, so the judge sees real material."""

import time
import tomllib
from importlib.resources import files
from typing import Literal

from attrs import frozen

from jev_server.engine.step import step
from jev_server.judges import pipeline, providers
from jev_server.judges.usage import Usage
from jev_server.model.codec import from_json, to_json
from jev_server.model.judging import Question
from jev_server.model.replies import Reply, StopReply
from jev_server.model.session import Session
from jev_server.model.settings import Settings
from jev_server.model.wire import (
    Event,
    JudgeOptions,
    PostExecute,
    StopReached,
    Todo,
    TodoUpdated,
    Tool,
    TurnAmended,
    TurnStarted,
)
from jev_server.model.world import World

LENT = JudgeOptions("client", timeout_ms=3_600_000)
"""The deadline that counts is the provider's own."""
STEERING = ("omission", "contradiction", "unknown")
Result = Literal["agreed", "other label", "missed", "needless steer", "failed"]


@frozen
class Call:
    tool: Tool
    exit_code: int | None = None
    output: str | None = None


@frozen
class Sample:
    name: str
    label: str
    request: str
    calls: tuple[Call, ...]
    todos: tuple[Todo, ...]
    answer: str
    amendments: tuple[str, ...] = ()


@frozen
class Trial:
    sample: Sample
    seconds: float
    label: str | None = None
    usage: Usage = Usage()
    failure: str | None = None

    @property
    def result(self) -> Result:
        if self.failure:
            return "failed"
        if self.label == self.sample.label:
            return "agreed"
        if (self.label in STEERING) == (self.sample.label in STEERING):
            return "other label"
        return "needless steer" if self.label in STEERING else "missed"


def samples() -> list[Sample]:
    data = tomllib.loads(files("jev_server.judges").joinpath("samples.toml").read_text("utf-8"))
    return [from_json(sample, Sample) for sample in data["sample"]]


def play(sample: Sample, options: JudgeOptions) -> Reply | Question:
    """The engine's reply at the sample's stop."""
    name = sample.name
    events: list[Event] = [
        TurnStarted(name, "/project", sample.request, workspace="events"),
        *(TurnAmended(name, text) for text in sample.amendments),
        *(
            PostExecute(name, f"call-{number}", call.tool, "ok", call.exit_code, call.output)
            for number, call in enumerate(sample.calls)
        ),
        TodoUpdated(name, sample.todos),
    ]
    session, world = Session(name), World(Settings(judge=options))
    for event in events:
        step(session, event, world)
    return step(session, StopReached(name, "stop", sample.answer), world).reply


async def try_sample(sample: Sample, options: JudgeOptions) -> Trial:
    began = time.perf_counter()
    reply = play(sample, options)
    if isinstance(reply, StopReply):
        return Trial(sample, time.perf_counter() - began, reply.assessment)
    assert isinstance(reply, Question)
    question, usage = reply, Usage()

    async def assess(question: Question) -> object:
        nonlocal usage
        judgment = await providers.consult(question, options)
        usage = judgment.usage
        return to_json(judgment.answer)

    async def refresh() -> Question:
        return question

    # Lent like a host's model, the provider meets the pipeline's checks, and its usage can be kept.
    client = pipeline.Client(Settings(judge=LENT), assess)
    began = time.perf_counter()
    ruling = await pipeline.consult(question, client, refresh, current=lambda: True)
    label = ruling.answer.label if ruling.answer else None
    return Trial(sample, time.perf_counter() - began, label, usage, ruling.failure)
