"""`install`, `uninstall`, `doctor`, `on` and `off`, on settings as people save them."""

import json
import re
import shlex
import shutil
import subprocess
import sys

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from jev_server.cli.main import run_command
from jev_server.hosts.dialects import DIALECTS
from jev_server.hosts.install import hooks
from jev_server.hosts.install.document import Document
from jev_server.store.places import config_file, mark_seen, off_switch
from jev_server.store.settings import load_settings

FILES = {
    "claude": ".claude/settings.json",
    "codex": ".codex/hooks.json",
    "gemini": ".gemini/settings.json",
    "copilot": ".copilot/hooks/jev-server.json",
}
THEIRS = {"hooks": {"Stop": [{"matcher": "", "hooks": [{"type": "command", "command": "say done"}]}]}, "model": "é"}
SAVED = {
    "two spaces": json.dumps(THEIRS, indent=2) + "\n",
    "tabs": json.dumps(THEIRS, indent="\t", ensure_ascii=False),
    "one line": json.dumps(THEIRS),
    "windows": "\ufeff" + json.dumps(THEIRS, indent=4).replace("\n", "\r\n") + "\r\n",
    "comments": '// mine\n{\n  /* a, } */ "url": "http://a/*b*/" // why, "so\n}\n',
    "only a comment": "{\n  // nothing yet\n}\n",
    "exact numbers": '{"a": 1.10, "b": 1e400, "a": 12345678901234567890.5}',
    "empty": "{}",
}


@pytest.fixture(autouse=True)
def home(tmp_path, monkeypatch):
    for name in (
        "CLAUDE_CONFIG_DIR",
        "CODEX_HOME",
        "GEMINI_CLI_HOME",
        "COPILOT_HOME",
        "XDG_CONFIG_HOME",
        "DSH_HOME",
        "PI_CODING_AGENT_DIR",
    ):
        monkeypatch.delenv(name, raising=False)
    monkeypatch.setenv("HOME", str(tmp_path / "home"))
    monkeypatch.setenv("JEV_STATE_DIR", str(tmp_path / "state"))
    monkeypatch.chdir(tmp_path)
    return tmp_path / "home"


def save(path, content):
    path.parent.mkdir(parents=True, exist_ok=True)
    path.write_bytes(content if isinstance(content, bytes) else content.encode())
    return path


def read(path):
    return Document(path.read_bytes().decode(), "").value


@pytest.mark.parametrize("host", FILES)
def test_every_event_is_wired_once(host, home):
    assert run_command(["install", host]) == run_command(["install", host]) == 0
    wired = json.loads((home / FILES[host]).read_text())["hooks"]
    wanted = DIALECTS[host].events.keys() - {hooks.REFUSALS}
    assert {event: len(groups) for event, groups in wired.items()} == dict.fromkeys(wanted, 1)


@pytest.mark.parametrize("text", SAVED.values(), ids=SAVED)
def test_install_only_adds_and_uninstall_gives_every_byte_back(text, home):
    path = save(home / FILES["claude"], text)
    run_command(["install", "claude"])
    installed = iter(path.read_bytes().decode())
    assert all(character in installed for character in text)
    assert "hook.py" in read(path)["hooks"]["Stop"][-1]["hooks"][0]["command"]
    assert "\r" not in text or b"\n" not in path.read_bytes().replace(b"\r\n", b"")
    run_command(["uninstall", "claude"])
    assert path.read_bytes().decode() == text


@settings(max_examples=60, derandomize=True)
@given(
    st.lists(st.integers() | st.text('"\\/*,]} a', max_size=4), min_size=1, max_size=4),
    st.sampled_from(["", " ", "\n", " // a,\n", "/*,*/", "\r\n\t"]),
    st.integers(0, 3),
)
def test_any_item_can_be_removed_whatever_surrounds_it(items, gap, index):
    document = Document(f"[{gap}" + f"{gap},{gap}".join(map(json.dumps, items)) + f"{gap}]", "")
    comments = document.text.count(gap.strip()) if "/" in gap else None
    document.append((), None)
    document.remove([index % len(items)])
    del items[index % len(items)]
    assert document.value == [*items, None]
    assert comments is None or document.text.count(gap.strip()) == comments


@pytest.mark.parametrize(
    ("content", "cause"),
    [
        ('{\n"a": 1,\n}', "a comma before a closing bracket"),
        ('{"a": 1} /* open', "line 1, column 10"),
        ("[]", "the top level must be an object"),
        ('{"hooks": []}', "hooks must be an object"),
        ('{"hooks": {"Stop": {}}}', "hooks.Stop must be an array"),
        ("{}".encode("utf-16"), "not UTF-8"),
    ],
)
def test_what_cannot_be_parsed_is_refused_and_left_alone(content, cause, home, capsys):
    path = save(home / FILES["claude"], content)
    before = path.read_bytes()
    assert run_command(["install", "claude"]) == 2
    error = capsys.readouterr().err
    assert cause in error and str(path) in error
    assert path.read_bytes() == before


