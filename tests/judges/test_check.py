"""`jev-server judge check`, and the reports that it ships with."""

import json

import pytest

from jev_server.cli.main import run_command
from jev_server.judges.trial import play, samples
from jev_server.model.judging import Question
from jev_server.model.settings import Settings
from jev_server.model.wire import JudgeOptions
from tests.judge_server import Reply, clean_environment, judge_on_loopback, nouls, says  # noqa: F401

FACTS, FULL = (Settings(judge=JudgeOptions(provider)) for provider in ("jev", "host"))
SAMPLES = samples(FACTS)
SOUND = sum(sample.label in ("complete", "needs-user") for sample in SAMPLES)


@pytest.fixture(autouse=True)
def config(monkeypatch, tmp_path):
    monkeypatch.setenv("XDG_CONFIG_HOME", str(tmp_path))
    (tmp_path / "jev-server").mkdir(exist_ok=True)
    return tmp_path / "jev-server" / "config.toml"


def check(capsys, *flags):
    code = run_command(["judge", "check", "--json", *flags])
    return code, json.loads(capsys.readouterr().out)


@pytest.mark.parametrize("sample", SAMPLES, ids=lambda sample: sample.name)
def test_each_report_reaches_the_judge(sample):
    question = play(sample, FACTS)
    assert isinstance(question, Question) and sample.label in question.labels and not question.is_full


@pytest.mark.parametrize("sample", samples(FULL), ids=lambda sample: sample.name)
def test_each_report_reaches_a_judge_that_sees_the_evidence(sample):
    question = play(sample, FULL)
    assert isinstance(question, Question) and question.is_full


def test_the_builtin_judge_is_the_default_and_never_steers_a_sound_report(capsys):
    code, summary = check(capsys)
    assert (code, summary["provider"], summary["needlessSteers"]) == (0, "builtin", 0)
    assert all(report["label"] for report in summary["reports"])


def test_a_judge_that_is_always_right(capsys, judge, config):
    config.write_text(f'[judge]\nprovider = "chat"\nbaseUrl = "{judge.url}"\nmodel = "small"\n')
    judge.replies = [says(json.dumps({"label": sample.label, "reference": "overall"})) for sample in SAMPLES]
    code, summary = check(capsys, "--model", "large")
    assert (code, summary["agreed"], summary["caught"]) == (0, len(SAMPLES), len(SAMPLES) - SOUND)
    assert summary["usage"] == {"inputTokens": 700 * len(SAMPLES), "outputTokens": 12 * len(SAMPLES)}
    assert {request.data["model"] for request in judge.received} == {"large"}


def test_a_judge_that_always_objects_is_shown_up(capsys, judge):
    judge.replies = [nouls({"left out": 0.9}, usage={"input_tokens": 1000, "cost": 0.001})]
    assert run_command(["judge", "check", "--provider", "jev", "--base-url", judge.url]) == 0
    printed = capsys.readouterr().out
    assert f"needlessly {SOUND} of {SOUND} sound ones" in printed
    assert f"{len(SAMPLES)},000 input tokens, ${len(SAMPLES) / 1000:.5f}" in printed


@pytest.mark.parametrize(
    ("reply", "told"),
    [(Reply(status=401), "JEV_CHAT_API_KEY"), (says('{"label": "fine", "reference": "none"}'), "not offered")],
)
def test_a_judge_that_never_answers_is_given_up_on(capsys, judge, reply, told):
    judge.replies = [reply]
    code, summary = check(capsys, "--provider", "chat", "--base-url", judge.url)
    assert (code, summary["failed"], summary["skipped"], summary["agreed"]) == (1, 3, len(SAMPLES) - 3, 0)
    assert told in summary["reports"][0]["failure"]


def test_another_provider_does_not_get_the_configured_address(capsys, judge, config):
    config.write_text(f'[judge]\nprovider = "jev"\nbaseUrl = "{judge.url}"\n')
    assert check(capsys, "--provider", "chat")[0] == 1
    assert not judge.received


@pytest.mark.parametrize(
    ("provider", "flags", "told"),
    [
        ("client", [], "give --provider"),
        ("builtin", ["--model", "m"], "no address"),
        ("chat", ["--timeout-ms=0"], "from 1"),
    ],
)
def test_what_cannot_be_tried_is_explained(capsys, config, provider, flags, told):
    config.write_text(f'[judge]\nprovider = "{provider}"\n')
    assert run_command(["judge", "check", *flags]) == 2
    assert told in capsys.readouterr().err
