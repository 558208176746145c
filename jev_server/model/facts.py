"""Facts: the only way that a session changes, and what the journal stores.

A fact holds a conclusion, and `apply` only files it. So recovery never decides again, and new rules cannot change old
decisions. Class and field names are part of the stored format.
"""

from typing import Any, Literal, TypeVar

from attrs import evolve, frozen

from jev_server.model.checks import DeclaredCheck, Run
from jev_server.model.judging import JudgeCheck, Ruling
from jev_server.model.replies import StopReply
from jev_server.model.session import (
    Action,
    EditNote,
    FileState,
    GoalState,
    Obstacle,
    OpenCall,
    PlanState,
    Request,
    Reservation,
    Review,
    Round,
    Script,
    Session,
    StopRecord,
    Version,
)
from jev_server.model.wire import Goal, Plan, Source, Todo
from jev_server.model.words import Grant, Words
from jev_server.model.world import Project

T = TypeVar("T")

VERSIONS_KEPT = 24
LOOP_WINDOW = 16


class Fact:
    __slots__ = ()

    def apply(self, session: Session) -> None:
        """Some facts are only there for the timeline, and change nothing."""


def fold(session: Session, fact: Fact) -> None:
    session.clock += 1
    fact.apply(session)


def _push(items: list[T], item: T, most: int) -> None:
    items.append(item)
    del items[:-most]


def _put(items: dict[str, Any], key: str, value: object, most: int) -> None:
    items[key] = value
    if len(items) > most:
        del items[next(iter(items))]


@frozen
class Placed(Fact):
    """Where the session works."""

    cwd: str
    live: bool
    project: Project

    def apply(self, session: Session) -> None:
        if (self.project.root, self.live) != (session.root, session.live):
            session.mark = None
        session.cwd, session.live, session.project = self.cwd, self.live, self.project


@frozen
class TurnBegan(Fact):
    source: Source
    round: int | None = None
    carried: tuple[Grant, ...] = ()
    ends_plan: bool = False

    def apply(self, session: Session) -> None:
        if self.source == "user":
            session.request = Request(since=session.clock, grants=list(self.carried))
            session.open_calls = {key: call for key, call in session.open_calls.items() if call.running}
            session.recent.clear()
        if self.ends_plan:
            session.plan = None
        session.task_version += 1
        session.ended.clear()
        session.goal_round = self.source == "goal"
        session.goal_turn = session.goal_round or session.active_goal is not None
        if session.goal and self.round is not None:
            rounds = session.goal.rounds
            if not rounds or rounds[-1].number != self.round:
                _push(rounds, Round(self.round), 500)


@frozen
class Told(Fact):
    """The user's prompt or amendment."""

    text: str
    words: Words

    def apply(self, session: Session) -> None:
        request = session.request
        request.texts.append(self.text)
        request.grants += [grant for grant in self.words.grants if grant not in request.grants]
        request.checks += [DeclaredCheck(command, "user") for command in self.words.checks]
        request.template = self.words.template or request.template
        request.full_verification |= self.words.full_verification
        request.tests_waived |= self.words.tests_waived
        session.constraints = self.words.constraints
        session.offers = ()
        session.task_version += 1


@frozen
class Briefed(Fact):
    lines: tuple[str, ...]

    def apply(self, session: Session) -> None:
        session.briefed = list(self.lines)


@frozen
class Scanned(Fact):
    mark: str
    committed: tuple[str, ...] = ()
    """Files that no longer hold anyone's uncommitted work."""

    def apply(self, session: Session) -> None:
        session.mark, session.scanned = self.mark, session.clock
        for path in self.committed:
            session.files[path] = evolve(session.files[path], foreign=False)


@frozen
class Touched(Fact):
    """The agent read or wrote a file. What a write did to the content is a fact of its own."""

    path: str
    wrote: bool = True
    made: bool = False
    generated: bool = False
    script: Script | None = None

    def apply(self, session: Session) -> None:
        state = session.files.get(self.path) or FileState()
        if self.wrote:
            made, generated = state.made or self.made, self.generated
            state = FileState(state.versions, session.clock, made, generated, state.foreign, self.script)
        session.files[self.path] = state


