"""A real editor, run by a script that prints what it shows, and the story that each editor has to follow."""

import json
import os
import subprocess
import threading
import time
from contextlib import contextmanager
from pathlib import Path

from tests.real_editors.agent import CAP, DISCOUNT

HERE = Path(__file__).parent
PLUGINS = HERE.parents[1] / "editors"
CACHE = Path(os.environ.get("JEV_TEST_CACHE", ".cache")).absolute()
PATIENCE_S = 60


class Editor:
    def __init__(self, process):
        self.process, self.shown, self.actions = process, {}, 0
        threading.Thread(target=self._read, daemon=True).start()

    def _read(self):
        for line in self.process.stdout:
            self.shown = json.loads(line)

    def shows(self, **wanted):
        """Waits until each text is part of what is shown, and each other value equal to it."""
        deadline = time.monotonic() + PATIENCE_S
        while not all(_fits(value, self.shown.get(key)) for key, value in wanted.items()):
            assert self.process.poll() is None, "the editor ended"
            assert time.monotonic() < deadline, f"wanted {wanted}, and it shows {self.shown}"
            time.sleep(0.05)

    def do(self, action, argument):
        print(json.dumps([action, argument]), file=self.process.stdin, flush=True)
        self.actions += 1
        self.shows(done=self.actions)


def _fits(wanted, shown):
    return wanted in (shown or "") if isinstance(wanted, str) else wanted == shown


@contextmanager
def running(command, folder, environment):
    pipes = {"stdin": subprocess.PIPE, "stdout": subprocess.PIPE, "text": True}
    with subprocess.Popen(command, cwd=folder, env=environment, **pipes) as process:
        try:
            yield Editor(process)
        finally:
            process.kill()


def edit_after_a_pass(agent, editor):
    agent.edit(*DISCOUNT)
    agent.run()
    editor.shows(state="jev: proven", marked=[])
    agent.edit(*CAP)
    editor.shows(state="jev: stale", marked=[16])


def rerun(agent, editor):
    agent.run()
    editor.shows(state="jev: proven", marked=[])
