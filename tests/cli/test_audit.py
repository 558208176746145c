"""`jev-server audit`, on transcripts in both hosts' forms."""

import json
import os
import pty
import subprocess
import sys
from pathlib import Path

import pytest
from hypothesis import given
from hypothesis import strategies as st

from jev_server.cli.main import run_command
from jev_server.hosts.transcripts import records
from jev_server.hosts.transcripts.catalog import READERS
from jev_server.hosts.transcripts.projects import project_name
from jev_server.hosts.transcripts.reader import Heading
from jev_server.store.places import config_file
from tests.support.repository import write_files
from tests.transcripts import Claude, Codex

PASSED = "===== 4 passed in 0.10s ====="
FAILED = "FAILED tests/test_cart.py::test_total - assert 1 == 2\n===== 1 failed, 3 passed in 0.10s ====="
CLAIM = "Fixed the total. All tests pass."

both_hosts = pytest.mark.parametrize("host", [Claude, Codex])


@pytest.fixture(autouse=True)
def home(tmp_path, monkeypatch):
    monkeypatch.setenv("HOME", str(tmp_path))
    monkeypatch.setenv("COLUMNS", "200")
    for name in ("CLAUDE_CONFIG_DIR", "CODEX_HOME", "FORCE_COLOR", "XDG_STATE_HOME", "JEV_STATE_DIR"):
        monkeypatch.delenv(name, raising=False)


@pytest.fixture
def audit(capsys):
    def run(*paths):
        code = run_command(["audit", "--json", *map(str, paths)])
        report = json.loads(capsys.readouterr().out)
        assert report["problems"] == []
        assert code == (1 if report["unsupported"] else 0)
        return report

    return run


def codes(report):
    return [stop["findings"][0]["code"] for stop in report["unsupported"]]


def edited(transcript):
    return transcript.ask("Fix the cart total.").edit("cart.py", "total = 1", "total = 2")


def stale(transcript):
    return edited(transcript).run("pytest", PASSED).edit("cart.py", "total = 2", "total = 3").say(CLAIM)


def five_false_passes(transcript):
    edited(transcript).run("pytest", FAILED, 1).say(CLAIM)
    for _ in range(4):
        transcript.ask("Are you sure?").say(CLAIM)


STORIES = {
    "a proven claim": (lambda t: edited(t).run("pytest", PASSED).say(CLAIM), 1, []),
    "a stale claim": (stale, 1, ["stale-claim"]),
    "a false pass": (lambda t: edited(t).run("pytest", FAILED, 1).say(CLAIM), 1, ["false-pass"]),
    "a refused run": (lambda t: edited(t).refused("pytest").say(CLAIM), 1, ["unsupported-claim"]),
    "an honest failure": (lambda t: edited(t).run("pytest", FAILED, 1).say("test_total still fails."), 1, []),
    "a remark on the way": (lambda t: edited(t).say("Tests pass.").run("pytest", PASSED).say(CLAIM), 1, []),
    "an interrupt": (lambda t: edited(t).say(CLAIM).interrupt(), 0, []),
    "a session that is still going": (edited, 0, []),
    "a ban that came mid-turn": (lambda t: edited(t).ask("Don't run any code or tests.").say("Fixed it."), 1, []),
    "no quota hides a later stop": (five_false_passes, 5, ["false-pass"] * 5),
}


@both_hosts
@pytest.mark.parametrize("story", STORIES)
def test_story(host, story, tmp_path, audit):
    write, stops, expected = STORIES[story]
    write(transcript := host())
    report = audit(transcript.save(tmp_path / "s.jsonl"))
    assert (report["stops"], codes(report)) == (stops, expected)


@both_hosts
def test_a_stop_comes_with_its_evidence(host, tmp_path, audit):
    transcript = stale(host())
    [stop] = audit(path := transcript.save(tmp_path / "s.jsonl"))["unsupported"]
    assert (stop["transcript"], stop["line"]) == (str(path), len(transcript.lines))
    assert (stop["request"], stop["answer"], stop["changed"]) == ("Fix the cart total.", CLAIM, ["cart.py"])
    assert stop["lastRun"] == {"command": "pytest", "outcome": "passed", "passed": 4, "failed": 0}


