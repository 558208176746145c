"""The package as users get it: it serves, hooks, installs and audits with no checkout in sight."""

import json
import os
import shutil
import subprocess
from pathlib import Path

import pytest

from tests.support.repository import make_repository, write_files
from tests.transcripts import Claude

CHECKOUT = Path(__file__).parents[2]
PYTHONS = [shutil.which(name) for name in os.environ.get("JEV_PYTHONS", "python3").split()]


def run(*command, **options):
    return subprocess.run(command, capture_output=True, text=True, **{"check": True, **options}).stdout


@pytest.fixture(scope="module", params=[(python, source) for python in PYTHONS for source in ("wheel", "git")], ids=str)
def programs(request, tmp_path_factory):
    python, source = request.param
    folder = tmp_path_factory.mktemp("installed") / "with space"
    run(python, "-m", "venv", folder)
    pip = (folder / "bin/python", "-m", "pip")
    if source == "wheel":
        run(*pip, "wheel", "--no-deps", "--wheel-dir", folder, CHECKOUT)
    run(*pip, "install", next(folder.glob("*.whl")) if source == "wheel" else f"git+{CHECKOUT.as_uri()}")
    return folder / "bin"


def test_it_serves(programs, tmp_path):
    assert (
        "steer" in run(programs / "jev-server", "replay", CHECKOUT / "examples/stale-pass.jsonl", cwd=tmp_path).lower()
    )


def test_the_installed_hook_steers(programs, tmp_path, monkeypatch):
    monkeypatch.setenv("JEV_IDLE_EXIT_S", "2")
    project = make_repository(tmp_path / "shop")
    run(programs / "jev-server", "install", "claude", cwd=project)
    command = json.loads((Path.home() / ".claude/settings.json").read_text())["hooks"]["Stop"][0]["hooks"][0]["command"]

    def hook(event, **more):
        payload = json.dumps({"session_id": "s", "cwd": str(project), "hook_event_name": event, **more})
        return json.loads(run("sh", "-c", command, input=payload, cwd=project) or "{}")

    hook("UserPromptSubmit", prompt="Fix the discount.")
    write_files(project, {"shop/price.py": "RATE = 0.8\n"})
    written = {"file_path": "shop/price.py", "content": "x"}
    hook("PostToolUse", tool_name="Write", tool_use_id="a", tool_input=written, tool_response={})
    assert hook("Stop", last_assistant_message="All tests pass.")["decision"] == "block"


def test_it_installs_a_plugin(programs, tmp_path):
    run(programs / "jev-server", "install", "pi", cwd=tmp_path)
    assert any("jev" in path.read_text() for path in (Path.home() / ".pi").rglob("*") if path.is_file())


def test_it_audits(programs, tmp_path):
    Claude().ask("Fix it.").edit("cart.py", "a", "b").say("All tests pass.").save(tmp_path / "s.jsonl")
    report = json.loads(run(programs / "jev-server", "audit", "--json", tmp_path, cwd=tmp_path, check=False))
    assert len(report["unsupported"]) == 1
