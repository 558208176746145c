"""Whether a run included a test, a file or a package that an answer names."""

import posixpath
from contextlib import suppress

from jev_server.model.checks import Run
from jev_server.model.paths import inside, lineage, resolve
from jev_server.model.world import Files
from jev_server.programs.runners.families import family_of_file
from jev_server.record.evidence import Evidence
from jev_server.record.failures import short_name
from jev_server.record.reach.filters import selects
from jev_server.record.reach.packages import members
from jev_server.record.reach.runs import TEST_FILE, reach_of, sources_of
from jev_server.record.reach.sources import Sources, TooMuch


def included(evidence: Evidence, files: Files | None, run: Run, name: str) -> bool | None:
    """None where that cannot be worked out. A test that was skipped was not included, and one that failed was."""
    sources, name = (
        sources_of(evidence, files, run.check.cwd),
        name.strip().removesuffix("()").removeprefix("./").rstrip("/"),
    )
    test = short_name(name)
    if not name or test in map(short_name, run.failing):
        return bool(name) or None
    if test in map(short_name, run.skipping):
        return False
    with suppress(TooMuch):
        if family_of_file(name):
            paths = _file_named(evidence, sources, run, name)
        else:
            paths = _changed_in(evidence, sources, name) or _tests_in(evidence, sources, name)
        if paths:
            return _any([reach_of(evidence, files, run, path).reached for path in paths[:20]])
        return (
            None if family_of_file(name) or "/" in name.partition("::")[2] else _has_test(evidence, sources, run, test)
        )
    return None


def _file_named(evidence: Evidence, sources: Sources | None, run: Run, name: str) -> list[str]:
    beside = (resolve(folder, name) for folder in (run.check.cwd, evidence.session.cwd, evidence.session.root))
    there = [path for path in beside if sources and sources.is_file(path)]
    return [path for path in evidence.files if path.endswith(f"/{name}")] or there[:1]


def _changed_in(evidence: Evidence, sources: Sources | None, name: str) -> list[str]:
    """In the folder or package of that name."""
    known = [path for path in evidence.files if family_of_file(path)]
    folders = {each for path in known for each in lineage(posixpath.dirname(path)) if each.endswith(f"/{name}")}
    if sources and known and (member := members(sources, known[0]).get(name)):
        folders = {member}
    folders = {each for each in folders if inside(each, evidence.session.root)}
    return [path for path in known if any(inside(path, each) for each in folders)]


def _tests_in(evidence: Evidence, sources: Sources | None, name: str) -> list[str]:
    folder = resolve(evidence.session.root, name)
    listing = sources.listing(folder) if sources and "/" in name else []
    return [path for path in listing if TEST_FILE.fullmatch(posixpath.basename(path))]


def _has_test(evidence: Evidence, sources: Sources | None, run: Run, test: str) -> bool | None:
    check = run.check
    if check.kind != "test":
        return None
    if any(each.endswith((f"::{test}", f".{test}")) for each in check.targets):
        return True
    if any(each.endswith((f"::{test}", f"not {test}")) or each == test for each in check.excludes):
        return False
    path = next((note.path for note in reversed(evidence.session.edits) if test in note.added_tests), None)
    if not path:
        # Any word may be meant as a test's name, so only one that looks like it is held against a filter.
        chosen = selects(run, test) if check.filters else None
        return chosen if chosen or test.lower().startswith("test") else None
    text = sources.text(path) if sources else None
    others = [each.partition("::")[2] for each in check.targets if each.startswith(f"{path}::")]
    if others and path not in check.targets and all(each.rpartition("::")[2].startswith("test") for each in others):
        return any(short_name(each) == test for each in others)
    answers = (
        reach_of(evidence, sources.files if sources else None, run, path).reached,
        selects(run, test, path, text),
    )
    return False if False in answers else all(answers) or None


def _any(answers: list[bool | None]) -> bool | None:
    return any(answers) or (None if None in answers else False)
