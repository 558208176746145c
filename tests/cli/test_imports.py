"""A command's start is mostly imports, so each loads only what it uses."""

import subprocess
import sys

import pytest

from jev_server.model.settings import Settings
from jev_server.model.wire import TurnStarted
from jev_server.store.places import state_dir
from jev_server.supervisor import Client, Supervisor
from tests.transcripts import Codex

RUN = "import sys; from jev_server.cli.main import main; main(); print(*sys.modules, file=sys.stderr)"
RULES, WORDS, SHELL = "jev_server.rules", "jev_server.prose", "jev_server.shell"
UNUSED = {
    "off": {"rich", "cattrs", "jev_server.model.session", SHELL},
    "show": {"asyncio", RULES, WORDS, SHELL},
    "contract": {"asyncio", "cattrs", RULES},
    "rules": {"asyncio", "cattrs", "rich"},
    "audit --json": {"asyncio", "multiprocessing", "rich"},
}


@pytest.mark.parametrize("command", UNUSED)
async def test_a_command_leaves_unloaded_what_it_does_not_use(command, tmp_path, monkeypatch):
    await Supervisor(state_dir()).handle(
        TurnStarted("s", "/shop", "Never push.", workspace="events"), Client(Settings())
    )
    Codex().ask("Fix the total.").edit("cart.py", "1", "2").say("Done.").save(tmp_path / "sessions/s.jsonl")
    monkeypatch.setenv("CODEX_HOME", str(tmp_path))
    monkeypatch.delenv("CLAUDE_CONFIG_DIR", raising=False)
    done = subprocess.run([sys.executable, "-c", RUN, *command.split()], capture_output=True, text=True, check=True)
    loaded = set(done.stderr.split())
    assert done.stdout and "jev_server.cli.main" in loaded
    assert not loaded & UNUSED[command]
