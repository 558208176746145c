"""What is read from programs' output. The samples are in tests/data/runner_output.toml."""

import tomllib
from pathlib import Path

import pytest
from hypothesis import given
from hypothesis import strategies as st

from jev_server.evidence.runners import read_summary
from jev_server.model.checks import Summary

SAMPLES = tomllib.loads((Path(__file__).parent / "data/runner_output.toml").read_text(encoding="utf-8"))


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
    assert read_summary(output) == Summary("failed", failing=("TestFirst",), started=True, kind="test")


def test_a_secret_in_an_error_is_redacted():
    output = "Traceback (most recent call last):\n  File 'a'\nOSError: postgres://me:hunter22@db refused"
    assert read_summary(output).error == "OSError: postgres://me:[redacted]@db refused"


LINES = sorted({line for sample in SAMPLES.values() for line in sample["output"].split("\n")})


@given(st.lists(st.sampled_from(LINES) | st.text(max_size=10), max_size=12), st.sampled_from(["\n", " ", "\r"]))
def test_any_mix_of_lines_is_read_consistently(lines, separator):
    summary = read_summary(separator.join(lines))
    assert not summary.failed or summary.outcome == "failed"
    assert summary.outcome != "empty" or not summary.passed
    assert (summary.outcome is None) == (summary.kind is None)
