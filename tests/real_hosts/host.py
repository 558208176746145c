"""What every driver shares. `drivers/HOST.py` defines `Driver`, a subclass of `Host`."""

import json
import subprocess
import sys
from abc import ABC, abstractmethod
from pathlib import Path

from jev_server.store.catalog import records, stored_sessions
from jev_server.supervisor import Supervisor

HOSTS = Path("/hosts")
"""Where the sandbox shows the pinned hosts."""
JEV_SERVER = Path(sys.executable).with_name("jev-server")


class Host(ABC):
    """One real host with a fresh home, a project and a scripted model.

    A scenario that needs more than the abstract methods runs on the drivers that have it: `resume(prompt)`,
    `create_goal(objective)` and `complete_goal()`, `delegate(task)` and `hand_back()`, `background(command)`,
    `fork(prompt)`, `screen()`, `add_plugin(marketplace)`.
    """

    def __init__(self, folder, model):
        self.name = type(self).__module__.rpartition(".")[2]
        self.folder, self.model = folder, model
        self.home, self.project, self.state = folder / "home", folder / "project", folder / "state"
        self.environment = {
            "HOME": str(self.home),
            "PATH": f"{HOSTS}/node22/bin:/usr/bin:/bin",
            "LANG": "C.UTF-8",
            "SHELL": "/bin/bash",
            "JEV_STATE_DIR": str(self.state),
            "CI": "true",  # Where a host cannot tell, nobody is there.
            "JEV_IDLE_EXIT_S": "20",
        }
        self.home.mkdir()
        self.project.mkdir()

    @abstractmethod
    def configure(self):
        """Points the host at `self.model.url`, by files and `self.environment`. It runs before `jev-server install`."""

    def trust(self):  # noqa: B027
        """What the user does after `jev-server install`, if anything."""

    @abstractmethod
    def shell(self, command):
        """The step that runs a command."""

    @abstractmethod
    def edit(self, path, old, new):
        """The list of steps that replace one whole line of a project file."""

    @abstractmethod
    def run(self, prompt):
        """Plays a user's turn in a new session to its end, steers included. Returns what the host printed."""

    def call(self, *command, check=True, log=True):
        done = subprocess.run(
            command,
            cwd=self.project,
            env=self.environment,
            stdin=subprocess.DEVNULL,
            stdout=subprocess.PIPE,
            stderr=subprocess.STDOUT,
            text=True,
            timeout=180,
        )
        if log:
            with (self.folder / "output.txt").open("a") as file:
                print("$", *command, f"\n{done.stdout}", file=file)
        assert not (check and done.returncode), done.stdout
        return done.stdout

    def write(self, path, content):
        """A relative path is in the home folder. Content that is not text is written as JSON."""
        (self.home / path).parent.mkdir(parents=True, exist_ok=True)
        (self.home / path).write_text(content if isinstance(content, str) else json.dumps(content, indent=2))

    def session(self):
        return Supervisor(self.state).session(stored_sessions(self.state)[0].id)

    def replies(self, method):
        """The supervisor's journalled answers to one method, oldest first. A plain "allow" of a tool is not kept."""
        journalled = (record for stored in reversed(stored_sessions(self.state)) for record in records(stored.path))
        holders = (each for record in journalled if record["method"] == method for each in (record, *record["facts"]))
        return [holder["reply"] for holder in holders if holder.get("reply")]
