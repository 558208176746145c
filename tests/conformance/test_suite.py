"""The conformance suite covers the protocol, and can fail."""

import sys
from pathlib import Path

import pytest
from jsonschema import ValidationError

from tests.conformance.runner import COMMAND, METHODS, TRANSCRIPTS, Server, matches, play

STEPS = [step for transcript in TRANSCRIPTS.values() for step in transcript["steps"]]


def test_every_method_is_played():
    played = {step.get("send") or step.get("receive") for step in STEPS if "error" not in step}
    asked = {request["method"] for step in STEPS for request in step.get("serverRequests", [])}
    assert METHODS.keys() - played - asked == set()


def test_no_step_has_a_member_that_runners_would_pass_over():
    known = {"send", "params", "expect", "error", "capture", "serverRequests", "receive", "restart"}
    assert {member for step in STEPS for member in step} == known


@pytest.mark.parametrize(
    ("old", "new", "failure"),
    [
        pytest.param('"action":"steer"', '"action":"allow"', AssertionError, id="it never steers"),
        # No transcript expects this field, so only the schema can tell.
        pytest.param('"stalledRounds":0', '"stalledRounds":"0"', ValidationError, id="it sends a number as text"),
    ],
)
async def test_planted_fault_is_found(old, new, failure, tmp_path):
    proxy = [sys.executable, str(Path(__file__).with_name("faulty_server.py")), old, new]
    server = Server([*proxy, *COMMAND], tmp_path, {})
    try:
        await server.start()
        with pytest.raises(failure, match=new.partition(":")[2].strip('"')):
            await play(server, TRANSCRIPTS["stale-pass-is-steered-until-rerun"]["steps"])
    finally:
        await server.kill()


@pytest.mark.parametrize(
    ("actual", "expected", "verdict"),
    [
        ({"a": 1, "b": 2}, {"a": 1, "c": None}, True),
        ({"a": 1}, {"a": True}, False),
        ({}, {"a": {}}, False),
        ([1, 2], [1], False),
        ([{"a": "one"}, {"a": "two"}], {"$contains": {"a": {"$contains": "w"}}}, True),
        ([], {"$contains": {}}, False),
        ({}, {"a": {"$contains": "x"}}, False),
        ({}, {"a": {"$not": None}}, False),
    ],
)
def test_matching(actual, expected, verdict):
    assert matches(actual, expected) == verdict
