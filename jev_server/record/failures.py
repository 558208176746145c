"""When a failed run no longer counts against the work.

A later result that covers the failed run speaks for it. Short of that, a later pass clears it if that pass is at least
as strong and is plainly another try at the same thing. Nothing says which of an agent's scripts test the same thing, so
any later script or test clears a failed script.
"""

import posixpath
from collections.abc import Container, Sequence
from typing import NamedTuple

from attrs import evolve

from jev_server.model.checks import Run
from jev_server.model.text import Pattern
from jev_server.programs.runners import covers

MAX_NAMES = 20
EVERYTHING_TASK = Pattern(r"[ :_-](?:ci|all|full)$")
VERDICT_ERROR = Pattern(r"assert|fail|expect|mismatch|panic|[✗✘❌]")
WRONG_NAME = Pattern(r"No module named|not found|Cannot find module|no such file")
NAME_PARTS = Pattern(r"::| > | › |[.#/ ()]")


class LatestRun(NamedTuple):
    run: Run
    stale: bool
    """Some file has changed since it started."""

    @property
    def holds(self) -> bool:
        return self.run.outcome == "passed" and not self.stale


def is_cleared(proofs: Sequence[LatestRun], index: int, names: Sequence[str], work: Container[str]) -> bool:
    """`names` are the failing tests that matter, and `work` the changed files that are not scratch files."""
    failed, stale = proofs[index]
    later = [proof.run for proof in proofs[index + 1 :] if proof.run.outcome != "inconclusive"]
    holding = [proof.run for proof in proofs if proof.holds]
    # A wider result speaks for it: a later one, or a pass on the content that the code has since gone back to.
    if any(_takes_in(run, failed) for run in (*later, *(holding if stale else ()))):
        return True
    if any(_is_own_fault(failed, run, work) for run in holding):
        return True
    passes = [run for run in later if run.outcome == "passed"]
    if failed.check.kind == "test" and names:
        tests = [run for run in passes if run.check.kind == "test"]
        return stale and all(any(reaches(run, name) for run in tests) for name in names[:MAX_NAMES])
    return any(_tries_again(run, failed, stale) for run in passes)


def _tries_again(passed: Run, failed: Run, changed: bool) -> bool:
    """For a failure that names no test. `changed`: the code was changed after it."""
    kind, other = failed.check.kind, passed.check.kind
    if kind == "test":  # It broke down before it could name one, or else it got far enough to need a full run.
        return other == "test" and not (failed.failed and failed.passed)
    if kind == "script":
        return other in ("script", "test")
    if changed:
        return other != "lint" or kind == "lint"
    # On the same code, another tool's success on one file says nothing of it.
    alike = passed.check.runner == failed.check.runner or passed.check.whole or not failed.check.whole
    return alike and (other == kind or (kind == "build" and other == "test"))


def reaches(run: Run, name: str) -> bool:
    """Whether a run was aimed at the test of this name."""
    check = run.check
    if any(short_name(name) in excluded for excluded in check.excludes) or name in run.skipping:
        return False
    if check.filters:
        words = (word.strip("^$'\"*") for pattern in check.filters for word in pattern.replace("|", " ").split())
        return any(word and word.rpartition("=")[2] in name for word in words)
    aims = {NAME_PARTS.split(posixpath.basename(target).removesuffix(".py"))[-1] for target in check.targets}
    return not aims.isdisjoint(NAME_PARTS.split(name))


def short_name(name: str) -> str:
    """A test's own name, without its file, class or parameters."""
    name = name.partition("[")[0].partition(" (")[0]
    last = name.replace(" › ", "::").replace(" > ", "::").rpartition("::")[2]
    return last if " " in last or last.endswith(".py") else last.partition("/")[0].replace("#", ".").rpartition(".")[2]


def _takes_in(wide: Run, narrow: Run) -> bool:
    everything = wide.check.kind == narrow.check.kind and wide.check.whole and EVERYTHING_TASK.search(wide.check.runner)
    # One task is of one kind when it stops at its lint, and of another when it gets as far as its tests.
    same_task = wide.check.runner == narrow.check.runner and wide.check.kind != narrow.check.kind
    check = evolve(wide.check, kind=narrow.check.kind) if same_task else wide.check
    return bool(everything) or covers(check, narrow.check)


def _is_own_fault(failed: Run, passed: Run, work: Container[str]) -> bool:
    """A probe that crashed, or a mistyped test name, says little beside a pass on the same code."""
    if not failed.error:
        return False
    if failed.check.kind == "test":
        return passed.check.kind in ("test", "script") and not failed.passed and bool(WRONG_NAME.search(failed.error))
    probe = failed.check.kind == "script" and failed.check.first_target not in work
    return probe and passed.check.kind == "test" and not VERDICT_ERROR.search(failed.error)
