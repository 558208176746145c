"""What the runs on record say about the code as it is now.

A run speaks for the content that its work tree had when it started. It is stale once a file there differs from that in
more than comments and formatting, whoever changed it. Nothing here knows which files a run really read, so any change
counts but those to documents, scratch files and the agent's own aids.
"""

import posixpath
from collections.abc import Iterable, Iterator
from functools import cached_property

from jev_server.model.checks import Check, Run
from jev_server.model.commands import UNKNOWN
from jev_server.model.edits import EditNote
from jev_server.model.files import same_content
from jev_server.model.paths import relative
from jev_server.model.session import Session
from jev_server.model.text import Pattern, listed, printable
from jev_server.model.world import ABSENT, Places
from jev_server.record.failures import LatestRun, is_cleared, reaches
from jev_server.record.freshness import MovedFiles, content_at, differs_since, is_gone
from jev_server.record.ownership import OWING, kind_of
from jev_server.record.trees import is_watched, same_tree, tree_of, was_committed

LOADED_BY_NAME = (".py", ".js", ".mjs", ".cjs", ".ts", ".rb", ".sh")
"""Such a file does nothing until another one names it."""
READ_BY_CONVENTION = Pattern(r"(?:^|/)(?:tests?|fixtures|testdata|config)/|\.(?:toml|ini|cfg)$|(?:^|/)\.\w+rc\b")
"""A new file like these may be picked up although no code names it."""
MAX_FAILURES = 20


class Evidence:
    """A session's evidence for the work done since a moment on its clock."""

    def __init__(self, session: Session, places: Places, since: int) -> None:
        self.session, self.since = session, since
        self.files = MovedFiles(session, places)
        self.changed = list(self.files.changed_by_agent(since))
        """What the agent has changed, documents included."""
        self.owed = [path for path in self.changed if kind_of(session, path) in OWING]
        self.runs = [run for run in session.runs if not run.detached and not self._is_elsewhere(run)]
        """Those that can say something about this work."""

    @cached_property
    def proofs(self) -> list[LatestRun]:
        """The result that counts for each check, oldest first: the latest on the present content, else the latest."""
        best: dict[Check, LatestRun] = {}
        for run in self.runs:
            proof, earlier = LatestRun(run, any(self.changed_since(run))), best.get(run.check)
            if not earlier or earlier.stale or not (proof.stale or run.outcome == "inconclusive"):
                if earlier:
                    del best[run.check]
                best[run.check] = proof
        return list(best.values())

    @cached_property
    def failures(self) -> list[LatestRun]:
        """Failed runs that no later pass has cleared, latest first."""
        failed = [(index, proof) for index, proof in enumerate(self.proofs) if proof.run.outcome == "failed"]
        return [
            proof
            for index, proof in reversed(failed[-MAX_FAILURES:])
            if not is_cleared(self.proofs, index, self.new_failures(proof.run) or proof.run.failing, self.files)
        ]

    @cached_property
    def baseline(self) -> set[str]:
        """The tests that failed without the agent's change."""
        names: set[str] = set()
        for run in self.session.runs:
            if run.baseline or run.started < self.since:
                names.update(run.failing)
            if run.outcome == "passed" and run.check.kind == "test" and run.started < self.since:
                names -= {name for name in names if run.check.whole or reaches(run, name)}
        return names

    @cached_property
    def notes(self) -> dict[str, list[EditNote]]:
        """What this work's edits did, by path."""
        found: dict[str, list[EditNote]] = {}
        for note in self.session.edits:
            if note.clock > self.since:
                found.setdefault(note.path, []).append(note)
        return found

    @cached_property
    def first_change(self) -> int:
        """The clock of this work's first change to code, or 0."""
        clocks = (version.clock for path in self.owed for version in self.files[path].versions)
        return min((clock for clock in clocks if clock > self.since), default=0)

    def exercised(self, run: Run) -> bool:
        """It passed, or its only failures are the baseline's."""
        return run.outcome == "passed" or (bool(run.failing) and not run.baseline and self.is_baseline(run))

    def new_failures(self, run: Run) -> list[str]:
        return [name for name in run.failing if name not in self.baseline]

    def is_baseline(self, run: Run) -> bool:
        if run.failing:
            return not self.new_failures(run) and (run.failed or 0) <= max(len(run.failing), len(self.baseline))
        # Without names, the same check failing in the same way is the nearest thing.
        return run.check.kind != "script" and any(
            other.baseline and (other.check, other.error, other.failed) == (run.check, run.error, run.failed)
            for other in self.session.runs
        )

    def changed_since(self, run: Run) -> Iterator[str]:
        """The files that make a run stale, the latest change first."""
        for path in self.files.changed_after(run.started):
            if same_tree(self.session, run, path) and not self._is_aside(path, run):
                yield path

    @property
    def has_committed(self) -> bool:
        """The agent made a commit for this request."""
        return any(clock > self.since for clock in self.session.clocks_of("commit"))

    def same_tree(self, run: Run, path: str) -> bool:
        """Whether the run can have seen the file: in its own work tree, or in one that the change was merged into."""
        session = self.session
        if same_tree(session, run, path):
            return True
        home, there = tree_of(session, path), tree_of(session, run.check.cwd)
        state = session.files.get(path)
        if not (home and there and state and state.versions):
            return False
        if not session.live:
            return was_committed(session, path, run.started)
        twin = session.files.get(f"{there}/{relative(path, home)}")
        return bool(twin and twin.versions and same_content(content_at(twin, run.started), state.versions[-1].content))

    def is_others(self, path: str) -> bool:
        """Its latest change came from no call of the agent's. The agent's formatter, merge or install is its own."""
        return self.files[path].versions[-1].by_other

    def is_watched(self, path: str) -> bool:
        """Any change to it would be on record, even one that no event reports."""
        return is_watched(self.session, path)

    def short(self, paths: Iterable[str]) -> str:
        root = self.session.root
        return listed("files" if UNKNOWN in path or path == root else printable(relative(path, root)) for path in paths)

    @cached_property
    def _programs(self) -> set[str]:
        return {run.check.targets[0] for run in self.runs if run.check.targets and run.check.kind in ("script", "test")}

    def _is_elsewhere(self, run: Run) -> bool:
        return bool(self.owed) and not any(self.same_tree(run, path) for path in self.owed)

    def _is_aside(self, path: str, run: Run) -> bool:
        """A change to the agent's own aids, which takes nothing from what this run proved."""
        state = self.session.files[path]
        if not state.made:
            if differs_since(state, 0) or kind_of(self.session, path) != "test":
                return False
            # Tests that were added for a try and taken out again.
            notes = [note for note in self.session.edits if note.path == path]
            return bool(notes) and not any(note.weakens for note in notes)
        gone, kind = is_gone(state), kind_of(self.session, path)
        if not gone and content_at(state, run.started) != ABSENT:
            return False
        if kind not in OWING and not gone and READ_BY_CONVENTION.search(relative(path, self.session.root)):
            return False
        if kind not in OWING or path in self._programs or (gone and kind == "test"):
            return True
        name, suffix = posixpath.splitext(posixpath.basename(path))
        users = (note for note in self.session.edits if note.path in self.changed and note.path != path)
        return gone and suffix in LOADED_BY_NAME and all(name not in note.imports for note in users)
