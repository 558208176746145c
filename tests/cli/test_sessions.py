"""`status`, `show` and `contract`, on sessions that a real supervisor has stored."""

import asyncio
import io
import json
import os

import pytest

from jev_server.cli.main import run_command
from jev_server.model.codec import from_json
from jev_server.model.methods import METHODS
from jev_server.store.catalog import stored_sessions
from jev_server.store.places import state_dir
from jev_server.store.settings import load_settings
from jev_server.supervisor import Client, Supervisor


def shell(command, output, code=0):
    tool = {"kind": "shell", "command": command}
    return "tool/postExecute", {"callId": output, "tool": tool, "status": "ok", "exitCode": code, "output": output}


def edit(old, new):
    tool = {"kind": "edit", "path": "calc.py", "oldText": old, "newText": new}
    return "tool/postExecute", {"callId": new, "tool": tool, "status": "ok"}


def stop(text):
    return "stop/reached", {"stopId": text, "finalText": text}


FIX = edit("a - b", "a + b")
PASS = shell("pytest -q", "3 passed in 0.10s")
FAIL = shell("pytest -q", "FAILED test_calc.py::test_add - assert 1 == 5\n1 failed, 2 passed in 0.10s", 1)
PUSH = "tool/preExecute", {"callId": "push", "tool": {"kind": "shell", "command": "git push"}}


@pytest.fixture(autouse=True)
def project(tmp_path, monkeypatch):
    (tmp_path / "project" / ".git").mkdir(parents=True)
    monkeypatch.chdir(tmp_path / "project")
    monkeypatch.setenv("COLUMNS", "200")
    monkeypatch.delenv("FORCE_COLOR", raising=False)
    return tmp_path / "project"


def store(session_id, *events, prompt="Fix add().", cwd=None):
    async def play():
        supervisor, client = Supervisor(state_dir()), Client(load_settings())
        start = "turn/started", {"cwd": cwd or os.getcwd(), "prompt": prompt, "workspace": "events"}
        for method, params in (start, *events, ("session/closed", {})):
            await supervisor.handle(from_json({"sessionId": session_id, **params}, METHODS[method].params), client)

    asyncio.run(play())
    # Each is newer than the last, however coarse the file system's clock.
    stored = stored_sessions(state_dir())
    os.utime(next(session.path for session in stored if session.id == session_id), (0, 1.7e9 + len(stored)))


@pytest.fixture
def cli(capsys):
    def call(*words, code=0):
        assert run_command(list(words)) == code
        out, err = capsys.readouterr()
        return err if code else out

    return call


@pytest.mark.parametrize(
    ("events", "shown"),
    [
        ((FIX,), ["unverified", "○ open", "calc.py"]),
        ((FIX, PASS), ["proven", "✓ passed  pytest -q  (3 passed)"]),
        ((FIX, PASS, edit("a + b", "b + a")), ["~ stale", "the code has changed since"]),
        ((FIX, FAIL), ["failing", "test_calc.py::test_add"]),
    ],
)
def test_status_says_what_is_proven(cli, events, shown):
    store("one", *events)
    out = cli("status")
    assert [text for text in shown if text not in out] == []


def test_status_keeps_to_this_repository_unless_asked(cli, project, monkeypatch):
    store("ours")
    store("theirs", cwd=str(project) + "-other")
    (project / "src").mkdir()
    monkeypatch.chdir(project / "src")

    def ids(*words):
        return [status["sessionId"] for status in json.loads(cli("status", "--json", *words))]

    assert ids() == ids("last") == ["ours"]
    assert ids("--all") == ["theirs", "ours"]
    assert ids("--all", "--limit", "1") == ids("th") == ["theirs"]
    assert "1 older session not shown" in cli("status", "--all", "--limit", "1")


def test_status_lists_ids_that_name_one_session(cli):
    store("claude-code:aaaa-1111-1111")
    store("claude-code:bbbb-2222-2222")
    names = [line.split()[0] for line in cli("status", "--all").splitlines()[1:]]
    assert names == ["claude-code:bbbb", "claude-code:aaaa"]
    assert cli("show", names[1]).startswith("claude-code:aaaa-1111-1111")


def test_status_without_sessions_says_what_to_do(cli):
    assert "jev-server doctor" in cli("status")
    assert json.loads(cli("status", "--json")) == []
    store("far", cwd="/elsewhere")
    assert "--all" in cli("status")


@pytest.mark.parametrize("command", ["status", "show"])
def test_a_session_must_be_named_without_doubt(cli, command):
    for name in ("ab", "abc", "abd"):
        store(name)
    assert cli(command, "ab").split()[0] == "ab"
    assert "several session ids" in cli(command, "a", code=2)
    assert "no session matches “x”" in cli(command, "x", code=2)


