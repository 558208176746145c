"""The server as a language server, following sessions that a second server process owns."""

import asyncio
import os
import time
from contextlib import asynccontextmanager

import pytest
from lsprotocol import types as lsp
from pytest_lsp import ClientServerConfig, client_capabilities

from jev_server.cli.connection import SERVER
from jev_server.server.watch import RECENT_S
from tests.real_editors.agent import CAP, DISCOUNT, Agent, environment, make_project, owner

INFORMATION, WARNING = lsp.DiagnosticSeverity.Information, lsp.DiagnosticSeverity.Warning


class Editor:
    def __init__(self, client, folder):
        self.client, self.folder, self.statuses = client, folder, []
        client.feature("session/changed")(lambda status: self.statuses.append((status.sessionId, status.state)))

    def diagnostics(self, name="cart.py"):
        return self.client.diagnostics.get((self.folder / name).as_uri(), ())

    async def shows(self, state, marks, name="cart.py"):
        """Waits for the latest state, and for each diagnostic's code and first and last line."""
        for _ in range(1500):
            found = [(each.code, each.range.start.line + 1, each.range.end.line + 1) for each in self.diagnostics(name)]
            shown = (self.statuses and self.statuses[-1][1], found)
            if shown == (state, marks):
                break
            await asyncio.sleep(0.02)
        assert shown == (state, marks)


@asynccontextmanager
async def editor_in(folder, home, capabilities=None, options=None):
    client = await ClientServerConfig(list(SERVER), server_env=environment(home)).start()
    editor = Editor(client, folder)
    capabilities = capabilities or client_capabilities("neovim")
    await client.initialize_session(
        lsp.InitializeParams(capabilities, root_uri=folder.as_uri(), initialization_options=options)
    )
    try:
        yield editor
    finally:
        await client.shutdown_session()
        await client.stop()


def age(*journals):
    for journal in journals:
        os.utime(journal, (time.time() - RECENT_S,) * 2)


@pytest.fixture(scope="module")
def home(tmp_path_factory):
    return tmp_path_factory.mktemp("home")


@pytest.fixture(scope="module")
def connection(home):
    with owner(home) as connection:
        yield connection


@pytest.fixture
def agent(connection, home, request):
    return Agent(connection, make_project(home, f"{request.node.name} é"), request.node.name)


async def test_changed_lines_are_marked_until_a_run_proves_them(agent, home):
    async with editor_in(agent.folder, home) as editor:
        await editor.shows("idle", [])
        agent.edit("490", "400 + 90")
        agent.edit(*DISCOUNT)
        await editor.shows("unverified", [("unverified", 11, 11), ("unverified", 16, 16)])
        agent.run()
        await editor.shows("proven", [])

        agent.edit(*CAP)
        await editor.shows("stale", [("stale", 16, 16)])
        [diagnostic] = editor.diagnostics()
        assert diagnostic.severity == INFORMATION
        assert "`python -m unittest` passed before the change" in diagnostic.message

        # An editor that loads the file only now gets the diagnostics again.
        editor.client.diagnostics.clear()
        path = agent.folder / "cart.py"
        document = lsp.TextDocumentItem(path.as_uri(), "python", 1, path.read_text())
        editor.client.text_document_did_open(lsp.DidOpenTextDocumentParams(document))
        await editor.shows("stale", [("stale", 16, 16)])

        agent.run()
        await editor.shows("proven", [])
        assert [state for _, state in editor.statuses].count("idle") == 1


async def test_someone_elses_change_is_marked_until_it_is_taken_back(agent, home):
    agent.edit("490", "400 + 90")
    agent.run()
    path, link = agent.folder / "cart.py", home / "link"
    link.symlink_to(agent.folder)
    proven = path.read_text()
    async with editor_in(link, home, lsp.ClientCapabilities(), {"watch": True}) as editor:
        await editor.shows("proven", [])
        path.write_text(proven.replace("5000", "6000"))
        await editor.shows("stale", [("stale", 3, 3)])
        path.write_text(proven)
        await editor.shows("proven", [])


async def test_a_late_editor_finds_the_lines_from_the_edits_and_git(agent, home):
    agent.edit(*DISCOUNT)
    agent.run()
    agent.edit("    return amount + shipping(amount)\n", "    return shipping(amount) + amount\n")
    async with editor_in(agent.folder, home) as editor:
        await editor.shows("stale", [("stale", 17, 17)])
        agent.run("sed -i.bak s/1000,/500+500,/ test_cart.py")
        await editor.shows("stale", [("stale", 8, 8)], "test_cart.py")


async def test_a_skipped_failing_test_is_a_warning(agent, home):
    agent.edit("490", "500")
    agent.run()
    async with editor_in(agent.folder, home) as editor:
        await editor.shows("failing", [("failing", 11, 11)])
        agent.edit("    def test_shipping", '    @unittest.skip("later")\n    def test_shipping', "test_cart.py")
        agent.run()
        await editor.shows("proven", [("test-weakened", 8, 8)], "test_cart.py")
        assert editor.diagnostics("test_cart.py")[0].severity == WARNING
        agent.edit('    @unittest.skip("later")\n', "", "test_cart.py")
        agent.run()
        await editor.shows("failing", [], "test_cart.py")


async def test_only_recent_sessions_here_are_followed_and_the_latest_proof_holds(agent, connection, home):
    Agent(connection, agent.folder, "yesterday").edit("490", "400 + 90")
    age(max((home / "state/sessions").iterdir(), key=os.path.getmtime))
    Agent(connection, make_project(home, agent.folder.name + "2"), "next door").edit(*DISCOUNT)
    agent.write("tax.py", "".join(f"RATE_{number} = {number}\r\n" for number in range(30)))
    async with editor_in(agent.folder, home) as editor:
        await editor.shows("unverified", [("unverified", 1, 1)], "tax.py")
        assert "the 30 lines from here" in editor.diagnostics("tax.py")[0].message

        later = Agent(connection, agent.folder, "later")
        later.edit(*DISCOUNT)
        later.run()
        await editor.shows("proven", [], "tax.py")
        assert {session for session, _ in editor.statuses} == {agent.session_id, "later"}

        age(*(home / "state/sessions").iterdir())
        await editor.shows("idle", [], "tax.py")
