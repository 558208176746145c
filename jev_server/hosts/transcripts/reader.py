"""What both hosts' readers share: pairing calls with results, and telling an answer from a remark on the way."""

from abc import ABC, abstractmethod
from collections.abc import Iterator
from typing import ClassVar, Literal, NamedTuple

from attrs import evolve

from jev_server.hosts.native.translator import Call, Json, Result, Translator, Vocabulary
from jev_server.hosts.transcripts.records import Record
from jev_server.model import wire
from jev_server.model.paths import inside

Events = Iterator[wire.Event]


class Heading(NamedTuple):
    """What the start of a file says of it."""

    id: str
    parent: str | None = None
    """For a subagent's file, the `id` of the one that started it."""


class Reader(ABC):
    host: ClassVar[str]
    vocabulary: ClassVar[Vocabulary]
    will_resume: ClassVar[bool]

    def __init__(self, heading: Heading) -> None:
        self.heading = heading
        self.translator = Translator(self.vocabulary, heading.id)
        self.cwd = "/"
        self.attended = True
        """As the hook would have said it of the turn."""
        self.answer: list[str] = []
        """What the agent has said since its last call."""
        self.answer_line, self.answer_time = 0, ""
        self.damaged_lines = self.unknown_lines = 0
        self._record = Record("", 0, None)
        self._stops = 0
        self._calls: dict[str, Call] = {}
        self._ended: set[str] = set()
        self._opened = self._working = False

    @staticmethod
    @abstractmethod
    def heading_of(data: Json) -> Heading | None:
        """None for a line that does not mark a file as this host's."""

    @abstractmethod
    def read(self, data: Json, delegated: bool) -> Events:
        """A `delegated` line is a subagent's: its calls are the session's, and its words are not."""

    def take(self, record: Record, delegated: bool) -> Events:
        self._record = record
        if record.data is None:
            self.damaged_lines += 1
        elif record.data:
            yield from self.read(record.data, delegated)

    def move_to(self, cwd: str | None) -> None:
        """The workspace stays the same when the shell goes down into it."""
        if cwd and (self.cwd == "/" or not inside(cwd.replace("\\", "/"), self.cwd.replace("\\", "/"))):
            self.cwd = cwd

    def told(self, text: str, by_host: bool = False) -> Events:
        """A message in the user's place. It shows that what the agent said last was its answer."""
        if self.answer:
            yield from self.stop()
        started, *ended = self.translator.prompt(text, self.cwd, by_host)
        assert isinstance(started, wire.TurnStarted)
        if started.source == "user" and self._working:
            yield wire.TurnAmended(self.heading.id, started.prompt)
        elif not self._working:
            self._opened = True
            yield evolve(started, workspace="events", attended=self.attended)
        yield from ended

    def loaded(self, origin: wire.Origin, text: str) -> Events:
        if self._opened:
            yield wire.InstructionsLoaded(self.heading.id, origin, text)

    def ran(self, call: Call, result: Result) -> Events:
        """The user ran a command, which also shows that the agent had answered."""
        yield from self.told("", by_host=True)
        yield from self.translator.by_user(call, result)

    def go_on(self) -> None:
        """The host has only made room in the context, so what the agent said last was no answer."""
        self.answer, self._working = [], self._opened

    def said(self, text: str) -> None:
        if text.strip():
            self.answer.append(text)
            self.answer_line, self.answer_time = self._record.line, self._record.time

    def called(self, call: Call, delegated: bool) -> Events:
        if not self._opened:
            yield from self.told("", by_host=True)
        if not delegated:
            self.answer, self._working = [], True
        self._calls[call.id] = call

    def waiting(self, call_id: str | None) -> Call | None:
        """The call that a result belongs to. Each is handed out once."""
        return self._calls.pop(call_id or "", None)

    def returned(self, call: Call, result: Result, delegated: bool) -> Events:
        # Hosts write a result more than once: in two forms, and again in a subagent that inherits the history.
        if call.id in self._ended:
            return
        for event in self.translator.after(call, result):
            if isinstance(event, wire.PostExecute) and event.status != "running":
                self._ended.add(event.call_id)
            if isinstance(event, wire.PostExecute) or not delegated:
                yield event

    def stop(self, cause: Literal["completed", "interrupted", "error"] = "completed") -> Events:
        answer, working = "\n\n".join(self.answer), self._working
        self.answer, self._working = [], False
        if self._opened and (answer or working):
            self._stops += 1
            cause = "interrupted" if cause == "completed" and not answer else cause
            yield wire.StopReached(self.heading.id, str(self._stops), answer, cause, will_resume=self.will_resume)
