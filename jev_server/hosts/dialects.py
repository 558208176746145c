"""The hook hosts, one row each: which events they send, and how they want to be answered."""

from collections.abc import Callable, Mapping, Sequence
from typing import Any

from attrs import frozen

from jev_server.hosts import payloads
from jev_server.hosts.native.claude import CLAUDE
from jev_server.hosts.native.codex import CODEX
from jev_server.hosts.native.gemini import GEMINI
from jev_server.hosts.native.translator import Vocabulary
from jev_server.hosts.payloads import Hook, Reader
from jev_server.model.replies import SIGNATURE, CallReply, GateReply, Reply, StopReply, TurnReply

Answer = dict[str, Any]
Writer = Callable[[Hook, Sequence[Reply]], Answer]

ASK_THE_USER = "It was not run. Do not do it another way: ask the user, and run it again only if they agree."
# Only Codex reports goals, and there a hook cannot pause one. The agent can.
PAUSE_THE_GOAL = 'Call update_goal with status "paused", tell the user why, and end your turn.'


@frozen
class Dialect:
    vocabulary: Vocabulary
    events: Mapping[str, tuple[Reader, Writer]]
    """By the host's names. `install` subscribes to these."""


def signed(text: str) -> str:
    return text if text.startswith((SIGNATURE, "jev-server")) else f"{SIGNATURE} {text}"


def _silent(hook: Hook, replies: Sequence[Reply]) -> Answer:
    return {}


def _briefing(hook: Hook, replies: Sequence[Reply]) -> Answer:
    return _context(hook, [reply.context for reply in replies if isinstance(reply, TurnReply)])


def _reminder(hook: Hook, replies: Sequence[Reply]) -> Answer:
    return _context(hook, [reply.reminder for reply in replies if isinstance(reply, CallReply)])


def _constraints(hook: Hook, replies: Sequence[Reply]) -> Answer:
    """Compaction may drop the user's words, which the supervisor still holds the agent to."""
    standing = hook.session.constraints if hook.session and hook.payload.get("source") == "compact" else ()
    quotes = dict.fromkeys(constraint.quote for constraint in standing)
    return _context(hook, [signed(f'The user said, and it still holds: "{quote}"') for quote in quotes])


def _context(hook: Hook, texts: Sequence[str | None]) -> Answer:
    text = "\n".join(dict.fromkeys(filter(None, texts)))
    return _specific(hook, additionalContext=text) if text else {}


def _ask_or_deny(hook: Hook, replies: Sequence[Reply]) -> Answer:
    """No objection is no answer: an explicit "allow" would skip the host's own permission check."""
    if not (objection := _objection(replies)):
        return {}
    return _specific(
        hook, permissionDecision=objection.decision, permissionDecisionReason=signed(objection.reason or "")
    )


def _deny_in_specific(hook: Hook, replies: Sequence[Reply]) -> Answer:
    """Codex runs a command that a hook answers with "ask"."""
    reason = _refusal(replies)
    return _specific(hook, permissionDecision="deny", permissionDecisionReason=reason) if reason else {}


def _deny_at_top(hook: Hook, replies: Sequence[Reply]) -> Answer:
    """Gemini CLI has an "ask", but without a terminal that ends the session in silence."""
    reason = _refusal(replies)
    return {"decision": "deny", "reason": reason} if reason else {}


def _refusal(replies: Sequence[Reply]) -> str | None:
    if not (objection := _objection(replies)):
        return None
    reason = signed(objection.reason or "")
    if objection.pause_goal:
        return f"{reason} {PAUSE_THE_GOAL}"
    return f"{reason} {ASK_THE_USER}" if objection.decision == "ask" else reason


def _objection(replies: Sequence[Reply]) -> GateReply | None:
    objections = [reply for reply in replies if isinstance(reply, GateReply) and reply.decision != "allow"]
    return max(objections, key=lambda reply: reply.decision == "deny", default=None)


def _steer(hook: Hook, replies: Sequence[Reply]) -> Answer:
    """With `hookSpecificOutput` beside it, Codex drops the block."""
    for reply in replies:
        if isinstance(reply, StopReply) and reply.action == "steer" and reply.steer:
            return {"decision": "block", "reason": signed(reply.steer.text)}
        if isinstance(reply, StopReply) and reply.action == "pause" and not hook.payload.get("stop_hook_active"):
            return {
                "decision": "block",
                "reason": f"{signed(reply.notice or 'The goal needs the user.')} {PAUSE_THE_GOAL}",
            }
    return {}


def _specific(hook: Hook, **members: str) -> Answer:
    return {"hookSpecificOutput": {"hookEventName": hook.payload["hook_event_name"], **members}}


DIALECTS = {
    "claude": Dialect(
        CLAUDE,
        {
            "SessionStart": (payloads.nothing, _constraints),
            "UserPromptSubmit": (payloads.prompt, _briefing),
            "PreToolUse": (payloads.before, _ask_or_deny),
            "PostToolUse": (payloads.after, _reminder),
            "PostToolUseFailure": (payloads.claude_failure, _reminder),
            "PostToolBatch": (payloads.claude_batch, _silent),
            "Stop": (payloads.stop, _steer),
        },
    ),
    "codex": Dialect(
        CODEX,
        {
            "SessionStart": (payloads.nothing, _constraints),
            "UserPromptSubmit": (payloads.prompt, _briefing),
            "PreToolUse": (payloads.codex_before, _deny_in_specific),
            "PostToolUse": (payloads.codex_after, _reminder),
            "Stop": (payloads.codex_stop, _steer),
        },
    ),
    "gemini": Dialect(
        GEMINI,
        {
            "BeforeAgent": (payloads.prompt, _briefing),
            "BeforeTool": (payloads.before, _deny_at_top),
            "AfterTool": (payloads.after, _reminder),
            "AfterAgent": (payloads.gemini_stop, _steer),
        },
    ),
}
