"""The messages that the proxy writes itself."""

import json
from collections.abc import Callable
from typing import Any

from attrs import frozen

from jev_server.hosts.acp.relay import Send
from jev_server.hosts.native.translator import Json


@frozen
class Message:
    """One line from either side."""

    line: bytes
    members: Json

    def changed(self, **members: Any) -> bytes:
        return encode({**self.members, **members})


@frozen
class Peers:
    to_editor: Send
    to_agent: Send
    expect: Callable[[Any, Callable[[Message], None]], None]
    """Has the agent's reply with this id handed over, and not sent on."""


def encode(members: Json) -> bytes:
    return json.dumps({"jsonrpc": "2.0", **members}, separators=(",", ":")).encode() + b"\n"


def text_block(text: str) -> Json:
    return {"type": "text", "text": text}


def notice(session_id: str, text: str) -> bytes:
    """The protocol has no message for the person alone. This one is shown as the agent's, and never reaches it."""
    update = {"sessionUpdate": "agent_message_chunk", "content": text_block(f"\n\n{text}\n\n")}
    return encode({"method": "session/update", "params": {"sessionId": session_id, "update": update}})
