"""The protocol's methods, one row each."""

from typing import Literal, NamedTuple

from jev_server.model import judging, replies, wire


class Method(NamedTuple):
    params: type
    result: type | None
    """None for a notification."""
    sender: Literal["client", "server"] = "client"


METHODS = {
    "turn/started": Method(wire.TurnStarted, replies.TurnReply),
    "turn/amended": Method(wire.TurnAmended, replies.Empty),
    "instructions/loaded": Method(wire.InstructionsLoaded, replies.Empty),
    "tool/preExecute": Method(wire.PreExecute, replies.GateReply),
    "tool/postExecute": Method(wire.PostExecute, replies.CallReply),
    "todo/updated": Method(wire.TodoUpdated, replies.Empty),
    "goal/updated": Method(wire.GoalUpdated, replies.Empty),
    "plan/approved": Method(wire.PlanApproved, replies.Empty),
    "requirement/resolved": Method(wire.RequirementResolved, replies.Empty),
    "review/recorded": Method(wire.ReviewRecorded, replies.Empty),
    "stop/reached": Method(wire.StopReached, replies.StopReply),
    "steer/acknowledged": Method(wire.SteerAcknowledged, replies.Empty),
    "session/status": Method(wire.StatusRequested, replies.Status),
    "session/closed": Method(wire.SessionClosed, replies.Empty),
    "judge/assess": Method(judging.Question, judging.Answer, "server"),
    "session/changed": Method(replies.Status, None, "server"),
}

METHOD_NAMES = {method.params: name for name, method in METHODS.items()}
