"""The proxy in this process, with the test as both the editor and the agent."""

import asyncio
import json
from itertools import count

from jev_server.hosts.acp.proxy import Proxy
from jev_server.hosts.adapter import Adapter
from jev_server.store.places import state_dir

OPTIONS = [
    {"optionId": "always", "name": "Always", "kind": "allow_always"},
    {"optionId": "yes", "name": "Allow", "kind": "allow_once"},
    {"optionId": "no", "name": "Reject", "kind": "reject_once"},
]
PASSED, FAILED = "3 passed in 0.02s", "FAILED tests/test_price.py::test_net\n1 failed, 2 passed in 0.02s"


def line(**members):
    return json.dumps({"jsonrpc": "2.0", **members}).encode() + b"\n"


def text(words):
    return {"type": "text", "text": words}


def content(words):
    return [{"type": "content", "content": text(words)}]


class Scene:
    def __init__(self, folder):
        self.folder, self.session_id, self.ids, self.time = folder, "s", count(1), 0
        self.editor_got, self.agent_got = [], []
        self.adapter = Adapter(state_dir())
        self.proxy = Proxy(self.editor_got.append, self.agent_got.append, self.adapter, lambda: self.time)

    async def editor(self, **members):
        await self.proxy.from_editor(line(**members))

    async def agent(self, **members):
        await self.proxy.from_agent(line(**members))

    async def open(self, name="someone", method="session/new", version=1, **params):
        await self.editor(id=0, method="initialize", params={"protocolVersion": version})
        await self.agent(id=0, result={"protocolVersion": version, "agentInfo": {"name": name}})
        await self.editor(id=0, method=method, params={"cwd": str(self.folder), **params})
        await self.agent(id=0, result={"sessionId": self.session_id})
        return self

    async def prompt(self, *blocks):
        blocks, number = [text(each) if isinstance(each, str) else each for each in blocks], next(self.ids)
        await self.editor(id=number, method="session/prompt", params={"sessionId": self.session_id, "prompt": blocks})
        return number

    async def cancel(self):
        await self.editor(method="session/cancel", params={"sessionId": self.session_id})

    async def update(self, kind, /, **members):
        update = {"sessionUpdate": kind, **members}
        await self.agent(method="session/update", params={"sessionId": self.session_id, "update": update})

    async def say(self, words):
        for part in (words[:7], words[7:]):
            await self.update("agent_message_chunk", content=text(part))

    async def call(self, start, end):
        call_id = f"call-{next(self.ids)}"
        await self.update("tool_call", toolCallId=call_id, **{"status": "in_progress", **start})
        await self.update("tool_call_update", toolCallId=call_id, **{"status": "completed", **end})

    async def run(self, command, output):
        await self.call({"kind": "execute", "rawInput": {"command": command}}, {"content": content(output)})

    async def edit(self, old="0.9", new="0.8", name="shop/price.py"):
        path, call_id = self.folder / name, f"call-{next(self.ids)}"
        diff = [{"type": "diff", "path": str(path), "oldText": old, "newText": new}]
        await self.update("tool_call", toolCallId=call_id, kind="edit", status="in_progress", content=diff)
        path.write_text(path.read_text().replace(old, new))
        await self.update("tool_call_update", toolCallId=call_id, status="completed")

    async def ask(self, command, options=OPTIONS, call_id=None):
        number = next(self.ids)
        call = {"toolCallId": call_id or f"call-{number}", "kind": "execute", "rawInput": {"command": command}}
        params = {"sessionId": self.session_id, "toolCall": call, "options": options}
        await self.agent(id=number, method="session/request_permission", params=params)
        return number

    async def choose(self, number, option, seconds=3):
        self.time += seconds
        await self.editor(id=number, result={"outcome": {"outcome": "selected", "optionId": option}})

    async def end(self, words="", reason="end_turn", settle=True):
        """The agent answers the latest prompt that it got."""
        await self.say(words)
        await self.agent(id=self.prompts()[-1]["id"], result={"stopReason": reason})
        if settle:
            await self.settle()

    async def settle(self):
        for conversation in self.proxy.conversations.values():
            await asyncio.gather(*conversation.tasks)

    def prompts(self):
        return [each for each in map(json.loads, self.agent_got) if each.get("method") == "session/prompt"]

    def steers(self):
        return [each["params"]["prompt"][0]["text"] for each in self.prompts() if isinstance(each["id"], str)]

    def answers(self, number):
        """The stop reasons that the editor got for one prompt."""
        replies = (each for each in map(json.loads, self.editor_got) if "method" not in each and each["id"] == number)
        return [each.get("result", {}).get("stopReason", "error") for each in replies]

    def outcome(self, number):
        """What the agent was told of one request for permission."""
        (reply,) = (each for each in map(json.loads, self.agent_got) if "result" in each and each["id"] == number)
        return reply["result"]["outcome"].get("optionId", "cancelled")

    def dialogs(self):
        return [each["params"] for each in map(json.loads, self.editor_got) if "permission" in each.get("method", "")]

    def notices(self):
        updates = (each.get("params", {}).get("update", {}) for each in map(json.loads, self.editor_got))
        said = (each["content"]["text"] for each in updates if each.get("sessionUpdate") == "agent_message_chunk")
        return [each.strip() for each in said if "jev-server" in each]

    def session(self):
        return self.adapter.supervisor.session(f"acp-{self.session_id}")