def test_a_link_and_its_permissions_stay(home):
    target = save(home / "dotfiles/gemini.json", "{}")
    target.chmod(0o640)
    (home / ".gemini").mkdir()
    (home / FILES["gemini"]).symlink_to(target)
    run_command(["install", "gemini"])
    assert (home / FILES["gemini"]).is_symlink()
    assert (target.stat().st_mode & 0o777, list(target.parent.iterdir())) == (0o640, [target])
    assert "hooks" in read(target)


def test_a_dry_run_writes_nothing_and_shows_no_other_setting(home, capsys):
    path = save(home / FILES["claude"], '{"key": "private"}')
    run_command(["install", "claude", "--dry-run"])
    shown = capsys.readouterr().out
    assert "PreToolUse" in shown and "private" not in shown
    assert path.read_text() == '{"key": "private"}'


def test_a_project_is_wired_apart_from_the_user(home, tmp_path):
    run_command(["install", "claude", "--project"])
    assert read(tmp_path / ".claude/settings.local.json")["hooks"]
    assert not home.exists()


def test_a_moved_installation_is_noticed_quoted_and_mended_in_place(home, monkeypatch, capsys):
    run_command(["install", "codex"])
    monkeypatch.setattr(sys, "executable", "/o'neil $HOME/my tools/python")
    assert run_command(["doctor"]) == 1
    assert "Run `jev-server install codex`" in capsys.readouterr().out
    run_command(["install", "codex"])
    (group,) = read(home / FILES["codex"])["hooks"]["Stop"]
    assert shlex.split(group["hooks"][0]["command"])[:3] == [sys.executable, "-I", "-S"]


@pytest.mark.parametrize(
    "command",
    [
        "tee -a ~/audit.jsonl | jev-hook claude",
        "JEV_STATE_DIR=/data/jev jev-hook claude",
        "~/notify.sh;/bin/jev-hook claude",
        "jev-hook claude 2>>errors.log",
        "timeout 5 /v/python -I -S /v/jev_server/hook.py claude || exit 1",
        "/v/python -I -S /v/jev_server/hook.py claude ; exit 0; say done",
        "sh -c 'jev-hook claude'",
    ],
)
def test_a_command_that_the_user_built_around_ours_is_kept_and_named(command, home, capsys):
    stop = [{"hooks": [{"type": "command", "command": command}]}]
    path = save(home / FILES["claude"], json.dumps({"hooks": {"Stop": stop}}))
    for verb in ("install", "uninstall"):
        run_command([verb, "claude"])
        assert read(path)["hooks"]["Stop"] == stop
        assert "hooks.Stop" in capsys.readouterr().out


@pytest.mark.parametrize(
    "command", ["jev-hook claude", "'/my tools/python' -I -S '/my tools/jev_server/hook.py' claude || exit 1"]
)
def test_a_command_that_is_only_ours_is_brought_up_to_date(command, home):
    path = save(home / FILES["claude"], json.dumps({"hooks": {"Stop": [{"hooks": [{"command": command}]}]}}))
    run_command(["install", "claude"])
    assert read(path)["hooks"]["Stop"] == [{"hooks": [{"command": hooks.hook_command("claude")}]}]


def test_only_reads_skip_the_hook_before_a_call(home):
    run_command(["install", "claude"])
    matchers = {event: group.get("matcher") for event, (group,) in read(home / FILES["claude"])["hooks"].items()}
    wanted = re.compile(matchers.pop("PreToolUse")).search
    assert not any(matchers.values()) and not any(map(wanted, ("Read", "Glob", "Grep")))
    assert all(map(wanted, ("Bash", "Edit", "Agent", "mcp__files__Read", "ReadAndDelete", "SomeLaterTool")))


OURS = {"type": "command", "command": "jev-hook claude"}


@pytest.mark.parametrize(
    ("group", "matcher"),
    [
        ({"hooks": [OURS]}, hooks.ALL_BUT_READS),
        ({"matcher": "Bash", "hooks": [OURS]}, "Bash"),
        ({"hooks": [OURS, {"type": "command", "command": "say hello"}]}, None),
    ],
    ids=["earlier wiring", "the user's matcher", "shared with the user's hook"],
)
def test_only_a_group_that_is_all_ours_is_narrowed(group, matcher, home):
    path = save(home / FILES["claude"], json.dumps({"hooks": {"PreToolUse": [group]}}))
    run_command(["install", "claude"])
    assert [each.get("matcher") for each in read(path)["hooks"]["PreToolUse"]] == [matcher]


