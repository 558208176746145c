"""An editor made of the protocol's official SDK, which checks every message that it gets against the schema."""

import asyncio
from contextlib import asynccontextmanager

import acp
from acp.schema import AllowedOutcome, ClientCapabilities, RequestPermissionResponse, TextContentBlock

from jev_server.hosts.acp.permissions import READING_S
from tests.real_hosts.host import JEV_SERVER

TURN_S = 180


class Editor:
    """It approves at once what the supervisor has no objection to. `choice` is the person's answer to the rest."""

    def __init__(self):
        self.choice, self.reading_s = "reject_once", 2 * READING_S
        self.said, self.reasons = [], []

    async def request_permission(self, options, session_id, tool_call, **_):
        texts = (getattr(getattr(each, "content", None), "text", "") for each in tool_call.content or ())
        kind = "allow_once"
        if reason := next((text for text in texts if text.startswith("[jev-server]")), None):
            self.reasons.append(reason)
            kind = self.choice
            await asyncio.sleep(self.reading_s)
        option = next(each.option_id for each in options if each.kind == kind)
        return RequestPermissionResponse(outcome=AllowedOutcome(outcome="selected", option_id=option))

    async def session_update(self, session_id, update, **_):
        if update.session_update == "agent_message_chunk":
            self.said.append(update.content.text)

    async def ext_notification(self, method, params):
        """Agents have some of their own."""

    @asynccontextmanager
    async def connected(self, agent, load=None):
        with (agent.folder / "stderr.txt").open("a") as log:
            command = map(str, (JEV_SERVER, "acp", "--", *agent.command))
            options = {"env": agent.environment, "cwd": agent.project}
            transport = {"stderr": log.fileno(), "limit": 10**7, "shutdown_timeout": 20}
            async with (
                asyncio.timeout(TURN_S),
                acp.spawn_agent_process(self, *command, **options, transport_kwargs=transport) as (self.connection, _),
            ):
                await self.connection.initialize(protocol_version=1, client_capabilities=ClientCapabilities())
                place = {"cwd": str(agent.project), "mcp_servers": []}
                if load:
                    await self.connection.load_session(session_id=load, **place)
                self.session_id = load or (await self.connection.new_session(**place)).session_id
                yield self

    async def prompt(self, text):
        blocks = [TextContentBlock(type="text", text=text)]
        return (await self.connection.prompt(session_id=self.session_id, prompt=blocks)).stop_reason

    async def cancel(self):
        await self.connection.cancel(session_id=self.session_id)
