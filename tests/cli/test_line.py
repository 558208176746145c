"""`status --line` follows the record, and never shows a stale pass as fresh."""

import subprocess
import sys

import pytest

from jev_server.cli.main import run_command
from tests.support.player import Player
from tests.support.repository import make_repository

STORY = [
    ({"user": "Fix net."}, ""),
    ({"edit": "shop/price.py", "old": "0.9", "new": "0.7"}, "jev ! edited, not run yet"),
    ({"run": "pytest", "out": "RED"}, "jev ✗ pytest: 1 failed"),
    ({"edit": "shop/price.py", "old": "0.7", "new": "0.8"}, "jev ! edited, not run yet"),
    ({"run": "pytest", "out": "GREEN"}, "jev ✓ pytest: 3 passed"),
    ({"write": "README.md", "text": "# The shop\n"}, "jev ✓ pytest: 3 passed"),
    ({"stop": "Done."}, "jev ✓ pytest: 3 passed on the final code"),
    ({"outside": {"edit": "shop/basket.py", "old": "sum", "new": "max"}}, "jev ✓ pytest: 3 passed on the final code"),
    ({"user": "And now?"}, "jev ! shop/basket.py changed after pytest"),
    ({"run": "ruff check .", "out": "All checks passed!"}, "jev ! shop/basket.py changed after pytest"),
    ({"stop": "That is all."}, "jev ! shop/basket.py changed after pytest"),
    ({"user": "Hello.", "session": "next"}, ""),
]


@pytest.fixture
def line(tmp_path, monkeypatch, capsys):
    monkeypatch.chdir(make_repository(tmp_path) / "shop")

    def read():
        capsys.readouterr()
        assert run_command(["status", "--line"]) == 0
        return capsys.readouterr().out.rstrip("\n")

    return read


async def test_the_line_follows_the_session(line, tmp_path):
    player = Player(tmp_path)
    for step, expected in STORY:
        await player.play([step])
        assert line() == expected, step
    player.close()
    run_command(["off"])
    assert line() == "jev off"


def test_it_imports_nothing_heavy():
    code = "import sys; from jev_server.cli.main import main; main(); print(*sys.modules)"
    done = subprocess.run([sys.executable, "-c", code, "status", "--line"], capture_output=True, text=True, check=True)
    assert {"argparse", "asyncio", "attrs", "json", "rich"}.isdisjoint(done.stdout.split())
