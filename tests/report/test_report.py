"""A branch's report speaks of the present content, and of nothing that no session saw."""

import json
import tomllib
from pathlib import Path

import pytest
from hypothesis import given
from hypothesis import strategies as st
from markdown_it import MarkdownIt

from jev_server.cli.main import run_command
from jev_server.model.settings import Settings
from jev_server.report.build import build_report
from jev_server.report.markdown import as_markdown
from jev_server.report.model import ChangedFile, CheckResult, NotRun, Report, Weakened
from jev_server.store.catalog import stored_sessions
from jev_server.store.places import state_dir
from tests.support.player import Player
from tests.support.repository import SHOP, commit, git, make_repository, write_files

CASES = tomllib.loads(Path(__file__).with_name("cases.toml").read_text("utf-8"))["case"]
STEPS = {
    "FIX": {"edit": "shop/price.py", "old": "0.9", "new": "0.8"},
    "TIDY": {"edit": "shop/price.py", "old": "net * 0.2", "new": "net / 5"},
    "TEST": {"run": "pytest", "out": "GREEN"},
    "SKIP": {"edit": "tests/test_price.py", "old": "def test_net", "new": "@pytest.mark.skip\ndef test_net"},
    "SKIPPING": {"run": "pytest", "out": "2 passed, 1 skipped in 0.02s"},
}


async def play(folder, steps):
    player = Player(folder)
    for step in (STEPS[each] if isinstance(each, str) else each for each in steps):
        if "git" in step:
            git(player.folder, *step["git"])
        elif "in" in step:
            player.folder = folder.parent / step["in"]
        elif "report" in step:
            report = build_report(player.folder, state_dir(), Settings(), step.get("base"))
            text = as_markdown(report)
            assert report.state == step["report"], text
            assert all(each in text for each in step.get("says", ())), text
            assert not any(each in text for each in step.get("omits", ())), text
        else:
            await player.play([step])
    player.close()


@pytest.fixture
def shop(tmp_path, monkeypatch):
    monkeypatch.chdir(folder := make_repository(tmp_path / "project"))
    return folder


@pytest.mark.parametrize("case", CASES, ids=[case["name"] for case in CASES])
async def test_case(case, tmp_path):
    folder = make_repository(tmp_path / "project", SHOP | case.get("files", {}))
    git(folder, "checkout", "-B", case.get("branch", "work"))
    write_files(folder, case.get("dirty", {}))
    await play(folder, case["steps"])


async def test_check_exits_by_the_state_and_says_why_beside_saved_output(shop, capsys):
    assert (run_command(["report"]), run_command(["report", "--check"])) == (0, 2)
    await play(shop, [{"user": "Fix net."}, "FIX", "TEST", "TIDY"])
    capsys.readouterr()
    assert run_command(["report", "--check", "--json"]) == 1
    shown = capsys.readouterr()
    assert json.loads(shown.out)["state"] == "stale" and shown.err.startswith("jev-server: Stale.")
    await play(shop, ["TEST"])
    assert run_command(["report", "--check"]) == 0
    assert "✓ tested  shop/price.py" in capsys.readouterr().out


def test_bad_input_gets_a_clear_error(shop, monkeypatch, capsys):
    assert run_command(["report", "--base=--all"]) == 2
    assert "names no commit" in capsys.readouterr().err
    monkeypatch.chdir(shop.parent)
    assert run_command(["report"]) == 2
    assert "no git repository" in capsys.readouterr().err


async def test_a_damaged_session_is_named_and_proves_nothing(shop):
    await play(shop, [{"user": "Fix net."}, "FIX", "TEST"])
    with stored_sessions(state_dir())[0].path.open("ab") as journal:
        journal.write(b"not JSON\n")
    await play(shop, [{"report": "no-record", "says": ["cannot be read: 1"]}])


async def test_a_repository_with_no_commit_yet(tmp_path):
    write_files(folder := tmp_path / "project", SHOP)
    git(folder, "init", "-q")
    await play(folder, [{"user": "Fix net."}, "FIX", "TEST", {"report": "proven", "says": ["no commit"]}])


async def test_a_change_inside_a_submodule_makes_a_pass_stale(shop):
    library = make_repository(shop.parent / "library", {"util.py": "x = 1\n"})
    git(shop, "-c", "protocol.file.allow=always", "submodule", "add", str(library), "library")
    commit(shop)
    change = {"outside": {"write": "library/util.py", "text": "x = 2\n"}}
    await play(shop, [{"user": "Fix net."}, "FIX", "TEST", {"report": "proven"}, change, {"report": "stale"}])
    write_files(shop, {"library/util.py": "x = 1\n"})
    git(shop, "checkout", ".")
    edit = {"edit": "library/util.py", "old": "1", "new": "3"}
    await play(shop, [{"user": "Fix util.", "session": "b"}, edit | {"session": "b"}])
    assert run_command(["report", "--check"]) == 1


@pytest.mark.parametrize("start", ["link", "project"])
async def test_a_run_counts_under_either_name_of_a_linked_folder(shop, start):
    shop.with_name("link").symlink_to(shop)
    other = shop.with_name("project" if start == "link" else "link")
    run = {"run": f"cd {other} && pytest {other}/tests", "out": "GREEN"}
    await play(
        shop, [{"user": "Fix net.", "params": {"cwd": str(shop.with_name(start))}}, "FIX", run, {"report": "proven"}]
    )


@given(st.lists(st.sampled_from([*"`*_|\\\n\r [](<>&#@", "``", "<img src=x>", "https://a.example", "\u202e", "a"])))
def test_names_stay_text_in_the_markdown(parts):
    def tokens(name):
        check = CheckResult(name, "test", "failed", True, 1, 1, None, (name, name))
        file = ChangedFile(name, True, None, False, False, True, False)
        lists = ((check,), (file,), (Weakened(name, name, True),), (NotRun(name, "CI", False),), ())
        blocks = MarkdownIt().enable("table").parse(as_markdown(Report("failing", "No.", name, "a", "b", 1, *lists)))
        inner = (token for block in blocks for token in block.children or [block])
        return [(token.type, "" if token.type == "code_inline" else token.content) for token in inner]

    assert tokens("".join(parts) or "a") == tokens("a")
