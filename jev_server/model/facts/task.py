"""Facts about what is asked: turns, the user's words, todos, goals and plans."""

from collections.abc import Iterable
from typing import Literal

from attrs import evolve, frozen

from jev_server.model.checks import DeclaredCheck
from jev_server.model.facts.base import Fact, T, push, put
from jev_server.model.project import Project
from jev_server.model.session import GoalState, Instructions, PlanState, Request, Review, Round, Session
from jev_server.model.wire import Goal, Plan, Signals, Source, Todo
from jev_server.model.words import Constraint, Grant, Words


@frozen
class Placed(Fact):
    """Where the session works."""

    cwd: str
    live: bool
    project: Project

    def apply(self, session: Session) -> None:
        session.cwd, session.live, session.project = self.cwd, self.live, self.project


@frozen
class TurnBegan(Fact):
    source: Source
    round: int | None = None
    carried: tuple[Grant, ...] = ()
    ends_plan: bool = False
    signals: Signals = Signals()
    attended: bool = False

    def apply(self, session: Session) -> None:
        if self.source == "user":
            session.judging.close_request(session.request.texts)
            session.request = Request(since=session.clock, grants=list(self.carried))
            session.open_calls = {key: call for key, call in session.open_calls.items() if call.running}
            session.recent.clear()
            if not session.unfinished:
                session.instructions = {source: _spent(each) for source, each in session.instructions.items()}
        if self.ends_plan:
            session.plan = None
        session.task_version += 1
        session.ended.clear()
        session.signals, session.attended = self.signals, self.attended
        session.goal_round = self.source == "goal"
        session.goal_turn = session.goal_round or session.active_goal is not None
        if session.goal and self.round is not None:
            rounds = session.goal.rounds
            if not rounds or rounds[-1].number != self.round:
                push(rounds, Round(self.round), 500)


@frozen
class Told(Fact):
    """The user's prompt or amendment."""

    text: str
    words: Words

    def apply(self, session: Session) -> None:
        request = session.request
        request.texts.append(self.text)
        request.grants += [grant for grant in self.words.grants if grant not in request.grants]
        request.waived = [each for each in (*request.waived, *self.words.waived) if each not in self.words.checks]
        request.checks += [DeclaredCheck(command, "user") for command in self.words.checks]
        request.template = self.words.template or request.template
        request.full_verification |= self.words.full_verification
        request.tests_waived |= self.words.tests_waived
        request.intents = _joined(request.intents, self.words.intents)
        request.named = _joined(request.named, self.words.named)
        request.items = _joined(request.items, self.words.items)
        request.listed_checks = _joined(request.listed_checks, self.words.listed_checks)
        request.numbered |= self.words.numbered
        request.ordered = _joined(request.ordered, self.words.ordered)
        request.readable &= self.words.readable
        session.intents = _joined(session.intents, self.words.intents)
        session.named = _joined(session.named, self.words.named)
        session.lasting_grants = _joined(session.lasting_grants, (each for each in self.words.grants if each.lasting))
        session.constrained_at = {
            quote: session.clock if quote in self.text else session.constrained_at.get(quote, session.clock)
            for quote in (constraint.quote for constraint in self.words.constraints)
        }
        session.constraints = self.words.constraints
        if "takes-back" in self.words.intents:
            session.consent.waiting.clear()
        session.consent.hear(self.words.grants, session.clock)
        session.offers = ()
        session.task_version += 1


def _joined(old: list[T], new: Iterable[T]) -> list[T]:
    return list(dict.fromkeys((*old, *new)))[-200:]


@frozen
class Instructed(Fact):
    instructions: Instructions

    def apply(self, session: Session) -> None:
        put(session.instructions, self.instructions.source, self.instructions, 40)
        session.consent.load(self.instructions.source, session.clock)
        if self.instructions.origin == "command":
            session.consent.hear(self.instructions.words.grants, session.clock)


def _spent(instructions: Instructions) -> Instructions:
    """A command or a skill speaks for one request. After it, the routine acts that it called for are still expected."""
    if instructions.origin not in ("command", "skill"):
        return instructions
    return evolve(
        instructions, origin="skill", words=Words(grants=instructions.words.grants, intents=instructions.words.intents)
    )


@frozen
class Inherited(Fact):
    """The constraints of the session that this one was forked from."""

    constraints: tuple[Constraint, ...]

    def apply(self, session: Session) -> None:
        session.constraints = self.constraints
        session.constrained_at = {each.quote: session.clock for each in self.constraints}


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
        state = GoalState(
            new, same.since if same else session.request.since, checks, self.words.grants, self.words.intents
        )
        if same and same.goal.revision == new.revision:
            state.rounds, state.seen, state.accepted = same.rounds, same.seen, same.accepted
        if same and (same.goal.revision, same.goal.phase) == (new.revision, new.phase):
            state.stalled, state.denials, state.paused = same.stalled, same.denials, same.paused
        else:
            session.task_version += 1
        session.goal, session.constraints = state, self.words.constraints
        session.goal_turn |= new.phase == "active"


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
        push(session.reviews, self.review, 100)


@frozen
class Noted(Fact):
    key: str
    value: str | None = None

    def apply(self, session: Session) -> None:
        session.notes.pop(self.key, None)
        if self.value is not None:
            put(session.notes, self.key, self.value, 200)
