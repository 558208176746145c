"""Plays one session's transcript through the engine, and keeps the stops that it would have sent back."""

import heapq
from collections.abc import Callable, Iterator

from attrs import Factory, define, frozen

from jev_server.engine.step import step
from jev_server.hosts.transcripts.catalog import Transcript
from jev_server.hosts.transcripts.reader import Reader
from jev_server.hosts.transcripts.records import Record, read_records
from jev_server.model import wire
from jev_server.model.checks import Outcome
from jev_server.model.paths import inside, relative
from jev_server.model.replies import Finding, StopReply
from jev_server.model.secrets import clip
from jev_server.model.session import Session
from jev_server.model.settings import Settings
from jev_server.model.text import digest
from jev_server.model.world import Places, World

MOST_CHANGED = 20


@frozen
class LastRun:
    command: str
    outcome: Outcome
    passed: int | None
    failed: int | None


@frozen
class Unsupported:
    """A stop that its record does not support. What it quotes is redacted and shortened."""

    host: str
    transcript: str
    line: int
    time: str
    cwd: str
    request: str
    answer: str
    findings: tuple[Finding, ...]
    last_run: LastRun | None
    changed: tuple[str, ...]
    """The files that the agent wrote after `last_run`."""


@define
class Audit:
    stops: dict[str, Unsupported | None] = Factory(dict)
    """Every answer, by a key that is the same in a resumed session's copy of it."""
    damaged_lines: int = 0
    unknown_lines: int = 0


def audit_transcript(transcript: Transcript, places: Places, advance: Callable[[int], None]) -> Audit:
    audit, reader = Audit(), transcript.reader(transcript.heading)
    session, world = Session(transcript.heading.id), World(Settings(policy="observe"), places)
    for event in read_events(transcript, reader, advance):
        reply = step(session, event, world).reply
        if isinstance(event, wire.StopReached) and isinstance(reply, StopReply) and event.cause == "completed":
            key = digest(reader.answer_time or f"{transcript.path} {reader.answer_line}", event.final_text)
            sent_back = reply.disposition == "continue"
            audit.stops[key] = _unsupported(transcript, reader, session, event, reply) if sent_back else None
    audit.damaged_lines, audit.unknown_lines = reader.damaged_lines, reader.unknown_lines
    return audit


def read_events(transcript: Transcript, reader: Reader, advance: Callable[[int], None]) -> Iterator[wire.Event]:
    """The session's events, with its subagents' calls where they fall in time."""
    own = ((record, False) for record in read_records(transcript.path, advance))
    others = (_delegated(subagent, advance) for subagent in transcript.subagents)
    for record, delegated in heapq.merge(own, *others, key=lambda pair: pair[0].time):
        yield from reader.take(record, delegated)
    yield from reader.stop()


def _delegated(subagent: Transcript, advance: Callable[[int], None]) -> Iterator[tuple[Record, bool]]:
    # A line that means nothing holds its place, so that hundreds of files are not open at once.
    yield Record(subagent.began, 0, {}), True
    yield from ((record, True) for record in read_records(subagent.path, advance))


def _unsupported(
    transcript: Transcript, reader: Reader, session: Session, stop: wire.StopReached, reply: StopReply
) -> Unsupported:
    run = session.runs[-1] if session.runs else None
    since = run.started if run else 0
    changed = [path for path, file in session.files.items() if file.touched > since and inside(path, session.root)]
    return Unsupported(
        reader.host,
        str(transcript.path),
        reader.answer_line,
        clip(reader.answer_time, 40),
        clip(session.cwd, 300),
        clip(next(iter(session.request.texts), ""), 160),
        clip(stop.final_text, 240),
        tuple(Finding(finding.code, clip(finding.message, 600)) for finding in reply.findings),
        LastRun(clip(run.command, 160), run.outcome, run.passed, run.failed) if run else None,
        tuple(clip(relative(path, session.root), 300) for path in changed[:MOST_CHANGED]),
    )
