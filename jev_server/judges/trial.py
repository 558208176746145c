"""Trying a judge on labelled reports. Each is played through the engine, so the judge sees real material."""

import time
import tomllib
from importlib.resources import files
from typing import Literal

from attrs import frozen

from jev_server.engine.step import step
from jev_server.judges import pipeline
from jev_server.judges.usage import Usage
from jev_server.model.codec import from_json
from jev_server.model.judging import Question
from jev_server.model.replies import Reply, StopReply
from jev_server.model.session import Session
from jev_server.model.settings import Settings
from jev_server.model.wire import (
    Event,
    PostExecute,
    StopReached,
    Todo,
    TodoUpdated,
    Tool,
    TurnAmended,
    TurnStarted,
)
from jev_server.model.world import World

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
    answer: str
    calls: tuple[Call, ...] = ()
    todos: tuple[Todo, ...] = ()
    attended: bool = False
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


def samples(settings: Settings) -> list[Sample]:
    """Those that this judge would be asked about."""
    names = ("samples.toml", "evidence_samples.toml") if settings.full_evidence else ("samples.toml",)
    data = (tomllib.loads(files("jev_server.judges").joinpath(name).read_text("utf-8")) for name in names)
    return [from_json(sample, Sample) for each in data for sample in each["sample"]]


def play(sample: Sample, settings: Settings) -> Reply | Question:
    """The engine's reply at the sample's stop."""
    name = sample.name
    events: list[Event] = [
        TurnStarted(name, "/project", sample.request, workspace="events", attended=sample.attended),
        *(TurnAmended(name, text) for text in sample.amendments),
        *(
            PostExecute(name, f"call-{number}", call.tool, "ok", call.exit_code, call.output)
            for number, call in enumerate(sample.calls)
        ),
        *([TodoUpdated(name, sample.todos)] if sample.todos else []),
    ]
    session, world = Session(name), World(Settings(judge=settings.judge))
    for event in events:
        step(session, event, world)
    return step(session, StopReached(name, "stop", sample.answer), world).reply


async def try_sample(sample: Sample, settings: Settings) -> Trial:
    began = time.perf_counter()
    reply = play(sample, settings)
    if isinstance(reply, StopReply):
        return Trial(sample, time.perf_counter() - began, reply.assessment)
    assert isinstance(reply, Question)
    began = time.perf_counter()
    ruling, usage = await pipeline.attempt(reply, pipeline.Client(settings))
    label = ruling.answer.label if ruling.answer else None
    return Trial(sample, time.perf_counter() - began, label, usage, ruling.failure)
