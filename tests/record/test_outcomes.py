"""How checks come out. The cases are in tests/data/outcomes.toml."""

import tomllib
from pathlib import Path

import pytest

from jev_server.model.wire import PostExecute, ShellTool
from jev_server.programs.runners.ci import ci_outcome
from jev_server.record.indirect_runs import runs_code
from jev_server.record.outcomes import read_results
from jev_server.record.runs import check_of
from jev_server.shell.reader import read_line

CASES = tomllib.loads((Path(__file__).parents[1] / "data/outcomes.toml").read_text(encoding="utf-8"))["cases"]


def results(line, output, code=0):
    commands = read_line(line, "/shop", "/home/user")
    checks = {at: check for at, command in enumerate(commands) if (check := check_of(command, ()))}
    event = PostExecute("s", "c", ShellTool(command=line), "ok", code, output)
    return list(read_results(commands, checks, event).values())


@pytest.mark.parametrize(("line", "output", "outcomes"), [pytest.param(*row, id=name) for name, *row in CASES])
def test_outcome(line, output, outcomes):
    assert [result.outcome for result in results(line, output)] == outcomes.split()


@pytest.mark.parametrize("output", [None, "", "\n"])
def test_a_result_with_no_exit_code_and_no_output_is_no_pass(output):
    assert results("pytest", output, code=None)[0].outcome == "inconclusive"


def test_only_numbers_with_a_unit_of_time_or_rate_are_kept():
    output = "old 41 ms, new 17.5ms; 1,200 req/s, 2.4x faster; 99 rows, 3 samples, v1.2.3s"
    assert results("python bench.py", output)[0].summary.measures == (41, 17.5, 1200, 2.4)


CI = {
    "green": ("gh pr checks", "fail-fast\tpass\t4s\nlint\tskipping\t0", "passed"),
    "red": ("gh pr checks 7", "test\tpass\t4s\nlint\tfail\t9s", "failed"),
    "pending": ("gh pr checks", "test\tpass\t4s\nlint\tpending\t0", "inconclusive"),
    "watched to the end": ("gh run watch 1", "* main CI\nRefreshing run status every 3 seconds.\n✓ main CI", "passed"),
    "the latest of a list": ("gh run list", "completed\tsuccess\tFix\ncompleted\tfailure\tAdd", "passed"),
    "as JSON": ("gh run view 1 --json conclusion", '{"conclusion":"failure"}', "failed"),
    "a log": ("gh run view 1 --log", "test\tpass\t", None),
    "no answer": ("gh pr checks", "no checks reported", None),
}


@pytest.mark.parametrize("name", CI)
def test_ci(name):
    line, output, outcome = CI[name]
    assert ci_outcome(line.split(), output) == outcome


@pytest.mark.parametrize("tool", ["browser_tabs", "tabs_context_mcp", "list_pages", "browser_close", "browser_install"])
def test_a_browsers_chores_run_no_code(tool):
    assert not runs_code(f"mcp__chrome__{tool}")


@pytest.mark.parametrize("tool", ["browser_navigate", "take_screenshot", "read_page", "list_console_messages"])
def test_using_a_page_runs_its_code(tool):
    assert runs_code(f"mcp__chrome__{tool}")
