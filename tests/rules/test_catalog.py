"""Every rule explains itself, has cases of both kinds, and is in the manual."""

import inspect
import tomllib
from pathlib import Path

import pytest

from jev_server.cli.main import run_command
from jev_server.cli.rules import manual_page
from jev_server.rules.catalog import RULES

TESTS = Path(__file__).parents[1]


@pytest.mark.parametrize("rule", RULES.values(), ids=RULES)
def test_a_rule_has_its_own_file_and_says_why_it_exists(rule):
    summary, _, reason = rule.explanation.partition("\n\n")
    assert rule.find.__module__.rpartition(".")[2] == rule.id.replace("-", "_")
    assert summary.endswith(".") and "\n" not in summary and reason
    assert all(map(inspect.getdoc, rule.exceptions))


@pytest.mark.parametrize("name", RULES)
def test_a_rule_has_cases_that_fire_and_that_do_not(name):
    (file,) = TESTS.glob(f"scenarios/*/{name}.toml")
    steps = [step for case in tomllib.loads(file.read_text("utf-8"))["case"] for step in case["steps"]]
    fired = [step.get("want", {}).get("rule") == name for step in steps if "expect" in step or "want" in step]
    assert any(fired) and not all(fired)


def test_the_manual_is_written_from_the_rules():
    assert (TESTS.parent / "docs/rules.md").read_text("utf-8") == manual_page(), "run `make docs`"


def test_the_command_lists_the_rules_and_explains_one(capsys):
    assert run_command(["rules"]) == 0
    assert [line.split()[0] for line in capsys.readouterr().out.splitlines() if line.startswith(" ")] == list(RULES)
    assert run_command(["rules", "stale-pass"]) == 0
    assert "`change-called-untested`: The answer says" in capsys.readouterr().out
    assert run_command(["rules", "stale_pass"]) == 2
    assert "`jev-server rules` lists them" in capsys.readouterr().err
