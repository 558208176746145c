"""Codex's rollout files: what the model was sent and said, with the host's own events in between."""

from collections.abc import Iterator
from types import MappingProxyType

from jev_server.hosts.native.codex import (
    CODEX,
    attended,
    goal_updated,
    is_users,
    read_execution,
    read_prompt,
    read_result,
)
from jev_server.hosts.native.translator import Call, Json, Result, members, objects, plain_text, text_at
from jev_server.hosts.transcripts.reader import Events, Heading, Reader
from jev_server.model.text import word_set

BOOKKEEPING = word_set(
    """
    world_state token_usage_record compacted compaction reasoning web_search_call ghost_snapshot tool_search_call
    tool_search_output image_generation_call state
    """
)


class CodexReader(Reader):
    host = "Codex"
    vocabulary = CODEX
    will_resume = False
    meta: Json = MappingProxyType({})

    @staticmethod
    def heading_of(data: Json) -> Heading | None:
        if data.get("type") == "session_meta":
            meta = members(data.get("payload"))
            spawn = members(members(members(meta.get("source")).get("subagent")).get("thread_spawn"))
            thread = text_at(meta, "id") or "unnamed"
            parent = text_at(spawn, "parent_thread_id") or text_at(meta, "session_id")
            return Heading(thread, parent if parent != thread else None)
        # The earliest files begin with a bare heading, and hold their items with no envelope.
        if "instructions" in data and "timestamp" in data and (early := text_at(data, "id")):
            return Heading(early)
        return None

    def read(self, data: Json, delegated: bool) -> Events:
        payload = members(data.get("payload")) or data
        kind = text_at(payload if data.get("type") == "response_item" else data, "type", "record_type")
        if kind in ("session_meta", "turn_context"):
            if not delegated:
                self.move_to(text_at(payload, "cwd"))
                if kind == "session_meta":
                    self.meta, self.attended = payload, attended(payload, {}) is not False
        elif kind == "event_msg":
            yield from self._event(payload, delegated)
        elif kind == "message":
            if not delegated:
                yield from self._message(payload)
        elif kind in ("function_call", "custom_tool_call", "local_shell_call"):
            arguments = members(payload.get("arguments") or payload.get("action")) or {"input": payload.get("input")}
            call = Call(text_at(payload, "call_id") or "", text_at(payload, "name") or "local_shell", arguments)
            yield from self.called(call, delegated)
        elif kind in ("function_call_output", "custom_tool_call_output"):
            if waiting := self.waiting(text_at(payload, "call_id")):
                yield from self.returned(waiting, read_result(waiting, payload.get("output")), delegated)
        elif kind not in BOOKKEEPING and not self.heading_of(data):
            self.unknown_lines += 1

    def _message(self, message: Json) -> Events:
        content = message.get("content")
        if message.get("role") == "assistant" and message.get("phase") != "commentary":
            self.answer = []
            self.said(plain_text(content))
        elif message.get("role") == "user":
            parts = [text_at(part, "text") or "" for part in objects(content)]
            own = [part for part in parts if read_prompt(part).source == "user"]
            text = "\n".join(own or parts)
            if text.startswith("<environment_context>"):
                self.move_to(text.partition("<cwd>")[2].partition("</cwd>")[0])
            if text.startswith("<skill>"):
                yield from self.loaded("command", text.partition("</path>")[2].removesuffix("</skill>"))
            elif text.startswith("<turn_aborted>"):
                yield from self.stop("interrupted")
            else:
                yield from self.told(text)

    def _event(self, event: Json, delegated: bool) -> Events:
        kind, item = event.get("type"), members(event.get("item"))
        # In code mode the model calls its tools from a script, and these items are all that shows them.
        if kind == "item_completed" and item.get("type") == "CommandExecution":
            call, result = read_execution(item)
            if is_users(item):
                yield from self.ran(call, result)
            elif item.get("source") != "unified_exec_interaction":
                self.translator.ended(str(item.get("process_id")), result)  # No later poll is to end it again.
                yield from self.returned(call, result, delegated)
        elif kind == "item_completed" and item.get("type") == "FileChange" and item.get("status") == "completed":
            patch = "".join(("*** Begin Patch\n", *_patch(members(item.get("changes"))), "*** End Patch\n"))
            yield from self.returned(
                Call(text_at(item, "id") or "", "apply_patch", {"input": patch}), Result(), delegated
            )
        elif delegated:
            return
        elif kind == "task_started":
            self.attended = attended(self.meta, event) is not False
        elif kind in ("task_complete", "turn_complete"):
            yield from self.stop("error" if event.get("error") else "completed")
        elif kind == "turn_aborted":
            yield from self.stop("interrupted")
        elif kind == "thread_goal_updated":
            yield from goal_updated(self.translator, members(event.get("goal")))


def _patch(changes: Json) -> Iterator[str]:
    """A `FileChange` item in the form in which the model writes one."""
    for path, value in changes.items():
        change = members(value)
        if change.get("type") == "add":
            yield f"*** Add File: {path}\n"
            yield from (f"+{line}\n" for line in (text_at(change, "content") or "").splitlines())
        elif change.get("type") == "delete":
            yield f"*** Delete File: {path}\n"
        else:
            moved = f"*** Move to: {change['move_path']}\n" if change.get("move_path") else ""
            yield f"*** Update File: {path}\n{moved}{(text_at(change, 'unified_diff') or '').rstrip()}\n"
