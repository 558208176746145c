"""Claude Code's transcripts: one line for each block of a message, among many lines of bookkeeping."""

from jev_server.hosts.native.claude import (
    CLAUDE,
    ENTRY_POINTS,
    GOAL,
    SHELLS,
    read_failure,
    read_result,
    users_command,
    users_result,
)
from jev_server.hosts.native.translator import Call, Json, members, objects, plain_text, text_at
from jev_server.hosts.transcripts.reader import Events, Heading, Reader
from jev_server.model.text import Pattern

BOOKKEEPING = Pattern(
    r"summary|progress|bridge-session|last-prompt|tools-used|call-started|cost-state|atis-latch|tag|pr-link"
    r"|(?:permission-)?mode|(?:custom|ai)-title|(?:api-request|file-history|agent|attribution|worktree)(?:-[\w-]+)?"
)
TURN_ENDS = ("turn_duration", "stop_hook_summary")
MOST_QUEUED = 50
SLASH_COMMAND = Pattern(r"<command-(?:name|message)>")
COMMAND_PART = Pattern(r"<command-(?:name|args)>([^<]*)")


class ClaudeReader(Reader):
    host = "Claude Code"
    vocabulary = CLAUDE
    will_resume = True
    last_typed = ""
    """The message before this one, if it was in the user's place."""
    queued: tuple[str, ...] = ()
    """What was typed while the agent worked, and has not reached it."""
    last_delivered = ""

    @staticmethod
    def heading_of(data: Json) -> Heading | None:
        if data.get("type") not in ("user", "assistant") or not isinstance(data.get("message"), dict):
            return None
        session = text_at(data, "sessionId", "session_id") or "unnamed"
        if data.get("isSidechain"):
            return Heading(f"{session}/{text_at(data, 'agentId') or 'agent'}", session)
        return Heading(session)

    def read(self, data: Json, delegated: bool) -> Events:
        kind = text_at(data, "type") or ""
        # Early versions kept a subagent's lines in the session's own file.
        delegated = delegated or (bool(data.get("isSidechain")) and not self.heading.parent)
        if not delegated:
            self.move_to(text_at(data, "cwd"))
        if kind == "assistant":
            yield from self._assistant(data, delegated)
        elif kind == "user":
            yield from self._user(data, delegated)
        elif kind == "attachment":
            attachment = members(data.get("attachment"))
            if attachment.get("type") == "queued_command" and not delegated:
                yield from self._deliver(plain_text(attachment.get("prompt")))
        elif kind == "queue-operation":
            yield from self._queue(text_at(data, "operation"), text_at(data, "content") or "")
        elif kind == "system":
            yield from () if delegated else self._system(data)
        elif not BOOKKEEPING.fullmatch(kind):
            self.unknown_lines += 1

    def _system(self, data: Json) -> Events:
        if data.get("subtype") in TURN_ENDS:
            yield from self.stop()
        elif (
            data.get("subtype") == "compact_boundary" and members(data.get("compactMetadata")).get("trigger") == "auto"
        ):
            self.go_on()

    def _queue(self, operation: str | None, text: str) -> Events:
        """Some versions keep no other trace of a message that reached the agent in the middle of a turn."""
        if operation == "enqueue":
            self.queued = (*self.queued, text)[-MOST_QUEUED:]
        elif operation == "remove" and self.queued:
            text, self.queued = self.queued[0], self.queued[1:]
            if text[:1] not in "{<" and self._working and not self.answer:
                yield from self._deliver(text)
        else:
            self.queued = self.queued[1:] if operation == "dequeue" else ()

    def _deliver(self, text: str) -> Events:
        if text != self.last_delivered:
            self.last_delivered = text
            yield from self.told(text)

    def _assistant(self, data: Json, delegated: bool) -> Events:
        message, self.last_typed = members(data.get("message")), ""
        content = message.get("content")
        if message.get("model") == "<synthetic>" or data.get("isApiErrorMessage"):
            if not delegated:
                yield from self.stop("error")
            return
        if not delegated and message.get("stop_reason") != "tool_use":
            self.said(plain_text(content))
        for block in objects(content):
            if block.get("type") == "tool_use":
                name, arguments = text_at(block, "name") or "", members(block.get("input"))
                call = Call(text_at(block, "id") or "", name, arguments, text_at(data, "cwd"))
                yield from self.called(call, delegated)

    def _user(self, data: Json, delegated: bool) -> Events:
        content = members(data.get("message")).get("content")
        results = [block for block in objects(content) if block.get("type") == "tool_result"]
        for block in results:
            if call := self.waiting(text_at(block, "tool_use_id")):
                shown = plain_text(block.get("content"))
                whole = members(data.get("toolUseResult")) if len(results) == 1 else {}
                response = whole or ({"stdout": shown} if call.name in SHELLS else shown)
                result = read_failure(shown) if block.get("is_error") else read_result(call, response)
                yield from self.returned(call, result, delegated)
        if not results and not delegated:
            text = _typed(content)
            yield from self._message(data, text)
            self.last_typed = text

    def _message(self, data: Json, text: str) -> Events:
        entry_point = text_at(data, "entrypoint") or ""
        self.attended = ENTRY_POINTS.get(entry_point, True) and not text.startswith(GOAL)
        if text.startswith("[Request interrupted by user"):
            yield from self.stop("interrupted")
        elif (command := users_command(self.last_typed)) and (result := users_result(text)):
            call = Call(text_at(data, "uuid") or "", "Bash", {"command": command}, text_at(data, "cwd"))
            yield from self.ran(call, result)
        elif data.get("isMeta") and data.get("sourceToolUseID"):
            yield from self.loaded("skill", text)
        elif data.get("isMeta") and self.last_typed.startswith("/"):
            yield from self.loaded("command", text)
        else:
            by_person = members(data.get("origin")).get("kind", "human") == "human"
            yield from self.told(
                text, by_host=bool(data.get("isMeta") or data.get("isCompactSummary") or not by_person)
            )


def _typed(content: object) -> str:
    """The message without what an editor or the host put beside it, and a slash command as it was typed."""
    parts = [text_at(block, "text") or "" for block in objects(content)]
    own = [part for part in parts if not part.startswith(("<ide_", "<system-reminder>"))]
    text = "\n".join(own).strip() or plain_text(content)
    return " ".join(part[1] for part in COMMAND_PART.finditer(text)).strip() if SLASH_COMMAND.match(text) else text
