"""The generated files are current, and the schema accepts exactly what the server's own reader does."""

import json
from pathlib import Path

import pytest
from jsonschema import Draft202012Validator

from jev_server.model import wire
from jev_server.model.codec import InvalidInput, from_json
from protocol import generate

PROTOCOL = Path(generate.__file__).parent
SCHEMA = json.loads((PROTOCOL / "schema.json").read_text())
CALL = {"sessionId": "s", "callId": "c", "tool": {"kind": "read", "path": "a.py"}, "status": "ok"}


@pytest.mark.parametrize(("name", "content"), generate.files().items(), ids=generate.files())
def test_generated_file_is_current(name, content):
    assert (PROTOCOL / name).read_text() == content, "run `python protocol/generate.py`"


def test_schema_is_a_valid_schema():
    Draft202012Validator.check_schema(SCHEMA)


@pytest.mark.parametrize(
    ("change", "valid"),
    [
        ({}, True),
        ({"exitCode": None, "outputCut": None}, True),
        ({"fromANewerClient": 1}, True),
        ({"tool": {"kind": "other", "name": "search", "input": [1, None]}}, True),
        ({"tool": {"path": "a.py"}}, False),
        ({"tool": {"kind": "shell"}}, False),
        ({"callId": None}, False),
        ({"exitCode": "0"}, False),
        ({"exitCode": True}, False),
        ({"status": "fine"}, False),
    ],
    ids=str,
)
def test_schema_and_reader_agree(change, valid):
    params = CALL | change
    assert Draft202012Validator({**SCHEMA, "$ref": "#/$defs/PostExecute"}).is_valid(params) == valid
    if valid:
        from_json(params, wire.PostExecute)
    else:
        with pytest.raises(InvalidInput):
            from_json(params, wire.PostExecute)
