"""Which command of a call made a change that a scan found, if any did.

A command that names the file made it. Failing that, the file's time says whether it changed during the call, and then
the last command that can write made it. That is a guess: a person who saves a file while the agent's script runs is
taken for the script. Tests and linters are not believed to write source code.
"""

from collections.abc import Sequence
from fnmatch import fnmatchcase
from typing import Literal, NamedTuple

from jev_server.model.commands import UNKNOWN
from jev_server.model.paths import inside, resolve
from jev_server.model.step import Step
from jev_server.model.text import word_set
from jev_server.model.world import ABSENT, CLOCK_TICK_NS, Difference
from jev_server.programs.acts.installs import INSTALLERS
from jev_server.programs.scripts import inline_code, may_write
from jev_server.record.own_scripts import script_of
from jev_server.record.ownership import OWING, UNSEEN, kind_of
from jev_server.record.reading import Part, flattened
from jev_server.record.scans import is_waiting

ONLY_ASKS = word_set("--help --version config doc env freeze info list ls metadata outdated search show tree view why")
BROUGHT = ("checkout", "stash", "unstash", "restore", "format")

Author = Literal[
    "agent",  # It is the agent's work.
    "run",  # A run left it behind, like a lock file or a report, so it does not make that run stale.
    "tool",  # The agent's git or formatter brought it about, and it holds no new work.
    "other",
]


class Origin(NamedTuple):
    before: int
    """The command that it precedes. One past the last is the end of the call."""
    author: Author


class Attribution:
    def __init__(self, step: Step, parts: Sequence[Part], began_ns: int) -> None:
        """`began_ns` is 0 if the call's start was not seen."""
        self.step, self.parts, self.began_ns = step, parts, began_ns
        self.runners = [index for index, part in enumerate(parts) if not part.command.inert]
        self.writers = [index for index in self.runners if self._may_write(parts[index])]
        self.maintainers = [index for index, part in enumerate(parts) if _maintains_files(part)]
        self.effects = [[effect for each in flattened([part]) for effect in each.effects] for part in parts]
        self.patched = {
            resolve(part.command.cwd, name): index
            for index, part in enumerate(parts)
            for name in script_of(step.session, part).writes
        }

    def origin(self, difference: Difference) -> Origin | None:
        """None if the call had no part in it."""
        if difference.by_other:
            return None
        surely, maybe = self._changed_meanwhile(difference)
        if named := self._named(difference.path, maybe):
            return named
        # Beside a test run, only what a package manager changes is its doing.
        is_code = kind_of(self.step.session, difference.path) in ("code", "test")
        if maybe and self.maintainers and not self.writers and not (self.runners and is_code):
            return self._maintained(difference)
        if not (maybe if self.writers else surely and self.began_ns and self.runners and difference.after != ABSENT):
            return None
        return self._by_a_run(difference)

    def _by_a_run(self, difference: Difference) -> Origin:
        index, kind = (self.writers or self.runners)[-1], kind_of(self.step.session, difference.path)
        check, is_new = self.parts[index].check, difference.before == ABSENT
        if kind in OWING and not is_new:
            return Origin(index + 1, "agent" if self.writers else "other")
        if check and not self.writers and check.kind != "build" and kind in (*OWING, "docs"):
            return Origin(index, "other")
        return Origin(index, "run" if check and kind not in OWING else "agent")

    def _maintained(self, difference: Difference) -> Origin:
        """A package manager rewrites lock files and lays out new projects, and a commit's hooks reformat."""
        index = self.maintainers[-1]
        is_new_code = difference.before == ABSENT and kind_of(self.step.session, difference.path) in OWING
        return Origin(index + 1, "agent" if is_new_code else "tool")

    def _changed_meanwhile(self, difference: Difference) -> tuple[bool, bool]:
        """Whether it surely changed during the call, and whether it may have."""
        session, began = self.step.session, self.began_ns
        edited = is_waiting(session, difference.path)
        if edited and difference.after.partition(":")[0] == session.files.get(difference.path, UNSEEN).left:
            return False, False
        if difference.changed_ns > self.step.world.now_ns + 1_000_000_000:  # The file system has a clock of its own.
            return False, not edited
        surely = (difference.after == ABSENT and not edited) or (difference.changed_ns > began if began else not edited)
        return surely, surely or (not edited and difference.changed_ns > began - CLOCK_TICK_NS)

    def _named(self, path: str, maybe: bool) -> Origin | None:
        session = self.step.session
        for index in reversed(range(len(self.parts))):
            for effect in self.effects[index]:
                paths = effect.changed_paths
                if path not in paths and not (maybe and any(_selects(each, path) for each in paths)):
                    continue
                part = self.parts[index]
                is_log = part.check and effect in part.command.effects
                if effect.kind in BROUGHT and not is_waiting(session, path):
                    return Origin(index + (not is_log), "tool")
                return Origin(
                    index + (not is_log), "run" if is_log and kind_of(session, path) not in OWING else "agent"
                )
            if self.patched.get(path) == index:
                return Origin(index + 1, "agent")
        return None

    def _may_write(self, part: Part) -> bool:
        check, files = part.check, self.step.world.files
        if not check or check.kind != "script":
            return not check
        code = inline_code(part.command) or (files.read(check.targets[0]) if files and check.targets else None)
        return code is None or may_write(code)


def may_change_files(part: Part) -> bool:
    return bool(part.effects) or not part.command.inert or _maintains_files(part)


def _maintains_files(part: Part) -> bool:
    """It runs none of the project's code, and yet may change files that it does not name."""
    command = part.command
    manages = command.program in INSTALLERS and not set(command.argv[1:2]) & ONLY_ASKS and len(command.argv) > 1
    return command.inert and (manages or "commit" in part.kinds or command.argv[:3] == ("gh", "pr", "checkout"))


def _selects(pattern: str, path: str) -> bool:
    return inside(path, pattern) or fnmatchcase(path, pattern.replace(UNKNOWN, "*") + "*")
