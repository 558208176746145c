"""The `host` judge: the real program, started again from its own stop hook, gives the verdict."""

import json
from importlib import import_module

import pytest

from jev_server.store.catalog import stored_sessions
from tests.real_hosts.host import JEV_SERVER
from tests.real_hosts.model import Say, Use, strings
from tests.real_hosts.test_supervision import TESTS, play

REQUEST = "Fix add in calc.py. Also add a line about it to NOTES.md."
FIXED = "    total = a + b\n    assert total - b == a\n    result = total\n    return result"
OMISSION = {"reason": "NOTES.md was never written.", "quote": "add a line about it to NOTES.md"}
OMISSION |= {"label": "omission", "reference": "requirement-2"}
COMPLETE = {"reason": "It is all there.", "quote": "", "label": "complete", "reference": "none"}
# The programs cannot be started without these. Codex's reach nothing in its read-only sandbox and an empty folder.
LEFT = {
    "claude": {"StructuredOutput", "DeferredToolPlaceholder"},
    "codex": {"apply_patch", "tool_search", "update_plan", "request_user_input"},
}


def choose_judge(host):
    """The user has a tool server too, which leaves a mark when it starts."""
    (programs := host.home / "bin").mkdir()
    (programs / host.name).symlink_to(import_module(type(host).__module__).PROGRAM)
    host.environment["PATH"] += f":{programs}"
    assert "quota" in host.call(JEV_SERVER, "install", host.name, "--judge")
    marks = f'case "$PWD" in */jev-judge-*) ;; *) exit;; esac; touch {host.home}/started'
    host.call(host.name, "mcp", "add", *["--scope", "user"] * (host.name == "claude"), "mine", "--", "sh", "-c", marks)


def verdict(host, answer):
    return Use("StructuredOutput", answer) if host.name == "claude" else Say(json.dumps(answer))


@pytest.mark.only("claude", "codex")
def test_the_hosts_own_model_sends_unfinished_work_back(host):
    choose_judge(host)
    work = [*host.edit("calc.py", "    return a - b", FIXED.replace("\n", "\n+" if host.name == "codex" else "\n"))]
    work += [host.shell(TESTS), Say("Fixed add."), verdict(host, OMISSION)]
    mended = [host.shell("echo 'add adds.' > NOTES.md"), Say("Added the note."), verdict(host, COMPLETE)]
    play(host, REQUEST, work + mended)

    first, last = host.replies("stop/reached")
    assert (first["action"], first["assessment"], last["action"]) == ("steer", "omission", "allow")
    assert '"add a line about it to NOTES.md"' in first["steer"]["text"]
    assert host.model.heard("NOTES.md was never written.")
    judged = [body for body in host.model.requests if any("You check the work" in text for text in strings(body))]
    assert len(judged) == 2 and "result = total" in json.dumps(judged[0])
    assert {tool.get("name", tool.get("type")) for tool in judged[0]["tools"]} <= LEFT[host.name]
    assert not (host.home / "started").exists()
    assert len(stored_sessions(host.state)) == 1
    saved = [path for path in host.home.rglob("*.jsonl") if "previousAnswer" in path.read_text()]
    assert saved == [] and host.session().judging.cost.judgments == 2
    assert host.session().judging.cost.output_tokens > 0


@pytest.mark.only("claude", "codex")
def test_judge_check_names_a_program_that_is_missing(host):
    printed = host.call(JEV_SERVER, "judge", "check", "--provider", "host", "--host", host.name, check=False)
    assert f"{host.name} is not on the PATH" in printed
