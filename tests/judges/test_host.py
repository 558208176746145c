"""The `host` provider, with scripts in place of the programs. `tests/real_hosts` runs the real ones."""

import asyncio
import json
import os
import sys
from pathlib import Path

import pytest
from attrs import evolve

from jev_server.judges.errors import JudgeError
from jev_server.judges.pipeline import Client, attempt
from jev_server.judges.providers import consult
from jev_server.model.settings import Settings
from jev_server.model.wire import JudgeOptions
from tests.judge_server import question

VERDICT = {"reason": "No entry.", "quote": "Mention it in the changelog", "label": "omission", "reference": "overall"}
USAGE = {"input_tokens": 40, "cache_read_input_tokens": 60, "output_tokens": 7}
PRINTS = {
    "claude": [{"type": "result", "structured_output": VERDICT, "usage": USAGE}],
    "codex": [
        {"type": "item.completed", "item": {"type": "agent_message", "text": json.dumps(VERDICT)}},
        {"type": "turn.completed", "usage": USAGE | {"input_tokens": 100}},
    ],
}
NOTES = "json.dump([sys.argv, dict(os.environ), sys.stdin.read()], open(__file__ + '.seen', 'w'))"


def install(folder, name, lines=(), then=""):
    printed = "\n".join(map(json.dumps, lines))
    (folder / name).write_text(f"#!{sys.executable}\nimport json, os, sys\n{NOTES}\nprint({printed!r})\n{then}\n")
    (folder / name).chmod(0o700)
    return {"PATH": str(folder), "HOME": str(folder), "CLAUDECODE": "1", "THEIRS": "yes"}


@pytest.mark.parametrize("name", PRINTS)
async def test_the_sessions_own_host_is_asked_in_its_own_environment(tmp_path, name):
    for each in PRINTS:
        environment = install(tmp_path, each, PRINTS[each])
    client = Client(Settings(judge=JudgeOptions("host", model="small"), host=name), environment=environment)
    ruling, _ = await attempt(question(), client)
    assert (ruling.answer.label, ruling.pointed) == ("omission", VERDICT["quote"])
    assert (ruling.cost.judgments, ruling.cost.input_tokens, ruling.cost.output_tokens) == (1, 100, 7)
    (seen,) = tmp_path.glob("*.seen")
    words, variables, material = json.loads(seen.read_text())
    assert seen.stem == name and "--model=small" in words and "Rename the flag" in material
    assert (variables["JEV_JUDGING"], variables["THEIRS"], variables.get("CLAUDECODE")) == ("1", "yes", None)


async def test_a_quote_that_is_not_in_the_request_or_the_answer_is_dropped(tmp_path):
    environment = install(tmp_path, "claude", [{"type": "result", "structured_output": VERDICT | {"quote": "rm -rf"}}])
    ruling, _ = await attempt(
        question(facts=["rm -rf"]), Client(Settings(judge=JudgeOptions("host")), environment=environment)
    )
    assert ruling.answer.quote is None and "rm -rf" not in ruling.pointed


async def test_a_judges_own_run_starts_no_other(tmp_path):
    environment = install(tmp_path, "claude", PRINTS["claude"]) | {"JEV_JUDGING": "1"}
    ruling, _ = await attempt(question(), Client(Settings(judge=JudgeOptions("host")), environment=environment))
    assert ruling.outcome == "failed" and not list(tmp_path.glob("*.seen"))


@pytest.mark.parametrize(
    ("host", "said", "told"),
    [
        ("claude", "Not logged in. Please run /login", "claude is not logged in"),
        ("claude", "You've hit your limit", "claude has no quota left"),
        ("claude", "error: unknown option '--safe-mode'", "update it"),
        ("claude", "something of its own", "claude ended without a verdict"),
        ("codex", "", "codex is not on the PATH"),
    ],
)
async def test_a_failure_is_named_in_our_own_words(tmp_path, host, said, told):
    environment = install(tmp_path, "claude", [{"type": "result", "is_error": True, "result": said}])
    with pytest.raises(JudgeError, match=told):
        await consult(question(), JudgeOptions("host"), environment, host)


async def test_the_deadline_ends_the_program_and_its_children(tmp_path):
    waits = "import time\nif not os.fork():\n    open(__file__ + '.child', 'w').write(str(os.getpid()))\ntime.sleep(60)"
    client = Client(Settings(judge=JudgeOptions("host", timeout_ms=1500)))
    ruling, _ = await attempt(question(), evolve(client, environment=install(tmp_path, "claude", then=waits)))
    assert ruling.slow and "within 1500 ms" in ruling.failure
    child = int((tmp_path / "claude.child").read_text())
    async with asyncio.timeout(10):
        while is_running(child):
            await asyncio.sleep(0.01)


def is_running(pid):
    try:
        os.kill(pid, 0)
        return not Path("/proc").exists() or " Z " not in Path(f"/proc/{pid}/stat").read_text()
    except OSError:
        return False
