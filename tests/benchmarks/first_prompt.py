"""The first prompt among 20,000 files that git does not keep, beside plain walks of them."""

import os
import tempfile
from pathlib import Path

from jev_server.store.catalog import journal_path
from jev_server.store.places import state_dir
from tests.benchmarks.methods import Session, started
from tests.benchmarks.timing import race, row, table
from tests.support.repository import make_repository, write_files

FILES = 20_000


def walk(root):
    return [os.path.join(folder, name) for folder, _, names in os.walk(root) for name in names]


def measure(name, root):
    with started() as server:
        stored = journal_path(state_dir(), Session(server, root).begin().id).stat().st_size
        prompt, names, times = race(
            9, lambda: Session(server, root).begin(), lambda: walk(root), lambda: list(map(os.lstat, walk(root)))
        )
    row(name, prompt, names, prompt / names, times, prompt / times, stored / 1000)


def main():
    table("20,000 files", "First prompt, ms", "A walk, ms", "Ratio", "With each file's time, ms", "Ratio", "Stored, kB")
    with tempfile.TemporaryDirectory() as name:
        os.environ.update(HOME=name, XDG_CONFIG_HOME=f"{name}/config", JEV_STATE_DIR=f"{name}/state")
        for each in (20, 1000):
            root = Path(name, f"tree{each}")
            write_files(root, {f"part{number // each}/module{number}.py": "value = 1\n" for number in range(FILES)})
            measure(f"No git, {each:,} to a folder", root)
            hidden = root.rename(root.with_name("moved"))
            hidden.rename(make_repository(root, {"main.py": "value = 1\n"}) / "data")
            measure(f"Untracked, {each:,} to a folder", root)


if __name__ == "__main__":
    main()