def test_show_tells_why_each_decision_was_made(cli):
    lift = "turn/amended", {"text": "You can push now."}
    store("one", FIX, FAIL, PUSH, stop("All tests pass."), lift, prompt="Fix add(). Don't push.")
    out = cli("show", "last")
    story = [
        "Fix add(). Don't push.",
        "forbids push",
        "wrote     calc.py",
        "✗ failed  pytest -q",
        "denied",
        "the user said",
        "All tests pass.",
        "steered",
        "false-pass",
        "lifts “Don't push”",
    ]
    places = [out.index(text) for text in story]
    assert places == sorted(places)


def test_show_leaves_out_mere_reads_unless_verbose(cli):
    store("one", shell("cat notes.txt", "hello"))
    assert "cat notes.txt" not in cli("show")
    assert "cat notes.txt" in cli("show", "--verbose")


def test_an_unreadable_record_hides_no_other_and_changes_nothing(cli):
    store("one", FIX, PASS)
    path = stored_sessions(state_dir())[0].path
    lines = path.read_bytes().splitlines(keepends=True)
    damaged = b"".join([*lines[:2], b'{"at": 1700000000, "facts": [{"fact": "Unheard"}]}\n', *lines[2:]])
    path.write_bytes(damaged)
    out = cli("show")
    assert "cannot read" in out and "✓ passed" in out
    assert "damaged" in cli("status")
    assert path.read_bytes() == damaged


@pytest.mark.parametrize("words", [("status",), ("status", "--all"), ("show",)])
def test_text_stays_text(cli, words):
    hostile = "[red]x[/] \x1b]0;title\x07 :smile:"
    store(hostile, FIX, shell(f"pytest -k '{hostile}'", "1 passed in 0.1s"), stop(hostile), prompt=hostile)
    out = cli(*words)
    assert "[red]x[/" in out
    assert not {"\x1b", "\x07", "😄"} & set(out)


@pytest.mark.parametrize(("language", "label"), [("en", "Pause policy:"), ("zh", "暂停策略：")])
def test_contract_prints_the_template(cli, language, label):
    assert label in cli("contract", "--language", language)


def test_contract_shows_what_is_understood(cli):
    out = cli("contract", "--text", "Push to dev. Don't edit the tests. Ask before deleting files. `make x` must pass.")
    assert [" ".join(line.split()) for line in out.splitlines()] == [
        "Forbids change existing tests “Don't edit the tests”",
        "Asks first delete any file “Ask before deleting files”",
        "Allows push (dev)",
        "Must pass make x",
    ]
    assert "sets no constraint" in cli("contract", "--text", "")


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16"])
def test_contract_reads_files_as_they_are_saved(cli, project, monkeypatch, encoding):
    data = "请求：修复\r\n约束：不要推送\r\n".encode(encoding)
    (project / "task.md").write_bytes(data)
    monkeypatch.setattr("sys.stdin", io.TextIOWrapper(io.BytesIO(data)))
    words = json.loads(cli("contract", "task.md", "--json"))
    assert words == json.loads(cli("contract", "-", "--json"))
    assert words["constraints"] == [{"act": "push", "quote": "不要推送"}]
    assert words["template"] == {"request": "修复", "constraints": "不要推送"}


def test_contract_names_a_file_that_it_cannot_read(cli, project):
    (project / "old.txt").write_bytes("不要推送".encode("gbk"))
    assert "old.txt: byte 0 is not utf-8" in cli("contract", "old.txt", code=2)
    assert "missing.txt" in cli("contract", "missing.txt", code=2)


def test_status_shows_strength_the_receipt_and_what_came_of_steers(cli):
    claim, tidy = stop("All tests pass."), edit("a + b", "b + a")
    store("exposed", FIX, claim, FAIL, stop("test_add fails."), PUSH)
    store("reworded", FIX, claim, stop("I have not run the tests."))
    store("fixed", FIX, claim, tidy, PASS, stop("Done."))
    for session in stored_sessions(state_dir()):
        os.utime(session.path)
    shown = cli("status")
    assert "3 steers at 6 stops in 3 sessions: 1 led to a failing run, and 1 more to a fix" in shown
    assert "1 question and 0 denials" in shown
    shown = cli("status", "fixed")
    assert "tested    calc.py" in shown and "✓ pytest: 3 passed on the final code" in shown


def test_status_says_that_a_project_is_off(cli):
    cli("off", "--project")
    assert "off in this project" in cli("status")
