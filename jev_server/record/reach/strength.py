"""Each changed source file's strength: the strongest fresh run that can have reached it."""

from attrs import frozen

from jev_server.model.checks import CheckKind, Run, Strength
from jev_server.model.world import Files
from jev_server.record.evidence import Evidence

BY_KIND: dict[CheckKind, Strength] = {
    "test": "tested",
    "script": "ran",
    "build": "built",
    "types": "built",
    "lint": "linted",
}


@frozen
class FileStrength:
    path: str
    strength: Strength | None
    run: Run | None = None
    """The run that gives it that strength."""
    missed: str | None = None
    """Why the fresh tests and scripts surely did not reach it, as a clause. None where that cannot be worked out."""
    command: str | None = None
    """The narrowest command that would reach it, if it is not yet `tested` or `ran`."""
    testable: bool = True
    """Its project has tests, as far as is known. Without any, `built` is as much as can be asked."""


def reaches(evidence: Evidence, files: Files | None, run: Run, path: str) -> bool | None:
    """Whether the run can have loaded the file. None where that cannot be worked out."""
    return None


def strengths(evidence: Evidence, files: Files | None) -> list[FileStrength]:
    """One for each of `evidence.owed`."""
    fresh = [latest.run for latest in evidence.proofs if not latest.stale and evidence.exercised(latest.run)]
    best = min(fresh, key=lambda run: list(BY_KIND).index(run.check.kind), default=None)
    return [FileStrength(path, BY_KIND[best.check.kind] if best else None, best) for path in evidence.owed]
