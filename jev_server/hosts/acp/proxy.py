"""Picks out the few messages that supervision needs. Every other line goes on as it came, byte for byte."""

import logging
import time
from collections.abc import Awaitable, Callable
from functools import partial

from jev_server.hosts.acp.agents import Agent, agent_named
from jev_server.hosts.acp.calls import started_by
from jev_server.hosts.acp.conversation import Conversation
from jev_server.hosts.acp.messages import Message, Peers
from jev_server.hosts.acp.permissions import MOST_CALLS
from jev_server.hosts.acp.relay import Send
from jev_server.hosts.adapter import Adapter
from jev_server.hosts.native.translator import Json, members, text_at

log = logging.getLogger(__name__)

Taker = Callable[[Message], Awaitable[None] | None]
"""Takes a reply, and sends on what is to be sent."""

PROTOCOL_VERSION = 1
OPENING = ("session/new", "session/load", "session/resume", "session/fork")
TERMINAL = ("terminal/create", "terminal/output", "terminal/wait_for_exit")


class Proxy:
    def __init__(
        self, to_editor: Send, to_agent: Send, adapter: Adapter, now: Callable[[], float] = time.monotonic
    ) -> None:
        self.adapter, self.now = adapter, now
        self.to_editor, self.to_agent = to_editor, to_agent
        # The replies that matter, by id. Each side numbers its own requests.
        self.agents_replies: dict[str, Taker] = {}
        self.editors_replies: dict[str, Taker] = {}
        self.peers = Peers(to_editor, to_agent, partial(_expect, self.agents_replies))
        self.agent, self.version = Agent(), PROTOCOL_VERSION
        self.conversations: dict[str, Conversation] = {}
        self.closed = False

    async def from_editor(self, line: bytes) -> None:
        await self._take(line, self.editors_replies, self._editor_says, self.to_agent)

    async def from_agent(self, line: bytes) -> None:
        await self._take(line, self.agents_replies, self._agent_says, self.to_editor)

    def close(self) -> None:
        self.closed = True
        for conversation in self.conversations.values():
            conversation.release()

    async def _take(
        self,
        line: bytes,
        replies: dict[str, Taker],
        says: Callable[[Message, Json, Conversation | None], Awaitable[bool]],
        onward: Send,
    ) -> None:
        message = Message(line, members(line.decode(errors="replace").lstrip()))
        params = members(message.members.get("params"))
        conversation = self.conversations.get(text_at(params, "sessionId") or "")
        sent = False
        try:
            if "method" in message.members:
                sent = await says(message, params, conversation)
            elif take := replies.pop(_key(message.members.get("id")), None):
                if waiting := take(message):
                    await waiting
                sent = True
        except Exception as error:
            _failed(conversation, error)
        if not sent:
            onward(line)

    async def _editor_says(self, message: Message, params: Json, conversation: Conversation | None) -> bool:
        """True if the line has been dealt with."""
        method, request_id = message.members["method"], message.members.get("id")
        if method == "initialize":
            _expect(self.agents_replies, request_id, self._initialized)
        elif method in OPENING:
            _expect(self.agents_replies, request_id, partial(self._opened, method, params))
            if conversation and method != "session/fork" and not conversation.turn.prompts:
                conversation.supervision.active = False  # What the agent now replays is history.
        elif method == "$/cancel_request":
            for each in self.conversations.values():
                each.cancel_request(params.get("requestId"))
        elif conversation and method == "session/prompt" and _key(request_id):
            await conversation.prompt(message)
            return True
        elif conversation and method in ("session/cancel", "session/close", "session/delete"):
            conversation.cancel()
            if method != "session/cancel":
                del self.conversations[conversation.id]
        return False

    async def _agent_says(self, message: Message, params: Json, conversation: Conversation | None) -> bool:
        method, request_id = message.members["method"], message.members.get("id")
        if not conversation or self.closed:
            return False
        if method == "session/update":
            self.to_editor(message.line)  # The person need not wait for the record.
            try:
                await conversation.update(members(params.get("update")))
            except Exception as error:
                _failed(conversation, error)
            return True
        if method == "session/request_permission" and _key(request_id) and conversation.supervision.active:
            turn = conversation.turn
            if take := await conversation.calls.request(message, lambda: turn.cancelled):
                _expect(self.editors_replies, request_id, take)
            return True
        if method == "fs/write_text_file" and not conversation.calls.is_reported("edit", "other"):
            _expect(self.editors_replies, request_id, await conversation.calls.write(params))
        elif method in TERMINAL:
            _expect(self.editors_replies, request_id, partial(self._terminal, conversation, method, params))
        return False

    def _initialized(self, reply: Message) -> None:
        result = members(reply.members.get("result"))
        self.agent = agent_named(text_at(members(result.get("agentInfo")), "name") or "")
        self.version = result.get("protocolVersion", PROTOCOL_VERSION)
        self.to_editor(reply.line)

    def _opened(self, method: str, params: Json, reply: Message) -> None:
        named = text_at(params, "sessionId")
        session_id = text_at(members(reply.members.get("result")), "sessionId") or named
        if session_id and "result" in reply.members and session_id not in self.conversations:
            cwd = text_at(params, "cwd") or ""
            conversation = Conversation(self.peers, self.adapter, self.agent, session_id, cwd, self.now)
            conversation.supervision.parent = named if method == "session/fork" else None
            if self.version == PROTOCOL_VERSION:
                self.conversations[session_id] = conversation
            else:
                self.to_editor(reply.line)
                conversation.tell(f"This session is not supervised: only version {PROTOCOL_VERSION} of ACP is known.")
                return
        self.to_editor(reply.line)

    def _terminal(self, conversation: Conversation, method: str, params: Json, reply: Message) -> None:
        terminals, result = conversation.calls.terminals, members(reply.members.get("result"))
        if method == "terminal/create":
            started = terminals[text_at(result, "terminalId") or "unnamed"] = started_by(params)
            started.reported = conversation.calls.is_reported("execute")
            if len(terminals) > MOST_CALLS:
                del terminals[next(iter(terminals))]
        elif terminal := terminals.get(text_at(params, "terminalId") or ""):
            terminal.take(result)
        self.to_agent(reply.line)


def _key(request_id: object) -> str:
    """Empty for what is no id. The number 1 and the text "1" are two ids."""
    return repr(request_id) if type(request_id) in (int, str) else ""


def _expect(replies: dict[str, Taker], request_id: object, take: Taker) -> None:
    if key := _key(request_id):
        replies[key] = take


def _failed(conversation: Conversation | None, error: Exception) -> None:
    log.error("The proxy could not follow a message", exc_info=error)
    if conversation:
        conversation.supervision.fail(f"an internal error, {type(error).__name__}")
