"""`protocol/README.md` agrees with the code, and its client runs."""

import os
import re
import subprocess
import sys
from pathlib import Path

import pytest

from tests.conformance.runner import METHODS, PROTOCOL, SCHEMA

PAGE = (PROTOCOL / "README.md").read_text(encoding="utf-8")
TYPES = SCHEMA["$defs"]


def section(title):
    return re.search(rf"(?ms)^#+ {re.escape(title)}\n(.*?)(?=^#|\Z)", PAGE)[1]


def first_column(text):
    return re.findall(r"(?m)^\| `([^`]+)` \|", text)


def test_every_finding_code_is_explained():
    assert first_column(section("Finding codes")) == TYPES["FindingCode"]["enum"]


def test_every_option_is_explained():
    assert first_column(section("Options")) == list(TYPES["Options"]["properties"])


@pytest.mark.parametrize("name", [name for name, method in METHODS.items() if method["result"]])
def test_each_request_names_all_its_fields(name):
    fields = {field for side in ("params", "result") for field in TYPES[METHODS[name][side]]["properties"]}
    assert fields - {"sessionId"} - set(re.findall(r"\w+", section(f"`{name}`"))) == set()


def test_client_on_the_page_catches_a_stale_pass(tmp_path):
    (client,) = re.findall(r"(?s)```python\n(.*?)```", PAGE)
    assert len(client.splitlines()) < 40
    places = {
        "JEV_STATE_DIR": str(tmp_path),
        "XDG_CONFIG_HOME": str(tmp_path),
        "PATH": str(Path(sys.executable).parent),
    }
    printed = subprocess.check_output(
        [sys.executable, "-S", "-c", client], env=os.environ | places, text=True, timeout=30
    )
    assert f"It prints `{printed.strip()}`." in PAGE