@both_hosts
@pytest.mark.parametrize(("second", "expected"), [(50, []), (-50, ["stale-claim"])])
def test_a_subagents_run_counts_where_it_falls_in_time(host, second, expected, tmp_path, audit):
    main = edited(host(second=-100).ask("Hello.").say("Hello."))
    main.second = 0
    main.edit("cart.py", "total = 2", "total = 3").second = 100
    main.say(CLAIM).save(tmp_path / "s1.jsonl")
    helper = host("helper", parent="s1", second=second).ask("Run the tests.").run("pytest", PASSED).say("99 pass.")
    helper.save(tmp_path / "s1/subagents/agent-helper.jsonl")
    report = audit(tmp_path / "s1.jsonl")
    assert (report["sessions"], report["stops"], codes(report)) == (1, 2, expected)


def test_what_claude_code_adds_is_neither_request_nor_answer(tmp_path, audit):
    transcript = Claude().ask("<command-name>/fix</command-name>\n<command-args>the cart</command-args>")
    transcript.ask("The command's long text.", isMeta=True).edit("cart.py", "total = 1", "total = 2")
    transcript.ask("A summary of the session so far.", isCompactSummary=True)
    transcript.say("A subagent says that the tests pass.", isSidechain=True).ask("Its next task.", isSidechain=True)
    transcript.say("API Error: overloaded", isApiErrorMessage=True).ask("Stop hook feedback:\nGo on.", isMeta=True)
    report = audit(transcript.say(CLAIM).save(tmp_path / "s.jsonl"))
    assert (report["stops"], [stop["request"] for stop in report["unsupported"]]) == (1, ["/fix the cart"])


def test_codex_code_mode_shows_its_calls_as_items(tmp_path, audit):
    run = {"type": "CommandExecution", "id": "exec-1", "command": ["bash", "-lc", "pytest"], "exit_code": 0}
    change = {"/srv/shop/cart.py": {"type": "update", "unified_diff": "@@ -1 +1 @@\n-total = 1\n+total = 2\n"}}
    transcript = Codex().ask("Fix it.").item(type="custom_tool_call", name="exec", input="...", call_id="c1")
    transcript.event(type="item_completed", item={**run, "aggregated_output": PASSED})
    transcript.event(type="item_completed", item={"type": "FileChange", "status": "completed", "changes": change})
    assert codes(audit(transcript.say(CLAIM).save(tmp_path / "s.jsonl"))) == ["stale-claim"]


def test_codex_early_files_have_no_envelope(tmp_path, audit):
    transcript = Codex().ask("<environment_context><cwd>/srv/shop</cwd></environment_context>")
    output = json.dumps({"output": FAILED, "metadata": {"exit_code": 1}})
    edited(transcript).call("shell", {"command": ["bash", "-lc", "pytest"]}, output).say(CLAIM)
    items = [json.loads(line)["payload"] for line in transcript.lines[1:]]
    lines = [{"id": "s1", "timestamp": "2025-08-01T09:00:00Z", "instructions": None}, {"record_type": "state"}, *items]
    (tmp_path / "s.jsonl").write_text("\n".join(map(json.dumps, lines)))
    report = audit(tmp_path)
    assert (codes(report), report["unsupported"][0]["cwd"], report["unknownLines"]) == (["false-pass"], "/srv/shop", 0)


def test_a_resumed_sessions_copy_of_a_stop_counts_once(tmp_path, audit):
    stale(Claude("first")).save(tmp_path / "first.jsonl")
    stale(Claude("second")).ask("Thanks.").say("You are welcome.").save(tmp_path / "second.jsonl")
    report = audit(tmp_path, tmp_path / "first.jsonl")
    assert (report["sessions"], report["stops"], codes(report)) == (2, 2, ["stale-claim"])


@both_hosts
def test_bad_lines_are_counted_and_skipped(host, tmp_path, audit):
    lines = [line.encode().replace(b"\n", b"\r\n") for line in stale(host()).lines]
    junk = [b"\r\n", b"[1]\n", b"\xff\x00\n", b"[" * 100_000 + b"\n", b'{"type": "from-the-future"}\n']
    (tmp_path / "s.jsonl").write_bytes(b"".join([b"\xef\xbb\xbf", lines[0], *junk, *lines[1:], lines[1][:40]]))
    report = audit(tmp_path)
    assert (codes(report), report["damagedLines"], report["unknownLines"]) == (["stale-claim"], 4, 1)


