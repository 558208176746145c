"""Gemini CLI's hook events."""

from jev_server.hosts.native.translator import plain_text, text_at
from jev_server.hosts.payloads import common
from jev_server.hosts.payloads.common import Events, Hook


def before(hook: Hook) -> Events:
    hook.translator.notes["tools seen"] = ""
    hook.translator.notes.pop("tools hidden", None)
    return common.before(hook)


def after(hook: Hook) -> Events:
    hook.translator.notes["tools seen"] = ""
    return common.after(hook)


def stop(hook: Hook) -> Events:
    """`prompt_response` joins all that was said in the turn. The transcript shows where the last message starts."""
    said, notes = (text_at(hook.payload, "prompt_response") or "").rstrip(), hook.translator.notes
    if "tools seen" not in notes:  # Inside an editor it fires no tool hooks, and nothing else tells that case.
        notes["tools hidden"] = ""
    messages = (record for record in hook.transcript('"gemini"') if record.get("type") == "gemini")
    last = plain_text(next(messages, {}).get("content")).strip()
    earlier = int(notes.get("said", 0)) if hook.payload.get("stop_hook_active") else 0
    notes["said"] = str(len(said))
    return common.stop(hook, last if last and said.endswith(last) else said[earlier:].strip())
