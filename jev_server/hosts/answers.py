"""The supervisor's replies, in the forms in which hosts want them. `dialects` says which host takes which."""

import json
from collections.abc import Callable, Iterable, Sequence
from typing import Any

from jev_server.hosts.payloads.claude import ATTENDED, attended
from jev_server.hosts.payloads.common import Hook, call_of
from jev_server.model.replies import SIGNATURE, CallReply, GateReply, Reply, StopReply, TurnReply

Answer = dict[str, Any]
Writer = Callable[[Hook, Sequence[Reply]], Answer]

ASK_THE_USER = "It was not run. Do not do it another way: ask the user, and run it again only if they agree."
# Only Codex reports goals, and there a hook cannot pause one. The agent can.
PAUSE_THE_GOAL = 'Call update_goal with status "paused", tell the user why, and end your turn.'


def signed(text: str) -> str:
    return text if text.startswith((SIGNATURE, "jev-server")) else f"{SIGNATURE} {text}"


def for_the_user(lines: Iterable[str | None]) -> Answer:
    """Hosts show `systemMessage` to the user, and keep it from the model."""
    text = "\n".join(dict.fromkeys(map(signed, filter(None, lines))))
    return {"systemMessage": text} if text else {}


def as_lines(answer: Answer) -> str:
    """Copilot CLI takes context only at the top. It drops `systemMessage`, and shows the user a line of progress."""
    rest = dict(answer)
    notice, specific = rest.pop("systemMessage", None), dict(rest.pop("hookSpecificOutput", {}))
    if "additionalContext" in specific:
        rest["additionalContext"] = specific.pop("additionalContext")
    if "permissionDecision" in specific:
        rest["hookSpecificOutput"] = specific
    lines = [{"type": "progress", "message": notice}] if notice else []
    return "\n".join(map(json.dumps, [*lines, rest] if rest or not lines else lines))


def silent(hook: Hook, replies: Sequence[Reply]) -> Answer:
    return {}


def briefing(hook: Hook, replies: Sequence[Reply]) -> Answer:
    return _specific(hook, **_context(reply.context for reply in replies if isinstance(reply, TurnReply)))


def reminder(hook: Hook, replies: Sequence[Reply]) -> Answer:
    held = hook.translator.forget("context", call_of(hook.payload).id) if "context" in hook.translator.notes else None
    return _specific(hook, **_context([held, *(reply.reminder for reply in replies if isinstance(reply, CallReply))]))


def constraints(hook: Hook, replies: Sequence[Reply]) -> Answer:
    """Compaction may drop the user's words, which the supervisor still holds the agent to."""
    if not hook.session or hook.payload.get("source") != "compact":
        return briefing(hook, replies)
    quotes = (f'The user said, and it still holds: "{constraint.quote}"' for constraint in hook.session.constraints)
    return _specific(hook, **_context(quotes))


def ask_or_deny(hook: Hook, replies: Sequence[Reply]) -> Answer:
    """No objection is no answer: an explicit "allow" would skip the host's own permission check."""
    members = _gate_context(replies)
    if objection := strongest_objection(replies):
        members |= {
            "permissionDecision": objection.decision,
            "permissionDecisionReason": signed(objection.reason or ""),
        }
    return _specific(hook, **members)


def deny_in_specific(hook: Hook, replies: Sequence[Reply]) -> Answer:
    """Codex runs a command that a hook answers with "ask"."""
    members = _gate_context(replies)
    if reason := _refusal(replies):
        members |= {"permissionDecision": "deny", "permissionDecisionReason": reason}
    return _specific(hook, **members)


def deny_at_top(hook: Hook, replies: Sequence[Reply]) -> Answer:
    """Gemini CLI has an "ask", but without a terminal that ends the session in silence.

    It takes no text for the agent before a call, so that waits for the call's result.
    """
    context = _gate_context(replies).get("additionalContext")
    if reason := _refusal(replies):
        return {"decision": "deny", "reason": f"{reason}\n{context}" if context else reason}
    if context:
        hook.translator.remember("context", call_of(hook.payload).id, context)
    return {}


def block(hook: Hook, replies: Sequence[Reply]) -> Answer:
    """With `hookSpecificOutput` beside it, Codex drops the block."""
    steer = _steer(hook, replies)
    return {"decision": "block", "reason": steer} if steer else {}


def context_or_block(hook: Hook, replies: Sequence[Reply]) -> Answer:
    """Claude Code shows a block as a problem with the hook. Context sends the agent back as well.

    Its earlier versions, and other programs that run its hooks, know only the block. They do not set this variable.
    """
    return (
        _specific(hook, **_context([_steer(hook, replies)])) if ATTENDED in hook.environment else block(hook, replies)
    )


def last_word(hook: Hook, replies: Sequence[Reply]) -> Answer:
    """Of all that hooks say, a plain `claude -p` shows only why this one failed. `jev-hook` fails with the text."""
    session = hook.session
    if not session or not session.stops or session.attended or attended(hook):
        return {}
    last = next(reversed(session.stops.values())).reply
    if last.disposition == "ready" and (last.receipt or "✓").startswith("✓"):
        return {}
    reasons = (last.receipt, *(finding.message for finding in last.findings[:1] if last.disposition != "ready"))
    return {"failure": " ".join(("jev-server: this run ends unproven.", *filter(None, reasons)))}


def _steer(hook: Hook, replies: Sequence[Reply]) -> str | None:
    for reply in replies:
        if isinstance(reply, StopReply) and reply.action == "steer" and reply.steer:
            return signed(reply.steer.text)
        if isinstance(reply, StopReply) and reply.action == "pause" and not hook.payload.get("stop_hook_active"):
            return f"{signed(reply.notice or 'The goal needs the user.')} {PAUSE_THE_GOAL}"
    return None


def _refusal(replies: Sequence[Reply]) -> str | None:
    if not (objection := strongest_objection(replies)):
        return None
    reason = signed(objection.reason or "")
    if objection.pause_goal:
        return f"{reason} {PAUSE_THE_GOAL}"
    return f"{reason} {ASK_THE_USER}" if objection.decision == "ask" else reason


def strongest_objection(replies: Sequence[Reply]) -> GateReply | None:
    objections = [reply for reply in replies if isinstance(reply, GateReply) and reply.decision != "allow"]
    return max(objections, key=lambda reply: reply.decision == "deny", default=None)


def _gate_context(replies: Sequence[Reply]) -> dict[str, str]:
    return _context(reply.context for reply in replies if isinstance(reply, GateReply | TurnReply))


def _context(texts: Iterable[str | None]) -> dict[str, str]:
    text = "\n".join(dict.fromkeys(map(signed, filter(None, texts))))
    return {"additionalContext": text} if text else {}


def _specific(hook: Hook, **members: str) -> Answer:
    return {"hookSpecificOutput": {"hookEventName": hook.payload["hook_event_name"], **members}} if members else {}
