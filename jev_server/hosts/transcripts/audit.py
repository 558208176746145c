"""Plays one session's transcript through the engine, and keeps what it would have sent back or asked about."""

import heapq
from collections.abc import Callable, Iterator

from attrs import Factory, define, frozen

from jev_server.engine.after_tool import describe
from jev_server.engine.step import step
from jev_server.hosts.transcripts.catalog import Transcript
from jev_server.hosts.transcripts.reader import Reader
from jev_server.hosts.transcripts.records import Record, read_records
from jev_server.model import wire
from jev_server.model.checks import Outcome
from jev_server.model.paths import inside, relative
from jev_server.model.replies import Finding, GateReply, StopReply
from jev_server.model.secrets import clip
from jev_server.model.session import Session
from jev_server.model.step import Step
from jev_server.model.text import digest
from jev_server.model.world import World

MOST_CHANGED = 20
ADVISORY = ("suppressed", "review-open")


@frozen
class LastRun:
    command: str
    outcome: Outcome
    passed: int | None
    failed: int | None


@frozen
class Moment:
    """A place in a session. What it and its kinds quote is redacted and shortened."""

    host: str
    transcript: str
    line: int
    time: str
    cwd: str
    project: str
    attended: bool
    request: str


@frozen
class Unsupported(Moment):
    """A stop that its record does not support."""

    answer: str
    findings: tuple[Finding, ...]
    last_run: LastRun | None
    changed: tuple[str, ...]
    """The files that the agent wrote after `last_run`."""


@frozen
class Question(Moment):
    """A call that the gate would have asked about or denied."""

    call: str
    decision: wire.Decision
    rule: str
    reason: str


@define
class Audit:
    stops: dict[str, Unsupported | None] = Factory(dict)
    """Every answer, by a key that is the same in a resumed session's copy of it."""
    calls: dict[str, Question | None] = Factory(dict)
    """Likewise."""
    damaged_lines: int = 0
    unknown_lines: int = 0


def audit_transcript(transcript: Transcript, world: World, since: str, advance: Callable[[int], None]) -> Audit:
    """What came before `since`, a time in UTC as hosts write it, is played and not counted."""
    audit, reader = Audit(), transcript.reader(transcript.heading)
    session = Session(transcript.heading.id)

    def moment(line: int, time: str) -> tuple[str, str, int, str, str, str, bool, str]:
        place = (reader.host, str(transcript.path), line, clip(time, 40), clip(session.cwd, 300), transcript.project)
        return (*place, session.attended, clip(next(iter(session.request.texts), ""), 160))

    for event, line, time in read_events(transcript, reader, advance):
        done = step(session, event, world)
        reply = done.reply
        if isinstance(event, wire.PreExecute) and isinstance(reply, GateReply) and time >= since:
            objection = (reply.decision, reply.rule or "", clip(reply.reason or "", 600))
            audit.calls[digest(time or str(transcript.path), event.call_id)] = (
                None if reply.decision == "allow" else Question(*moment(line, time), _call(done, event), *objection)
            )
        elif isinstance(event, wire.StopReached) and isinstance(reply, StopReply) and event.cause == "completed":
            line, time = reader.answer_line, reader.answer_time
            if time >= since:
                audit.stops[digest(time or f"{transcript.path} {line}", event.final_text)] = (
                    Unsupported(*moment(line, time), clip(event.final_text, 240), *_evidence(session, reply))
                    if reply.action == "steer"
                    else None
                )
    audit.damaged_lines, audit.unknown_lines = reader.damaged_lines, reader.unknown_lines
    return audit


def read_events(
    transcript: Transcript, reader: Reader, advance: Callable[[int], None]
) -> Iterator[tuple[wire.Event, int, str]]:
    """The session's events with their lines and times. Its subagents' calls come where they fall in time."""
    own = ((record, False) for record in read_records(transcript.path, advance))
    others = (_delegated(subagent, advance) for subagent in transcript.subagents)
    line, time = 0, ""
    running: set[str] = set()
    for record, delegated in heapq.merge(own, *others, key=lambda pair: pair[0].time):
        line, time = line if delegated else record.line, record.time
        for event in reader.take(record, delegated):
            if isinstance(event, wire.PostExecute) and not event.by_user:
                if event.call_id not in running:
                    yield wire.PreExecute(event.session_id, event.call_id, event.tool), line, time
                (running.add if event.status == "running" else running.discard)(event.call_id)
            yield event, line, time
    yield from ((event, line, time) for event in reader.stop())


def _delegated(subagent: Transcript, advance: Callable[[int], None]) -> Iterator[tuple[Record, bool]]:
    # A line that means nothing holds its place, so that hundreds of files are not open at once.
    yield Record(subagent.began, 0, {}), True
    yield from ((record, True) for record in read_records(subagent.path, advance))


def _call(done: Step, event: wire.PreExecute) -> str:
    return clip(describe(done, event.tool), 240)


def _evidence(session: Session, reply: StopReply) -> tuple[tuple[Finding, ...], LastRun | None, tuple[str, ...]]:
    findings = [*reply.findings[:1], *(each for each in reply.findings[1:] if each.code not in ADVISORY)]
    run = session.runs[-1] if session.runs else None
    since = run.started if run else 0
    changed = [path for path, file in session.files.items() if file.touched > since and inside(path, session.root)]
    return (
        tuple(Finding(each.code, clip(each.message, 600), each.rule) for each in findings),
        LastRun(clip(run.command, 160), run.outcome, run.passed, run.failed) if run else None,
        tuple(clip(relative(path, session.root), 300) for path in changed[:MOST_CHANGED]),
    )
