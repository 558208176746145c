"""What is read from programs' output. The samples are in tests/data/runner_output.toml."""

import tomllib
from pathlib import Path

import pytest
from hypothesis import given
from hypothesis import strategies as st

from jev_server.programs.runners import read_summary
from jev_server.programs.runners.closing import closes_well

SAMPLES = tomllib.loads((Path(__file__).parents[1] / "data/runner_output.toml").read_text(encoding="utf-8"))


@pytest.mark.parametrize("name", SAMPLES)
def test_sample(name):
    sample = SAMPLES[name]
    summary = read_summary(sample["output"])
    assert summary.outcome == sample.get("outcome")
    assert [summary.passed, summary.failed, summary.skipped] == sample.get("counts", [None] * 3)
    assert list(summary.failing) == sample.get("failing", [])
    assert list(summary.skipping) == sample.get("skipping", [])
    assert summary.missing == sample.get("missing")
    for field in sample.keys() & {"started", "kind"}:
        assert getattr(summary, field) == sample[field]
    if summary.outcome != "failed":
        assert summary.error == sample.get("error")


@pytest.mark.parametrize("name", SAMPLES)
def test_colours_and_line_endings_change_nothing(name):
    output = SAMPLES[name]["output"]
    dressed = "\r\n".join(f"\x1b[1;32m{line}\x1b[0m" for line in output.split("\n"))
    assert read_summary(dressed) == read_summary(output)


@pytest.mark.parametrize("prefix", ["[test] ", "web:test: ", "packages/api test: ", "app-1  | "])
@pytest.mark.parametrize("name", ["pytest", "jest", "go", "unittest that passes"])
def test_a_task_runners_prefix_changes_nothing(name, prefix):
    output = SAMPLES[name]["output"]
    assert read_summary("".join(prefix + line for line in output.splitlines(keepends=True))) == read_summary(output)


@pytest.mark.parametrize("first", ["pytest", "unittest", "node"])
def test_two_runs_in_one_output_can_be_told_apart(first):
    outputs = [SAMPLES[name]["output"] for name in (first, "unittest that passes")]
    assert read_summary("".join(outputs)).parts == tuple(map(read_summary, outputs))


def test_a_huge_output_keeps_its_start_and_its_summary():
    output = "--- FAIL: TestFirst (0.00s)\n" + "noise\n" * 1_000_000 + "FAIL\tshop\t0.1s\n"
    summary = read_summary(output)
    assert (summary.outcome, summary.failing) == ("failed", ("TestFirst",))


def test_a_secret_in_an_error_is_redacted():
    output = "Traceback (most recent call last):\n  File 'a'\nOSError: postgres://me:hunter22@db refused"
    assert read_summary(output).error == "OSError: postgres://me:[redacted]@db refused"


CLOSINGS = {
    "[info] Tests: succeeded 4, failed 0\n[success] Total time: 3 s": True,
    "[info] Tests: succeeded 3, failed 1\n[error] Total time: 3 s": False,
    "Executed 4 out of 4 tests: 4 tests pass.": True,
    "Executed 4 out of 4 tests: 3 tests pass and 1 fails locally.": False,
    "# PASS:  5\n# FAIL:  0\n# ERROR: 0": True,
    "# PASS:  4\n# FAIL:  0\n# ERROR: 1": False,
    "All tests successful.\nFiles=2, Tests=12\nResult: PASS": True,
    "TOTAL: 12 SUCCESS": True,
    "TOTAL: 1 FAILED, 11 SUCCESS": False,
    "1..2\nok 1 adds\nok 2 rounds": True,
    "1..2\nnot ok 1 adds\nok 2 rounds": False,
    "1..3\nok 1 adds\nok 2 rounds": False,
    "OK\nDestroying test database for alias 'default'...": True,
    "  py: OK (3.2 seconds)\n  congratulations :) (3.3 seconds)": True,
    "......s..   [100%]": True,
    "......F..   [100%]": False,
    "test_case_2 PASSED": False,
    "test 2 passed": False,
    "Ran 0 tests, 0 failed": False,
}


@pytest.mark.parametrize("output", CLOSINGS)
def test_an_unlisted_runners_closing_words(output):
    assert closes_well(output + "\n", started=False) == CLOSINGS[output]


LINES = sorted({line for sample in SAMPLES.values() for line in sample["output"].split("\n")})


@given(st.lists(st.sampled_from(LINES) | st.text(max_size=10), max_size=12), st.sampled_from(["\n", " ", "\r"]))
def test_any_mix_of_lines_is_read_consistently(lines, separator):
    summary = read_summary(separator.join(lines))
    assert not summary.failed or summary.outcome == "failed"
    assert summary.outcome != "empty" or not summary.passed
    assert (summary.outcome is None) == (summary.kind is None)