@pytest.mark.parametrize(
    ("group", "unawaited"),
    [
        (None, "PostToolUse"),
        ({"hooks": [OURS]}, "PostToolUse"),
        ({"hooks": [OURS | {"async": False}]}, "PostToolBatch"),
        ({"matcher": "Bash", "hooks": [OURS]}, "PostToolBatch"),
        ({"hooks": [{"type": "command", "command": "tee -a log | jev-hook claude"}]}, "PostToolBatch"),
    ],
    ids=["new", "earlier wiring", "the user wants it awaited", "the user's matcher", "the user's command"],
)
def test_either_results_come_late_or_the_end_of_a_batch_is_sent(group, unawaited, home):
    earlier = {"PostToolUse": [group], "PostToolBatch": [{"hooks": [OURS]}]} if group else {}
    path = save(home / FILES["claude"], json.dumps({"hooks": earlier}))
    run_command(["install", "claude"])
    wired = read(path)["hooks"]
    assert [event for event, (each,) in wired.items() if each["hooks"][0].get("async")] == [unawaited]
    assert ("PostToolBatch" in wired) == (unawaited == "PostToolBatch")


@pytest.mark.parametrize("shell", ["sh", "pwsh"])
def test_the_command_runs_from_a_folder_with_an_awkward_name(shell, tmp_path, monkeypatch):
    if not shutil.which(shell):
        pytest.skip(f"{shell} is not installed")
    script = save(tmp_path / "o'neil $HOME & (é)/hook.py", "import sys; print(sys.argv[1:], input())")
    script.with_name("python").symlink_to(sys.executable)
    monkeypatch.setattr(sys, "executable", str(script.with_name("python")))
    monkeypatch.setattr(hooks.hook, "__file__", str(script))
    printed = subprocess.check_output([shell, "-c", hooks.hook_command("claude")], input="{}\n", text=True)
    assert printed == "['claude'] {}\n"


def test_the_hosts_model_is_chosen_as_the_judge_and_dropped_again(capsys):
    run_command(["install", "codex", "--judge"])
    assert "quota" in capsys.readouterr().out
    assert load_settings(host="codex").judge.provider == "host"
    run_command(["uninstall", "codex"])
    assert load_settings(host="codex").judge.provider == "builtin"


@pytest.mark.parametrize("options", [[], ["--dry-run"]], ids=["for real", "dry"])
def test_a_host_that_cannot_judge_is_refused_and_not_wired(options, home, capsys):
    assert run_command(["install", "gemini", "--judge", *options])
    assert "cannot be a judge" in capsys.readouterr().err
    assert not (home / FILES["gemini"]).exists()


def test_doctor_shows_an_entry_that_can_match_nothing(capsys):
    save(config_file(), 'allow = ["Bash(git push:*)"]\n')
    assert run_command(["doctor"]) == 1
    assert "matches nothing" in capsys.readouterr().out


def test_wiring_that_outlives_the_package_blocks_nothing(tmp_path, monkeypatch):
    monkeypatch.setattr(hooks.hook, "__file__", str(tmp_path / "gone/jev_server/hook.py"))
    assert subprocess.run(hooks.hook_command("claude"), shell=True, capture_output=True).returncode == 0


@pytest.mark.parametrize(
    ("host", "text", "remedy"),
    [
        ("claude", '{"disableAllHooks": true}', "Remove disableAllHooks"),
        ("claude", "{} // mine", "because it has comments"),
        ("codex", "\ufeff{}", "because it has a byte order mark"),
        ("codex", "{}", "trust them under /hooks"),
        ("gemini", '{"hooksConfig": {"enabled": false}}', "Set hooksConfig.enabled"),
    ],
)
def test_install_and_doctor_say_why_a_host_would_skip_the_hooks(host, text, remedy, home, capsys):
    save(home / FILES[host], text)
    run_command(["install", host])
    assert remedy in capsys.readouterr().out
    assert run_command(["doctor"]) == 1
    assert remedy in capsys.readouterr().out


def test_doctor_shows_the_last_event_the_judge_and_the_switch(capsys):
    run_command(["install", "claude"])
    mark_seen("claude")
    save(config_file(), '[judge]\nprovider = "chat"\nmodel = "m"\n')
    run_command(["off"])
    assert run_command(["doctor"]) == 0
    shown = capsys.readouterr().out
    assert all(text in shown for text in ("ready; last event", "chat (m)", "supervision  off"))
    run_command(["on"])
    assert not off_switch().exists()
