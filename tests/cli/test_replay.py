"""`jev-server replay` plays a recording through a real server, and reads nothing else."""

import json
from pathlib import Path

import pytest

from jev_server.cli.main import run_command
from jev_server.cli.replay import read_recording

EXAMPLE = Path(__file__).parents[2] / "examples" / "stale-pass.jsonl"


def event(method, **params):
    return {"method": method, "params": {"sessionId": "s", **params}}


TURN = event("turn/started", cwd="/project", prompt="Explain the total, and list its callers.")
TODOS = event("todo/updated", items=[{"content": text, "status": "completed"} for text in ("Explain", "List")])
STOP = event("stop/reached", stopId="1", finalText="It is the sum of the prices. Only checkout calls it.")
OMISSION = {"method": "judge/assess", "result": {"label": "omission", "reference": "overall"}}


@pytest.fixture
def replay(tmp_path, capsys):
    def replay(lines, *options):
        file = tmp_path / "events.jsonl"
        file.write_bytes(b"\n".join(line if isinstance(line, bytes) else json.dumps(line).encode() for line in lines))
        return run_command(["replay", str(file), *options]), *capsys.readouterr()

    return replay


def test_example_shows_a_stale_pass_and_leaves_no_state(replay, tmp_path, monkeypatch):
    monkeypatch.setenv("JEV_STATE_DIR", str(tmp_path / "users-state"))
    code, out, _ = replay(EXAMPLE.read_bytes().splitlines())
    assert code == 0
    assert [line.split()[1] for line in out.splitlines() if line.lstrip().startswith("->")] == ["steer", "ask", "allow"]
    assert "stale-claim" in out
    assert out.endswith("8 events, 1 steer, 1 objection\n")
    assert not (tmp_path / "users-state").exists()


def test_recorded_judgment_is_used(replay):
    _, out, _ = replay([TURN, TODOS, STOP, OMISSION], "--json")
    stop = json.loads(out)[-1]
    assert (stop["line"], stop["result"]["action"], stop["result"]["assessment"]) == (3, "steer", "omission")


def test_acknowledgement_finds_the_replayed_steer(replay):
    queued = [event("steer/acknowledged", operationId=name, status="queued") for name in ("no steer", "recorded id")]
    _, out, _ = replay([TURN, TODOS, queued[0], STOP, OMISSION, queued[1], STOP], "--json")
    results = [each["result"] for each in json.loads(out)]
    assert "passed over" in results[2]["notice"]
    assert results[-1]["delivery"] == "queued"


def test_recording_cannot_choose_a_judge(replay):
    """Had the `jev` judge been tried at this address, its failure would be in a notice."""
    judge = {"provider": "jev", "baseUrl": "not an address"}
    start = {"method": "initialize", "params": {"initializationOptions": {"judge": judge}}}
    _, out, _ = replay([start, TURN, TODOS, STOP], "--json")
    result = json.loads(out)[-1]["result"]
    assert (result["action"], result.get("notice")) == ("allow", None)


def test_every_event_is_shown_and_text_stays_text(replay):
    tools = [{"kind": "other", "name": "search"}, {"kind": "completeGoal"}, {"kind": "read", "path": "a.py"}]
    lines = [
        event("turn/started", cwd="/project", prompt="[bold]\x1b[2J password=hunter22"),
        event("turn/amended", text="Be brief."),
        event("plan/approved", plan={"objective": "Tidy up", "criteria": [{"id": "a", "text": "It is tidy"}]}),
        event("requirement/resolved", id="a", status="satisfied"),
        event("goal/updated", goal={"id": "g", "revision": 1, "phase": "paused", "objective": "Ship"}),
        event("review/recorded", kind="diff", passed=False, paths=[]),
        *(event("tool/postExecute", callId=tool["kind"], tool=tool, status="denied") for tool in tools),
        TODOS,
        event("session/status"),
        event("session/closed"),
    ]
    _, out, _ = replay(lines)
    shown = ["[bold]\\x1b[2J password=[redacted]", "a satisfied", "diff failed", "search (denied)", "2 of 2", "closed"]
    assert [text for text in shown if text not in out] == []


def test_file_saved_on_windows_reads_the_same(tmp_path):
    file = tmp_path / "windows.jsonl"
    file.write_bytes(b"\xef\xbb\xbf" + EXAMPLE.read_bytes().replace(b"\n", b"\r\n") + b'\r\n{"method": "exit"}')
    assert read_recording(file) == read_recording(EXAMPLE)


@pytest.mark.parametrize(
    ("lines", "message"),
    [
        ([TURN, b"", b'{"method": "stop'], ":3: is not one JSON value"),
        ([TURN, b"[" * 100_000], ":2: is not one JSON value"),
        ([[TURN]], ':1: must be an object with a "method"'),
        ([json.dumps(TURN).encode("utf-16")], ":1: is not UTF-8"),
        ([TURN, event("stop/reached", stopId="1")], ":2: finalText is required"),
        ([TURN, event("turn/ended")], ":2: 'turn/ended' is not a method"),
        ([TURN, {"method": "initialize"}], ":2: initialize must come first"),
        ([OMISSION], ":1: judge/assess needs a result, and must follow"),
        ([TURN, event("session/status", sessionId="")], ":2: sessionId"),
        ([], ": holds no events"),
    ],
    ids=lambda value: value if isinstance(value, str) else "",
)
def test_bad_line_is_named(replay, lines, message):
    code, out, error = replay(lines)
    assert (code, out) == (2, "")
    assert f"events.jsonl{message}" in error