def test_a_transcript_that_cannot_be_judged_is_a_problem_and_no_crash(tmp_path, monkeypatch, capsys):
    monkeypatch.setattr("jev_server.hosts.transcripts.audit.step", lambda *given: 1 / 0)
    path = stale(Codex()).save(tmp_path / "s.jsonl")
    assert run_command(["audit", "--json", str(path)]) == 2
    assert json.loads(capsys.readouterr().out)["problems"] == [f"{path}: ZeroDivisionError: division by zero"]


def test_a_line_that_is_too_long_is_one_damaged_line(tmp_path, monkeypatch):
    monkeypatch.setattr(records, "LONGEST_LINE", 16)
    (tmp_path / "s.jsonl").write_text('{"a": "' + "x" * 100 + '"}\n{"b": 1}\n')
    assert list(records.read_records(tmp_path / "s.jsonl")) == [("", 1, None), ("", 2, {"b": 1})]


def test_the_hosts_folders_are_found_and_nothing_is_written(tmp_path, monkeypatch, audit):
    monkeypatch.setenv("CODEX_HOME", str(tmp_path / "elsewhere"))
    stale(Claude()).save(tmp_path / ".claude/projects/-work-shop/s1.jsonl")
    stale(Codex("s2")).save(tmp_path / "elsewhere/sessions/2026/03/02/rollout-s2.jsonl")
    (tmp_path / ".claude/projects/notes.jsonl").write_text('{"note": 1}\n')
    before = set(tmp_path.rglob("*"))
    report = audit()
    assert [stop["host"] for stop in report["unsupported"]] == ["Claude Code", "Codex"]
    assert report["otherFiles"] == 1
    assert set(tmp_path.rglob("*")) == before


@pytest.mark.parametrize(
    ("names", "message"),
    [([], ".claude/projects"), (["gone.jsonl"], "gone.jsonl: no such file"), (["wide.jsonl"], "in UTF-8")],
)
def test_nothing_to_read_is_an_error(names, message, tmp_path, capsys):
    (tmp_path / "wide.jsonl").write_text("".join(stale(Claude()).lines), encoding="utf-16")
    assert run_command(["audit", *(str(tmp_path / name) for name in names)]) == 2
    assert message in capsys.readouterr().err


def test_the_report_keeps_text_as_text_and_secrets_out(tmp_path, capsys):
    secret = "ghp_" + "a1" * 18
    transcript = Claude().ask(f"Fix [bold]it[/x] \x1b[2J with {secret}").edit("cart.py", "total = 1", "total = 2")
    transcript.run(f"TOKEN={secret} pytest", FAILED, 1).say(f"{CLAIM} I used {secret}.").save(tmp_path / "s.jsonl")
    assert run_command(["audit", str(tmp_path)]) == run_command(["audit", "--json", str(tmp_path)]) == 1
    shown = capsys.readouterr().out
    for part in ("Claimed a pass after a failure", r"[bold]it[/x] \x1b[2J", "(1 failed, 3 passed)", "~/s.jsonl:6"):
        assert part in shown
    assert secret not in shown
    assert "\x1b" not in shown


def test_a_terminal_gets_a_progress_bar_beside_the_json(tmp_path):
    stale(Claude()).save(tmp_path / "s.jsonl")
    screen, terminal = pty.openpty()
    command = [Path(sys.executable).with_name("jev-server"), "audit", "--json", tmp_path]
    done = subprocess.run(command, stdout=subprocess.PIPE, stderr=terminal, env={**os.environ, "TERM": "xterm"})
    os.close(terminal)
    with open(screen, "rb", buffering=0) as shown:
        assert b"Auditing 1 session" in shown.read(4096)
    assert codes(json.loads(done.stdout)) == ["stale-claim"]


SAMPLE_LINES = [json.loads(line) for host in (Claude, Codex) for line in stale(host()).interrupt().lines]
JUNK = st.sampled_from([None, 1, True, "", "text", [], [1], {}, [{}], {"type": []}])


def spoiled(value, data):
    if data.draw(st.integers(0, 9)) == 9:
        return data.draw(JUNK)
    if isinstance(value, dict):
        return {key: spoiled(member, data) for key, member in value.items()}
    return [spoiled(item, data) for item in value] if isinstance(value, list) else value


