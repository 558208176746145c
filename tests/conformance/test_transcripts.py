"""The server named by JEV_SERVER_COMMAND, else this one, does what each transcript says."""

import json

import pytest
import pytest_asyncio

from tests.conformance.runner import COMMAND, TRANSCRIPTS, Server, play

pytestmark = pytest.mark.asyncio(loop_scope="module")


@pytest_asyncio.fixture(scope="module", loop_scope="module")
async def idle_servers():
    """Starting a process takes longer than any transcript, so they are kept, by how they were initialized."""
    servers = {}
    yield servers
    for server in servers.values():
        await server.kill()


@pytest.mark.parametrize("name", TRANSCRIPTS)
async def test_transcript(name, idle_servers, tmp_path):
    initialize = TRANSCRIPTS[name].get("initialize", {})
    key = json.dumps(initialize, sort_keys=True)
    shared = idle_servers.pop(key, None)
    server = shared or Server(COMMAND, tmp_path, initialize)
    try:
        if not shared:
            await server.start()
        await play(server, TRANSCRIPTS[name]["steps"])
    except BaseException:
        await server.kill()  # It may be in the middle of an exchange.
        raise
    idle_servers[key] = server
