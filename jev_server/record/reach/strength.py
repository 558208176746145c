"""Each changed source file's strength: the strongest fresh run that can have reached it.

A run counts for a file unless it surely did not reach it, so a strength is an upper bound: `tested` means that a test
can have loaded the file, not that it ran the changed lines. A program of unknown purpose counts for nothing.
"""

import shlex
from collections.abc import Callable
from contextlib import suppress
from functools import cache, partial

from attrs import evolve, field, frozen

from jev_server.model.checks import CheckKind, Run, Strength
from jev_server.model.paths import relative
from jev_server.model.secrets import clip
from jev_server.model.world import Files
from jev_server.programs.runners.families import family_of_check, family_of_file
from jev_server.record.evidence import Evidence
from jev_server.record.freshness import differs_since
from jev_server.record.ownership import kind_of
from jev_server.record.reach.graph import Reach
from jev_server.record.reach.programs import is_about_the_project
from jev_server.record.reach.runs import added_tests, reach_of, reader_of, sources_of
from jev_server.record.reach.sources import Sources, TooMuch

BY_KIND: dict[CheckKind, Strength] = {
    "test": "tested",
    "script": "ran",
    "build": "built",
    "types": "built",
    "lint": "linted",
}
KIND_ORDER = tuple(BY_KIND)
STRONGEST_FIRST: tuple[Strength | None, ...] = ("tested", "ran", "built", "linted", None)
MOST_RUNS = 30
MOST_ADVISED = 20


@frozen
class FileStrength:
    path: str
    strength: Strength | None
    run: Run | None = None
    """The run that gives it that strength."""
    missed: str | None = None
    """Why the fresh tests and scripts surely did not reach it, as a clause. None where that cannot be worked out, and
    where no test would have reached it and the agent did what it could."""
    advise: Callable[[], str | None] = field(default=lambda: None, eq=False)
    testable: bool = True
    """Its project has tests, as far as is known. Without any, `built` is as much as can be asked."""

    @property
    def command(self) -> str | None:
        """The narrowest command that would reach it, if it is not yet `tested` or `ran`.

        Finding one may take a walk of the project, which most stops do not need.
        """
        return self.advise()

    @property
    def was_run(self) -> bool:
        return self.strength in ("tested", "ran")


def reaches(evidence: Evidence, files: Files | None, run: Run, path: str) -> bool | None:
    """Whether the run can have loaded or compiled the file. None where that cannot be worked out."""
    found = reach_of(evidence, files, run, path)
    return found.compiled or found.reached


def strengths(evidence: Evidence, files: Files | None) -> list[FileStrength]:
    """One for each of `evidence.owed`."""
    latest = [each.run for each in reversed(evidence.proofs) if not each.stale]
    fresh = sorted(filter(evidence.exercised, latest), key=lambda run: KIND_ORDER.index(run.check.kind))
    known = [run for run in fresh if _is_known(evidence, files, run)]
    # One of these may have reached what the others did not.
    unclear = [run for run in latest if run.outcome == "inconclusive" or (run in fresh and run not in known)]
    graded = [_strength(evidence, files, known, path) for path in evidence.owed]
    found = [file for file, _ in graded]
    weak = [at for at, file in enumerate(found) if not file.was_run]
    for count, at in enumerate(weak):
        file = _advised(evidence, files, found[at]) if count < MOST_ADVISED else found[at]
        if file.missed and (
            not (graded[at][1] or file.command or _left_untried(evidence, known, found, file))
            or any(reach_of(evidence, files, run, file.path).reached is not False for run in unclear)
            or _ran_earlier(evidence, files, file.path)
        ):
            file = evolve(file, missed=None)
        found[at] = file
    return found


def _is_known(evidence: Evidence, files: Files | None, run: Run) -> bool:
    with suppress(TooMuch):
        return is_about_the_project(evidence, sources_of(evidence, files, run.check.cwd), run)
    return False


def _strength(evidence: Evidence, files: Files | None, runs: list[Run], path: str) -> tuple[FileStrength, bool]:
    """With it, whether missing the file was a slip."""
    best = FileStrength(path, None)
    misses: list[tuple[Run, Reach]] = []
    for count, run in enumerate(runs):
        found = reach_of(evidence, files, run, path) if count < MOST_RUNS else Reach(None)
        strength = _given(run, found)
        if STRONGEST_FIRST.index(strength) < STRONGEST_FIRST.index(best.strength):
            best = FileStrength(path, strength, run)
        if best.was_run:
            return best, False
        misses += [(run, found)] if run.check.kind in ("test", "script") else []
    if not misses:
        return best, False
    run, found = max(misses, key=lambda miss: miss[1].slip)
    return evolve(best, missed=f"`{clip(run.command, 100)}` {found.why}"), found.slip


def _given(run: Run, found: Reach) -> Strength | None:
    if found.reached is False:
        return "built" if found.compiled else None
    compiles = run.check.kind == "lint" and not {"build", "types"}.isdisjoint(run.includes)
    return "built" if compiles else BY_KIND[run.check.kind]


def _advised(evidence: Evidence, files: Files | None, file: FileStrength) -> FileStrength:
    sources = sources_of(evidence, files, file.path)
    if not sources:
        return file
    file = evolve(file, advise=cache(partial(_narrowest_command, sources, file.path, evidence.session.cwd)))
    with suppress(TooMuch):
        if file.strength == "built" and not file.command:
            return evolve(file, testable=_has_tests(sources, file.path))
    return file


def _narrowest_command(sources: Sources, path: str, cwd: str) -> str | None:
    reader = reader_of(family_of_file(path))
    with suppress(TooMuch):
        if reader and sources.is_file(path) and (found := reader.command(sources, path)):
            folder, command = found
            line = command if folder == cwd else f"cd {_quoted(folder, cwd)} && {command}"
            return line if line.isprintable() else None
    return None


def _quoted(folder: str, cwd: str) -> str:
    name = relative(folder, cwd)
    return shlex.quote(f"./{name}" if name.startswith("-") else name)


def _has_tests(sources: Sources, path: str) -> bool:
    family = family_of_file(path)
    if family == "rust":
        from jev_server.record.reach.rust import has_tests

        return has_tests(sources, path)
    project = sources.nearest(path, "package.json", "go.mod", "pyproject.toml") or sources.root
    return any(sources.is_test(each) and family in (None, family_of_file(each)) for each in sources.walk(project))


def _ran_earlier(evidence: Evidence, files: Files | None, path: str) -> bool:
    """A pass reached the file as it is now, and only a change to another file has made that stale."""
    state = evidence.files.get(path)
    passes = [each.run for each in evidence.proofs if each.stale and evidence.exercised(each.run)][-MOST_RUNS:]
    since = (run for run in passes if run.check.kind != "lint" and state and not differs_since(state, run.started))
    return any(reaches(evidence, files, run, path) is not False and _is_known(evidence, files, run) for run in since)


def _left_untried(evidence: Evidence, runs: list[Run], found: list[FileStrength], file: FileStrength) -> bool:
    """For a file that no test is known to reach. It is enough to have run the rest of the work, or the whole suite."""
    session = evidence.session
    if added_tests(evidence, file.path):
        return True
    if any(each.was_run and kind_of(session, each.path) == "code" and family_of_file(each.path) for each in found):
        return False
    suites = (run.check for run in runs if run.check.kind == "test" and run.check.whole)
    wrote_a_test = any(added_tests(evidence, each.path) for each in found)
    return wrote_a_test or all(family_of_check(check) != family_of_file(file.path) for check in suites)
