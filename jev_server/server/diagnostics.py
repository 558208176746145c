"""Finds the lines that a session's status speaks of, in the files as they are on disk."""

import re
from collections.abc import Iterable, Mapping, Sequence
from difflib import SequenceMatcher
from typing import NamedTuple

from lsprotocol import types as lsp

from jev_server.model.edits import EditNote
from jev_server.model.replies import Status, WeakenedTest
from jev_server.model.secrets import clip
from jev_server.model.session import Session
from jev_server.model.text import Pattern
from jev_server.model.world import ABSENT, Places
from jev_server.record.edits import line_digest
from jev_server.record.evidence import Evidence
from jev_server.record.failures import short_name
from jev_server.record.freshness import content_at
from jev_server.workspace.files import Workspace

MAX_FILES = 50
MAX_HUNKS = 20
MAX_UNDERLINED = 12
"""A longer hunk is marked on its first line only, so that a new file stays readable."""
HUNK_HEADER = Pattern(r"(?m)^@@ -\S+ \+(\d+)(?:,(\d+))? @@")


class Sketch(NamedTuple):
    """A copy of what is needed from a session, which goes on changing while the files are read."""

    status: Status
    edits: tuple[EditNote, ...]
    proven_at: int
    """The clock at the start of the latest pass, or 0."""
    new: frozenset[str]
    """The files that have come into being since."""
    proven_texts: Mapping[str, str]
    """The files as that pass left them, where they were seen in time."""


def sketch_of(session: Session, status: Status, places: Places, earlier: Sketch | None) -> Sketch:
    evidence = Evidence(session, places, session.request.since)
    proven_at = max((run.started for run in evidence.runs if evidence.exercised(run)), default=0)
    new = (
        path
        for path, state in session.files.items()
        if (content_at(state, proven_at) == ABSENT if state.versions else state.made)
    )
    texts = earlier.proven_texts if earlier and earlier.proven_at == proven_at else {}
    return Sketch(status, tuple(session.edits), proven_at, frozenset(new), texts)


def diagnose(sketch: Sketch, paths: Sequence[str]) -> dict[str, list[lsp.Diagnostic]]:
    """Reads files and runs git, so it belongs off the event loop."""
    workspace = Workspace(sketch.status.cwd)
    return {path: _diagnose_file(sketch, path, workspace) for path in paths[:MAX_FILES]}


def _diagnose_file(sketch: Sketch, path: str, workspace: Workspace) -> list[lsp.Diagnostic]:
    status = sketch.status
    lines = (workspace.read(path) or "").split("\n")
    notes = [note for note in sketch.edits if note.path == path]
    differing = set(range(len(lines))) if path in sketch.new else _differing_from_head(workspace, path, len(lines))
    found = []
    for test in status.weakened:
        if test.path == path:
            line = _line_of_test(test, lines, notes, differing)
            found.append(_diagnostic(lines, line, line, lsp.DiagnosticSeverity.Warning, "test-weakened", test.message))
    if path in status.unproven and workspace.kind(path):
        if path in sketch.new:
            changed = differing
        elif path in sketch.proven_texts:
            changed = _differing_from(sketch.proven_texts[path], lines)
        else:
            changed = _unproven_lines(notes, sketch.proven_at, lines, differing)
        code, reason = _reason(status, path)
        for first, last in _hunks(changed, lines)[:MAX_HUNKS] or [(0, 0)]:
            subject = "this file's change" if not changed else "this line" if first == last else "these lines"
            if last - first >= MAX_UNDERLINED:
                subject, last = f"the {last - first + 1} lines from here", first
            message = f"No passing run covers {subject}{reason}."
            found.append(_diagnostic(lines, first, last, lsp.DiagnosticSeverity.Information, code, message))
    return found


def _unproven_lines(notes: Sequence[EditNote], proven_at: int, lines: Sequence[str], differing: set[int]) -> set[int]:
    """An edit's own lines are exact. Where they cannot be found, git's are the nearest that is known."""
    later = [note for note in notes if note.clock > proven_at]
    found = _added_by_each(later, lines, differing)
    edited = set[int]().union(*found)
    if found and all(found):
        return edited
    return edited | differing.difference(*_added_by_each(notes, lines, differing)) or differing


