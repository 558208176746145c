"""Plays the transcripts of `protocol/conformance/` through pytest-lsp. It imports nothing from the server."""

import asyncio
import json
import os
import shlex
import sys
import uuid
from functools import cache
from pathlib import Path

from jsonschema import Draft202012Validator
from lsprotocol import types
from lsprotocol.converters import get_converter
from pygls.exceptions import JsonRpcException
from pytest_lsp import ClientServerConfig, LanguageClient
from pytest_lsp.protocol import LanguageClientProtocol

PROTOCOL = Path(__file__).parents[2] / "protocol"
SCHEMA = json.loads((PROTOCOL / "schema.json").read_bytes())
METHODS = json.loads((PROTOCOL / "methods.json").read_bytes())["methods"]
TRANSCRIPTS = {path.stem: json.loads(path.read_bytes()) for path in sorted(PROTOCOL.glob("conformance/*.json"))}
COMMAND = shlex.split(os.environ.get("JEV_SERVER_COMMAND", "")) or [str(Path(sys.executable).with_name("jev-server"))]
PATIENCE_SECONDS = 30

converter = cache(get_converter)


class PlainProtocol(LanguageClientProtocol):
    """Leaves messages as JSON, so that what is checked is what was sent."""

    def get_message_type(self, method):
        return None

    def get_result_type(self, method):
        return None


class Server:
    """One process, started as a transcript's `initialize` says. Transcripts that say the same can share it."""

    def __init__(self, command, folder, initialize):
        places = {"JEV_STATE_DIR": str(folder / "state"), "XDG_CONFIG_HOME": str(folder / "config")}
        self.config = ClientServerConfig(command, self._new_client, os.environ | places)
        self.initialize = {"processId": None, "rootUri": None, "capabilities": {}} | initialize

    async def start(self):
        self.requests, self.notifications = asyncio.Queue(), asyncio.Queue()
        self.client = await self.config.start()
        validate(self.initialize.get("initializationOptions", {}), "Options")
        async with asyncio.timeout(PATIENCE_SECONDS):
            result = await self.client.protocol.send_request_async("initialize", self.initialize)
        assert_matches(result, {"capabilities": {"experimental": {"jev": {"protocolVersion": 1}}}}, "initialize")
        self.client.protocol.notify("initialized", {})

    async def kill(self):
        if self.client._server.returncode is None:
            self.client._server.kill()
        await self.client.stop()

    def _new_client(self):
        client = LanguageClient(protocol_cls=PlainProtocol, converter_factory=converter)
        client.capabilities = converter().structure(self.initialize["capabilities"], types.ClientCapabilities)
        for method in ("judge/assess", "window/showMessageRequest"):
            client.feature(method)(self._hold(method))
        client.feature("session/changed")(lambda params: self.notifications.put_nowait(("session/changed", params)))
        return client

    def _hold(self, method):
        async def wait_for_the_transcript(params):
            answer = asyncio.get_running_loop().create_future()
            self.requests.put_nowait((method, params, answer))
            return await answer

        return wait_for_the_transcript


async def play(server, steps, variables=None):
    variables = variables or {"$session": str(uuid.uuid4())}
    for number, step in enumerate(steps, 1):
        step = substitute(step, variables)
        try:
            async with asyncio.timeout(PATIENCE_SECONDS):
                if "restart" in step:
                    await server.kill()
                    await server.start()
                elif "receive" in step:
                    await receive(server, step)
                else:
                    await send(server, step, variables)
        except Exception as error:
            error.add_note(f"at step {number}: {json.dumps(step, ensure_ascii=False)}")
            raise


async def send(server, step, variables):
    method = step["send"]
    if "error" not in step:
        validate(step["params"], METHODS[method]["params"])
    reply = asyncio.create_task(request(server, method, step["params"]))
    for expected in step.get("serverRequests", []):
        asked = await next_request(server, reply)
        assert asked, f"no {expected['method']} came before {reply.result()}"
        await answer(server, expected, *asked, variables)
    unexpected = await next_request(server, reply)
    assert not unexpected, f"the server was not expected to ask {unexpected[:2]}"
    expected = {"error": step["error"]} if "error" in step else {"result": step.get("expect", {})}
    assert_matches(reply.result(), expected, method)
    if "error" not in step:
        validate(reply.result()["result"], METHODS[method]["result"])
    for name, path in step.get("capture", {}).items():
        value = reply.result()["result"]
        for key in path:
            value = value[key]
        variables[name] = value


async def request(server, method, params):
    try:
        return {"result": await server.client.protocol.send_request_async(method, params)}
    except JsonRpcException as error:
        return {"error": {"code": error.code, "message": error.message}}


async def next_request(server, reply):
    """The server's next request, or None if the reply comes first."""
    asked = asyncio.create_task(server.requests.get())
    await asyncio.wait([asked, reply], return_when=asyncio.FIRST_COMPLETED)
    return None if asked.cancel() else asked.result()


async def answer(server, expected, method, params, future, variables):
    assert method == expected["method"]
    if method in METHODS:
        validate(params, METHODS[method]["params"])
    assert_matches(params, expected.get("expect", {}), method)
    await play(server, expected.get("meanwhile", []), variables)
    if "error" in expected:
        future.set_exception(JsonRpcException(**expected["error"]))
    else:
        future.set_result(expected["answer"])


async def receive(server, step):
    while True:
        method, params = await server.notifications.get()
        validate(params, METHODS[method]["params"])
        if method == step["receive"] and matches(params, step["expect"]):
            return


def substitute(value, variables):
    if isinstance(value, dict):
        return {key: substitute(member, variables) for key, member in value.items()}
    if isinstance(value, list):
        return [substitute(item, variables) for item in value]
    return variables.get(value, value)


def matches(actual, expected):
    match actual, expected:
        case str(), {"$contains": str(part)}:
            return part in actual
        case list(), {"$contains": wanted}:
            return any(matches(item, wanted) for item in actual)
        case _, {"$not": unwanted}:
            return not matches(actual, unwanted)
        case dict(), dict():
            return all(matches(actual.get(key), member) for key, member in expected.items())
        case list(), list():
            return len(actual) == len(expected) and all(map(matches, actual, expected))
    return type(actual) is type(expected) and actual == expected


def assert_matches(actual, expected, method):
    assert matches(actual, expected), f"{method}: expected {json.dumps(expected)}, got {json.dumps(actual)}"


def validate(value, name):
    Draft202012Validator({**SCHEMA, "$ref": f"#/$defs/{name}"}).validate(value)
