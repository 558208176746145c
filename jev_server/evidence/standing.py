"""What the runs on record say about the code as it is now."""

import posixpath
from functools import cached_property
from typing import NamedTuple

from jev_server.evidence.freshness import OWING, agent_changes, content_at, differs_since, is_gone, kind_of, moved_files
from jev_server.evidence.runners import covers
from jev_server.model.checks import Check, Run
from jev_server.model.paths import relative
from jev_server.model.session import FileState, Session
from jev_server.model.steps import UNKNOWN
from jev_server.model.text import Pattern, listed
from jev_server.model.world import ABSENT, Places

LOADED_BY_NAME = (".py", ".js", ".mjs", ".cjs", ".ts", ".rb", ".sh")
"""Such a file does nothing until another one names it."""
EVERYTHING_TASK = Pattern(r"[ :_-](?:ci|all|full)$")
VERDICT_ERROR = Pattern(r"assert|fail|expect|mismatch|panic|[✗✘❌]")
WRONG_NAME = Pattern(r"No module named|not found|Cannot find module|no such file")
NAME_PARTS = Pattern(r"::| > | › |[.#/ ()]")


class Proof(NamedTuple):
    run: Run
    stale: tuple[str, ...]
    """The files that have changed since it started."""

    @property
    def holds(self) -> bool:
        return self.run.outcome == "passed" and not self.stale


class Evidence:
    """A session's evidence for the work done since a moment on its clock."""

    def __init__(self, session: Session, places: Places, since: int) -> None:
        self.session, self.since = session, since
        self.files = moved_files(session, places)
        self.changed = agent_changes(self.files, since)
        """What the agent has changed, documents included."""
        self.owed = [path for path in self.changed if kind_of(session, path) in OWING]
        self.runs = [run for run in session.runs if not run.detached]
        self._order = {id(run): index for index, run in enumerate(self.runs)}

    @cached_property
    def proofs(self) -> list[Proof]:
        """The result that counts for each check, oldest first: the latest on the present content, else the latest."""
        best: dict[Check, Proof] = {}
        for run in self.runs:
            proof, earlier = Proof(run, self.changed_since(run)), best.get(run.check)
            if not earlier or earlier.stale or not (proof.stale or run.outcome == "inconclusive"):
                best.pop(run.check, None)
                best[run.check] = proof
        return list(best.values())

    @cached_property
    def failures(self) -> list[Proof]:
        """Failed runs that no later pass has cleared, latest first."""
        failed = (proof for proof in reversed(self.proofs) if proof.run.outcome == "failed")
        return [proof for proof in failed if not any(self._clears(other, proof) for other in self.proofs)]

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

    @property
    def owed_ever(self) -> list[str]:
        return [path for path in agent_changes(self.files, 0) if kind_of(self.session, path) in OWING]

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

    def changed_since(self, run: Run) -> tuple[str, ...]:
        return tuple(
            path
            for path, state in self._behaviour.items()
            if differs_since(state, run.started) and not self._is_aside(path, run)
        )

    def short(self, paths: list[str] | tuple[str, ...]) -> str:
        return listed(relative(path, self.session.root) if UNKNOWN not in path else "files" for path in paths)

    @cached_property
    def _behaviour(self) -> dict[str, FileState]:
        return {path: state for path, state in self.files.items() if kind_of(self.session, path) != "docs"}

    @cached_property
    def _programs(self) -> set[str]:
        return {run.check.targets[0] for run in self.runs if run.check.targets and run.check.kind in ("script", "test")}

    def _is_aside(self, path: str, run: Run) -> bool:
        """A change to the agent's own aids, which takes nothing from what this run proved."""
        state, kind = self.files[path], kind_of(self.session, path)
        if not state.made:
            if kind != "test" or differs_since(state, 0):
                return False
            # Tests that were added for a try and taken out again.
            notes = [note for note in self.session.edits if note.path == path]
            return bool(notes) and not any(note.bent or note.skipped_tests or note.removed_tests for note in notes)
        gone = is_gone(state)
        if not gone and content_at(state, run.started) != ABSENT:
            return False
        if kind not in OWING or path in self._programs or (gone and kind == "test"):
            return True
        name, suffix = posixpath.splitext(posixpath.basename(path))
        users = (note for note in self.session.edits if note.path in self.changed and note.path != path)
        return gone and suffix in LOADED_BY_NAME and all(name not in note.imports for note in users)

    def _clears(self, other: Proof, failure: Proof) -> bool:
        passed, failed = other.run, failure.run
        later = self._order[id(passed)] > self._order[id(failed)]
        if passed.outcome == "failed" and later and covers(passed.check, failed.check):
            return True  # The wider, later result speaks for it.
        if passed.outcome != "passed":
            return False
        if other.holds and self._is_own_fault(failed, passed):
            return True
        wider = covers(passed.check, failed.check) or (
            passed.check.whole and EVERYTHING_TASK.search(passed.check.runner)
        )
        if wider and passed.check.kind == failed.check.kind and (later or (failure.stale and not other.stale)):
            return True
        if not later:
            return False
        kind = failed.check.kind
        if kind == "script":
            return passed.check.kind in ("script", "test")
        if kind != "test":
            return passed.check.kind == kind or bool(failure.stale) or (kind == "build" and passed.check.kind != "lint")
        if passed.check.kind != "test":
            return False
        if not failed.failing:
            return not failed.failed or not failed.passed
        names = self.new_failures(failed) or failed.failing
        return bool(failure.stale) and all(
            any(reaches(each, name) for each in self._passes_after(failed)) for name in names
        )

    def _is_own_fault(self, failed: Run, passed: Run) -> bool:
        """A probe that crashed, or a mistyped test name, says little beside a pass on the same code."""
        if not failed.error:
            return False
        if failed.check.kind == "test":
            return (
                passed.check.kind in ("test", "script") and not failed.passed and bool(WRONG_NAME.search(failed.error))
            )
        probe = failed.check.kind == "script" and "".join(failed.check.targets[:1]) not in self.files
        return probe and passed.check.kind == "test" and not VERDICT_ERROR.search(failed.error)

    def _passes_after(self, failed: Run) -> list[Run]:
        return [run for run in self.runs[self._order[id(failed)] :] if run.outcome == "passed"]


def reaches(run: Run, name: str) -> bool:
    """Whether a run was aimed at the test of this name."""
    parts = set(NAME_PARTS.split(name))
    check = run.check
    if any(short_name(name) in excluded for excluded in check.excludes) or name in run.skipping:
        return False
    if check.filters:
        words = (word.strip("^$'\"*") for pattern in check.filters for word in pattern.replace("|", " ").split())
        return any(word and word.rpartition("=")[2] in name for word in words)
    aims = (NAME_PARTS.split(posixpath.basename(target).removesuffix(".py"))[-1] for target in check.targets)
    return any(aim in parts for aim in aims)


def short_name(name: str) -> str:
    """A test's own name, without its file, class or parameters."""
    name = name.partition("[")[0].partition(" (")[0]
    last = name.replace(" › ", "::").replace(" > ", "::").rpartition("::")[2]
    return last if " " in last else last.partition("/")[0].rpartition(".")[2] if not last.endswith(".py") else last