def _reason(status: Status, path: str) -> tuple[str, str]:
    for run in reversed(status.runs):
        if status.state == "failing" and run.outcome == "failed":
            return "failing", f": `{clip(run.command, 80)}` failed"
        if status.state == "stale" and run.outcome == "passed" and not run.fresh:
            return "stale", f": `{clip(run.command, 80)}` passed before the change"
    file = next((file for file in status.files if file.path == path), None)
    if file and file.strength in ("built", "linted"):
        return file.strength, f": the file was only {file.strength}"
    return "unverified", f" yet: `{clip(file.command, 80)}` would reach it" if file and file.command else " yet"


def _differing_from(text: str, lines: Sequence[str]) -> set[int]:
    """Lines count from 0. Where lines were only removed, the one above stands for them."""
    changes = SequenceMatcher(None, text.split("\n"), lines).get_opcodes()
    spans = (range(start, end) or [max(start - 1, 0)] for kind, _, _, start, end in changes if kind != "equal")
    return {number for span in spans for number in span}


def _differing_from_head(workspace: Workspace, path: str, length: int) -> set[int]:
    folder, _, name = path.rpartition("/")
    flags = ("--unified=0", "--inter-hunk-context=0", "--no-color", "--ignore-cr-at-eol")
    differing: set[int] = set()
    for header in HUNK_HEADER.finditer(workspace.git(folder, "diff", *flags, "HEAD", "--", name) or ""):
        first, count = max(int(header[1]) - 1, 0), max(int(header[2] or 1), 1)
        differing.update(range(first, min(first + count, length)))
    return differing


def _added_by_each(notes: Iterable[EditNote], lines: Sequence[str], differing: set[int]) -> list[list[int]]:
    """A line such as `}` is all over a file, so lines are matched in sequence, and first among those that differ."""
    filled = [number for number, line in enumerate(lines) if line.strip()]
    searches = [
        (numbers, SequenceMatcher(None, (), [line_digest(lines[number]) for number in numbers]))
        for numbers in ([number for number in filled if number in differing], filled)
    ]
    added = []
    for note in notes:
        for numbers, matcher in searches:
            matcher.set_seq1(note.lines)
            if found := [n for _, start, size in matcher.get_matching_blocks() for n in numbers[start : start + size]]:
                break
        added.append(found)
    return added


def _hunks(changed: set[int], lines: Sequence[str]) -> list[tuple[int, int]]:
    """The first and last line of each. Blank lines do not part a hunk, and begin or end none that has text."""
    hunks: list[tuple[int, int]] = []
    for number in sorted({number for number in changed if lines[number].strip()} or changed):
        if hunks and not any(line.strip() for line in lines[hunks[-1][1] + 1 : number]):
            hunks[-1] = (hunks[-1][0], number)
        else:
            hunks.append((number, number))
    return hunks


def _line_of_test(test: WeakenedTest, lines: Sequence[str], notes: Sequence[EditNote], differing: set[int]) -> int:
    """Where the test is named, else where it was changed or taken out."""
    name = short_name(test.test or "")
    named = re.compile(rf"(?<!\w){re.escape(name)}(?!\w)")
    naming = [number for number, line in enumerate(lines) if name and named.search(line)]
    weakening = (note for note in notes if note.bent or note.skipped_tests)
    edited = [number for found in _added_by_each(weakening, lines, differing) for number in found]
    return min(naming or edited or differing, default=0)


def _diagnostic(
    lines: Sequence[str], first: int, last: int, severity: lsp.DiagnosticSeverity, code: str, message: str
) -> lsp.Diagnostic:
    start = lsp.Position(first, len(lines[first]) - len(lines[first].lstrip(" \t")))
    # LSP takes a column past the end for the end. No position encoding has more units than UTF-8.
    end = lsp.Position(last, len(lines[last].encode()))
    return lsp.Diagnostic(lsp.Range(start, end), message, severity=severity, code=code, source="jev")