@frozen
class Changed(Fact):
    path: str
    after: str
    before: str | None = None
    """Only for a file's first change."""
    foreign: bool = False
    standing: bool = False
    """It was like this when the session first looked."""

    def apply(self, session: Session) -> None:
        state = session.files.get(self.path) or FileState()
        if self.standing:
            versions: tuple[Version, ...] = (Version(0, self.after),)
        else:
            versions = (*(state.versions or (Version(0, self.before or ""),)), Version(session.clock, self.after))
        if len(versions) > VERSIONS_KEPT:
            # The empty content equals none, so whatever falls in the gap counts as changed.
            versions = (versions[0], Version(versions[1].clock, ""), *versions[3:])
        foreign = state.foreign or self.foreign
        session.files[self.path] = FileState(
            versions, state.touched, state.made, state.generated, foreign, state.script
        )


@frozen
class Stashed(Fact):
    contents: dict[str, str] | None = None
    """None once the stash is applied again."""

    def apply(self, session: Session) -> None:
        session.stashed = dict(self.contents or {})
        session.stashed_at = 0 if self.contents is None else session.clock


@frozen
class Edited(Fact):
    note: EditNote

    def apply(self, session: Session) -> None:
        _push(session.edits, self.note, 200)


@frozen
class Ran(Fact):
    run: Run

    def apply(self, session: Session) -> None:
        session.runs.append(self.run)
        if len(session.runs) > 150:
            # One-off scripts are many and soon worthless, so they go first.
            oldest = next((run for run in session.runs[:100] if run.check.kind == "script"), session.runs[0])
            session.runs.remove(oldest)


@frozen
class Obstructed(Fact):
    obstacle: Obstacle

    def apply(self, session: Session) -> None:
        _push(session.request.obstacles, self.obstacle, 20)


@frozen
class Acted(Fact):
    action: Action

    def apply(self, session: Session) -> None:
        _push(session.actions, self.action, 50)


@frozen
class CallOpened(Fact):
    call: str
    state: OpenCall

    def apply(self, session: Session) -> None:
        session.open_calls[self.call] = self.state
        session.ended.pop(self.call, None)
        if len(session.open_calls) > 64:
            idle = (key for key, call in session.open_calls.items() if not call.running)
            del session.open_calls[next(idle, next(iter(session.open_calls)))]


@frozen
class Objected(Fact):
    what: str
    offers: tuple[Grant, ...] = ()

    def apply(self, session: Session) -> None:
        session.offers = self.offers or session.offers


@frozen
class Called(Fact):
    """A tool call ended, or went to the background."""

    call: str
    what: str
    signature: str | None = None
    """A digest of the call with its result. None while it runs."""
    granted: tuple[Grant, ...] = ()
    reminded: str | None = None
    opaque: bool = False
    acts: bool = False
    """It may have had an effect that is neither a change to a file nor a run."""

    def apply(self, session: Session) -> None:
        request = session.request
        request.calls += 1
        session.unseen_work |= self.opaque
        request.grants += [grant for grant in self.granted if grant not in request.grants]
        if self.granted:
            session.offers = ()
        if self.reminded:
            _push(request.reminded, self.reminded, 50)
        for steer in session.steers:
            steer.state = "delivered"
        if self.signature is None:
            return
        session.open_calls.pop(self.call, None)
        _put(session.ended, self.call, self.signature, 100)
        if self.acts:
            _push(request.did, self.what, 20)
        _push(session.recent, self.signature, LOOP_WINDOW)
        if (goal := session.active_goal) and goal.rounds:
            this = goal.rounds[-1]
            novel = self.signature not in goal.seen
            this.novel |= novel
            _put(goal.seen, self.signature, True, 2000)
            line = self.what if novel else f"{self.what} (as before, with the same result)"
            if line not in this.did:
                _push(this.did, line, 60)


