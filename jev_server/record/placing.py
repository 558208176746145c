"""Where in a command line a change that a scan found took place, and whether it was the agent's."""

from collections.abc import Mapping, Sequence
from fnmatch import fnmatchcase
from typing import NamedTuple

from jev_server.model.checks import Check
from jev_server.model.commands import UNKNOWN, Command
from jev_server.model.paths import inside, resolve
from jev_server.model.step import Step
from jev_server.model.world import ABSENT, Difference
from jev_server.record.freshness import OWING, kind_of
from jev_server.record.scans import is_agents
from jev_server.record.scripts import inline_code, may_write, script_of

CLOCK_TICK_NS = 12_000_000
"""File times come from a coarser clock than ours, and may be this much early."""
NOT_NEW_WORK = ("checkout", "stash", "unstash", "restore", "format")


class Place(NamedTuple):
    before: int
    """The command that it precedes. One past the last is the end of the line."""
    by_agent: bool
    by_product: bool = False
    """A run left it behind, like a lock file or a report, so it does not undo that run's proof."""


class Placer:
    def __init__(self, step: Step, commands: Sequence[Command], checks: Mapping[int, Check], began_ns: int) -> None:
        """`began_ns` is 0 if the call's start was not seen."""
        self.step, self.commands, self.checks, self.began_ns = step, commands, checks, began_ns
        self.runners = [index for index, command in enumerate(commands) if not command.inert]
        self.writers = [index for index in self.runners if self._may_write(index)]
        self.patched = {
            resolve(commands[index].cwd, path): index
            for index, check in checks.items()
            for path in script_of(step.session, commands[index], check).writes
        }

    def place(self, difference: Difference) -> Place:
        path, began = difference.path, self.began_ns
        edited = is_agents(self.step.session, path)
        gone = difference.after == ABSENT and not edited
        during = gone or (difference.changed_ns > began if began else not edited)
        maybe = during or (not edited and difference.changed_ns > began - CLOCK_TICK_NS)
        for index in reversed(range(len(self.commands))):
            for effect in self.commands[index].effects:
                paths = effect.changed_paths
                if path in paths or (maybe and any(_reaches(each, path) for each in paths)):
                    runs = index in self.checks
                    return Place(index + (not runs), edited or effect.kind not in NOT_NEW_WORK, runs)
            if self.patched.get(path) == index:
                return Place(index + 1, True)
        if not (maybe if self.writers else during and began and self.runners and not gone):
            return Place(0, edited)
        index = (self.writers or self.runners)[-1]
        by_product = difference.before == ABSENT or kind_of(self.step.session, path) not in OWING
        # Tests and linters leave reports behind, but source code or a document that appears meanwhile is not theirs.
        builds = index in self.checks and self.checks[index].kind == "build"
        leftover = by_product and (builds or kind_of(self.step.session, path) not in (*OWING, "docs"))
        by_agent = edited or bool(self.writers) or leftover
        return Place(index + (not by_product), by_agent, by_product and index in self.checks)

    def _may_write(self, index: int) -> bool:
        check, files = self.checks.get(index), self.step.world.files
        if not check or check.kind != "script":
            return not check
        code = inline_code(self.commands[index]) or (files.read(check.targets[0]) if files and check.targets else None)
        return code is None or may_write(code)


def _reaches(pattern: str, path: str) -> bool:
    return inside(path, pattern) or fnmatchcase(path, pattern.replace(UNKNOWN, "*") + "*")
