"""The core's one entry point: a session and an event go in, facts and a reply come out."""

from jev_server.engine.after_tool import after_tool
from jev_server.engine.before_tool import before_tool
from jev_server.engine.instructions import load_instructions
from jev_server.engine.judging import Ask
from jev_server.engine.turn import amend_turn, start_turn
from jev_server.engine.witness import witness
from jev_server.model import wire
from jev_server.model.codec import InvalidInput
from jev_server.model.facts.decisions import Acknowledged
from jev_server.model.facts.task import GoalSet, PlanSet, Resolved, Reviewed, TodosSet
from jev_server.model.paths import is_absolute, resolve
from jev_server.model.replies import CallReply, Empty, GateReply, Reply, StopReply, TurnReply, empty_status
from jev_server.model.secrets import clip
from jev_server.model.session import Review, Session
from jev_server.model.step import Step
from jev_server.model.words import Words
from jev_server.model.world import World
from jev_server.prose.prompt import read_words
from jev_server.record.scans import look

MAX_COMMAND_CHARS = 1_000_000
MAX_NAME_CHARS = 4096
MAX_ITEMS = 1000
DELIVERY_ORDER = ("unconfirmed", "queued", "delivered")


def step(session: Session, event: wire.Event, world: World) -> Step:
    """The facts are folded into `session` as they are found."""
    this = Step(session, world)
    try:
        this.reply = _take(this, event) or Empty()
        witness(this, event)
    except Ask as ask:
        this.reply = ask.question
    return this


def check_limits(event: wire.Event) -> None:
    if not 0 < len(event.session_id) <= MAX_NAME_CHARS:
        raise InvalidInput(f"sessionId must have from 1 to {MAX_NAME_CHARS} characters")
    match event:
        case wire.PreExecute(tool=tool) | wire.PostExecute(tool=tool):
            if isinstance(tool, wire.ShellTool) and len(tool.command) > MAX_COMMAND_CHARS:
                raise InvalidInput(f"tool.command is over the limit of {MAX_COMMAND_CHARS} characters")
            if len(getattr(tool, "path", "")) > MAX_NAME_CHARS:
                raise InvalidInput(f"tool.path is over the limit of {MAX_NAME_CHARS} characters")
        case wire.TurnStarted(cwd=cwd) if not is_absolute(cwd) or len(cwd) > MAX_NAME_CHARS or "\0" in cwd:
            raise InvalidInput("cwd must be an absolute path")
        case wire.TodoUpdated(items=items) if len(items) > MAX_ITEMS:
            raise InvalidInput(f"items is over the limit of {MAX_ITEMS}")
        case wire.PlanApproved(plan=plan) if max(len(plan.criteria), len(plan.checks), len(plan.paths)) > MAX_ITEMS:
            raise InvalidInput(f"plan has a list that is over the limit of {MAX_ITEMS}")


def unsupervised(event: wire.Event, why: str) -> Reply:
    """The reply when there is nothing to decide on: the agent is never trapped, and the user is told."""
    notice = f"jev-server is not supervising this turn: {why}."
    match event:
        case wire.TurnStarted():
            return TurnReply(notice=notice)
        case wire.PreExecute():
            return GateReply("deny" if event.prior_decision == "deny" else "allow")
        case wire.PostExecute():
            return CallReply()
        case wire.StopReached():
            return StopReply("allow", "uncertain", "ready", (), notice=notice)
        case wire.StatusRequested():
            return empty_status(event.session_id, "", notice)
    return Empty()


def _take(this: Step, event: wire.Event) -> Reply | None:
    session = this.session
    match event:
        case wire.PreExecute():
            return before_tool(this, event)
        case wire.PostExecute():
            return after_tool(this, event)
        case wire.TurnStarted():
            return start_turn(this, event)
        case wire.StopReached():
            from jev_server.engine.stop import decide_stop  # The first prompt does not wait for a stop's rules to load.

            return decide_stop(this, event)
        case wire.StatusRequested():
            from jev_server.engine.status import read_status

            return read_status(session, this.world)
        case wire.TurnAmended():
            amend_turn(this, event)
        case wire.InstructionsLoaded():
            load_instructions(this, event)
        case wire.TodoUpdated():
            this.record(TodosSet(event.items))
        case wire.GoalUpdated():
            this.record(GoalSet(event.goal, _goal_words(session, event.goal)))
        case wire.PlanApproved():
            this.record(PlanSet(event.plan))
        case wire.RequirementResolved():
            if not session.plan or all(criterion.id != event.id for criterion in session.plan.plan.criteria):
                raise InvalidInput("id names no criterion of the approved plan")
            this.record(Resolved(event.id, event.status, clip(event.reason or "", 200).rstrip(".")))
        case wire.ReviewRecorded():
            look(this)
            paths = tuple(resolve(session.cwd, path) for path in event.paths)
            this.record(Reviewed(Review(event.kind, event.passed, paths, session.clock)))
        case wire.SteerAcknowledged():
            _acknowledge(this, event)
    return None


def _goal_words(session: Session, goal: wire.Goal) -> Words:
    """An agent can set a goal by itself, so a goal's text may bind it, and only the user's own words free it."""
    old = session.goal
    if old and (old.goal.objective, old.goal.criteria) == (goal.objective, goal.criteria):
        return Words(session.constraints, old.grants, tuple(check.command for check in old.checks), intents=old.intents)
    words = read_words("\n".join((goal.objective, *goal.criteria)), (), ())
    constraints = tuple(dict.fromkeys((*session.constraints, *words.constraints)))
    return Words(constraints, tuple(session.request.grants), words.checks, intents=words.intents)


def _acknowledge(this: Step, event: wire.SteerAcknowledged) -> None:
    """States only move forward, so a late or repeated acknowledgement does no harm."""
    steer = this.session.ledger.get(event.operation_id)
    if not steer:
        raise InvalidInput("operationId names no steer of this session")
    if steer.state == "stale" or (event.status == "stale" and steer.state != "unconfirmed"):
        return
    if event.status == "stale" or DELIVERY_ORDER.index(event.status) > DELIVERY_ORDER.index(steer.state):
        this.record(Acknowledged(event.operation_id, event.status))