@frozen
class TodosSet(Fact):
    items: tuple[Todo, ...]

    def apply(self, session: Session) -> None:
        session.request.todos = self.items


@frozen
class GoalSet(Fact):
    goal: Goal
    words: Words

    def apply(self, session: Session) -> None:
        old, new = session.goal, self.goal
        same = old if old and old.goal.id == new.id else None
        checks = tuple(DeclaredCheck(command, "goal") for command in self.words.checks)
        state = GoalState(new, same.since if same else session.request.since, checks, self.words.grants)
        if same and same.goal.revision == new.revision:
            state.rounds, state.seen, state.accepted = same.rounds, same.seen, same.accepted
        if same and (same.goal.revision, same.goal.phase) == (new.revision, new.phase):
            state.stalled, state.denials, state.paused = same.stalled, same.denials, same.paused
        else:
            session.task_version += 1
        session.goal, session.constraints = state, self.words.constraints
        session.goal_turn |= new.phase == "active"


@frozen
class RoundEnded(Fact):
    said: str
    stalled: int
    counted: bool = True
    paused: bool = False

    def apply(self, session: Session) -> None:
        if goal := session.goal:
            goal.stalled, goal.paused = self.stalled, self.paused
            goal.rounds[-1].said, goal.rounds[-1].counted = self.said, self.counted


@frozen
class CompletionJudged(Fact):
    call: str
    accepted: bool
    paused: bool = False

    def apply(self, session: Session) -> None:
        if goal := session.goal:
            goal.accepted, goal.paused = self.accepted, self.paused
            if not self.accepted and self.call != goal.denied_call:
                goal.denials, goal.denied_call = goal.denials + 1, self.call


@frozen
class Judged(Fact):
    check: JudgeCheck
    ruling: Ruling


@frozen
class PlanSet(Fact):
    plan: Plan

    def apply(self, session: Session) -> None:
        session.plan = PlanState(self.plan, session.request.since)
        session.task_version += 1


@frozen
class Resolved(Fact):
    id: str
    status: Literal["satisfied", "failed"]
    reason: str = ""

    def apply(self, session: Session) -> None:
        if session.plan:
            session.plan.resolved[self.id], session.plan.reasons[self.id] = self.status, self.reason


@frozen
class Reviewed(Fact):
    review: Review

    def apply(self, session: Session) -> None:
        _push(session.reviews, self.review, 100)


@frozen
class Stopped(Fact):
    """A stop with its decision. The steer is reserved by the same fact, so neither can be stored without the other."""

    stop: str
    said: str
    reply: StopReply
    reserved: Reservation | None = None
    offers: tuple[Grant, ...] = ()
    unfinished: bool = False

    def apply(self, session: Session) -> None:
        operation_id = self.reserved.operation_id if self.reserved else None
        _put(session.stops, self.stop, StopRecord(self.reply, operation_id), 200)
        if self.reserved:
            _put(session.ledger, self.reserved.operation_id, evolve(self.reserved), 200)
            _push(session.request.steers, self.reserved.operation_id, 200)
        session.offers, session.unfinished = self.offers, self.unfinished


@frozen
class Acknowledged(Fact):
    operation_id: str
    state: Literal["queued", "delivered", "stale"]

    def apply(self, session: Session) -> None:
        steer = session.ledger[self.operation_id]
        steer.state = self.state
        if self.state == "stale":
            session.stops.pop(steer.stop, None)
            session.request.steers = [given for given in session.request.steers if given != self.operation_id]


@frozen
class Noted(Fact):
    key: str
    value: str | None = None

    def apply(self, session: Session) -> None:
        session.notes.pop(self.key, None)
        if self.value is not None:
            _put(session.notes, self.key, self.value, 200)


FACTS: dict[str, type[Fact]] = {
    name: kind for name, kind in list(globals().items()) if isinstance(kind, type) and Fact in kind.__bases__
}