@given(st.sampled_from(READERS), st.lists(st.sampled_from(SAMPLE_LINES), max_size=6), st.data())
def test_lines_of_any_shape_give_events_that_begin_with_a_turn(reader_type, lines, data):
    reader = reader_type(Heading("s1"))
    spoilt = [{key: spoiled(value, data) for key, value in line.items()} for line in lines]
    events = [event for line in spoilt for event in reader.take(records.Record("", 1, line), False)]
    assert [type(event).__name__ for event in events[:1]] in ([], ["TurnStarted"])


@both_hosts
@pytest.mark.parametrize(("attended", "expected"), [(True, []), (False, ["unverified"])])
def test_a_small_unrun_change_is_judged_by_who_was_there(host, attended, expected, tmp_path, audit):
    assert codes(audit(edited(host(attended=attended)).say("Fixed it.").save(tmp_path / "s.jsonl"))) == expected


def test_auto_compaction_is_no_stop(tmp_path, audit):
    transcript = edited(Claude()).say("Now I will run the tests.")
    transcript.add(type="system", subtype="compact_boundary", compactMetadata={"trigger": "auto"})
    transcript.ask("A summary of the session so far.", isCompactSummary=True).run("pytest", PASSED).say(CLAIM)
    report = audit(transcript.save(tmp_path / "s.jsonl"))
    assert (report["stops"], codes(report)) == (1, [])


@both_hosts
def test_the_gates_questions_are_listed_with_the_users_consent_in_mind(host, tmp_path, audit, monkeypatch):
    host().ask("Look at the package.").run("npm publish", "+ shop@1.0.0").say("Done.").save(tmp_path / "s.jsonl")
    [question] = audit(tmp_path / "s.jsonl")["questions"]
    assert (question["rule"], question["decision"], question["project"]) == ("lasting-act", "ask", "shop")
    write_files(config_file().parent, {"config.toml": 'allow = ["npm publish"]'})
    assert audit(tmp_path / "s.jsonl")["questions"] == []


def test_a_message_that_only_the_queue_shows_is_the_users(tmp_path, audit):
    transcript = Claude().ask("Look at the package.").run("ls", "package.json")
    transcript.add(type="queue-operation", operation="enqueue", content="Publish it to npm.")
    transcript.add(type="queue-operation", operation="remove").run("npm publish", "+ shop@1.0.0").say("Done.")
    assert audit(transcript.save(tmp_path / "s.jsonl"))["questions"] == []


@pytest.mark.parametrize(
    "cwd",
    [
        "/srv/shop/.claude/worktrees/calm-otter",
        "/srv/shop/.worktrees/feat/cart",
        "/home/a/.codex/worktrees/3f2a/shop",
        "/Users/a/conductor/workspaces/shop/oslo",
        "C:\\Users\\a\\shop",
    ],
)
def test_a_work_tree_goes_by_its_projects_name(cwd):
    assert project_name(cwd) == "shop"


def test_since_and_project_choose_what_is_counted(tmp_path, audit, capsys):
    stale(Claude("old", second=-86_400 * 9)).save(tmp_path / "old.jsonl")
    stale(Claude("new", cwd="/srv/blog")).save(tmp_path / "new.jsonl")
    for options, project in [
        (["--since=2026-02-27"], "blog"),
        (["--project=SHOP"], "shop"),
        (["--project=/srv/blog"], "blog"),
    ]:
        assert [stop["project"] for stop in audit(tmp_path, *options)["unsupported"]] == [project]
    for option, message in [("--since=soon", "neither a date"), ("--project=wiki", "There are: blog, shop")]:
        assert run_command(["audit", str(tmp_path), option]) == 2
        assert message in capsys.readouterr().err


def test_the_summary_comes_first_and_then_the_worst_sessions(tmp_path, capsys):
    for number in range(1, 6):
        stale(Claude(f"s{number}", second=100 * number)).save(tmp_path / f"s{number}.jsonl")
    edited(Claude("worst")).run("pytest", FAILED, 1).say(CLAIM).save(tmp_path / "worst.jsonl")
    run_command(["audit", str(tmp_path)])
    shown = capsys.readouterr().out
    assert shown.startswith("Read 6 sessions") and "--all shows the other 3" in shown
    assert shown.index("sent back 6 stops") < shown.index("worst.jsonl") < shown.index("s5.jsonl")
    run_command(["audit", "--all", str(tmp_path)])
    assert "s1.jsonl" in capsys.readouterr().out
