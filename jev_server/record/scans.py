"""Brings the record up to date with the work trees of a live workspace.

A scan says what the content is, and events say whose change it was and when. Edits by a tool start no scan, so that
they cost nothing: each waits for the next one, which dates the change back to the edit. Every tree is read before
anything is recorded, since a step that starts git is run again off the loop.
"""

from collections import defaultdict
from collections.abc import Iterable, Mapping
from typing import NamedTuple

from attrs import evolve

from jev_server.model.calls import OpenCall
from jev_server.model.commands import UNKNOWN
from jev_server.model.facts.base import fold
from jev_server.model.facts.work import Changed, Entered, Scanned, Touched
from jev_server.model.files import FileState
from jev_server.model.paths import inside, lineage, relative
from jev_server.model.session import Session
from jev_server.model.step import Step
from jev_server.model.world import ABSENT, Difference, Files, Scan, ScanRequest, World
from jev_server.programs.file_kinds import file_kind
from jev_server.record.ownership import OWING, UNSEEN, kind_of
from jev_server.record.trees import tree_of

MAX_NESTED = 30
MAX_OTHER_TREES = 8
NEVER = 1 << 63


class Scans(NamedTuple):
    by_root: dict[str, Scan]
    differences: list[Difference]


def peek(session: Session, world: World) -> Session:
    """A copy of the session after a look. A scan in the middle of a tool call must not settle whose change it sees."""
    view = Step(evolve(session, files=dict(session.files)), world)
    look(view)
    return view.session


def look(step: Step) -> bool:
    """Between tools. False if the session's own tree cannot be listed."""
    session = step.session
    worked_in = {tree_of(session, run.check.cwd) for run in session.runs[-20:]}
    if len(session.trees.by_root) > 1:
        worked_in |= {tree_of(session, path) for path, state in session.files.items() if state.touched}
    others = [root for root in session.trees.by_root if root in worked_in][-MAX_OTHER_TREES:]
    scans = scan_trees(step, [session.root, *others])
    for difference in scans.differences:
        record_earlier_change(step, difference)
    close_scans(step, scans)
    return session.root in scans.by_root and not scans.by_root[session.root].blind


def scan_trees(
    step: Step,
    paths: Iterable[str],
    entered: Iterable[Entered] = (),
    written: Mapping[str, str] | None = None,
    call: OpenCall | None = None,
) -> Scans:
    """Scans the trees around `paths` and around the edits that wait for a scan, and records which trees there are."""
    files = step.world.files
    if not files:
        return Scans({}, [])
    waiting = {path: state.found for path, state in step.session.files.items() if is_waiting(step.session, path)}
    reader = _Reader(step.session, files, {**(written or {}), **waiting}, call)
    for fact in (*reader.changed_trees(), *entered):
        reader.enter(fact)
    reader.scan_around([*paths, *reader.written])
    for fact in reader.entered:
        step.record(fact)
    return Scans(reader.scans, [each for listed in reader.differences.values() for each in listed])


def is_waiting(session: Session, path: str) -> bool:
    """The agent has written it since the last scan."""
    return session.files.get(path, UNSEEN).touched > session.scanned


def record_earlier_change(step: Step, difference: Difference, before: int | None = None) -> None:
    """A change that is not the present call's: an edit's, or someone else's. It preceded the clock `before`."""
    session, files, path = step.session, step.world.files, difference.path
    state = session.files.get(path, UNSEEN)
    if is_waiting(session, path):
        ours = not difference.by_other
        disturbed = bool(ours and files and state.left and not files.holds(path, state.left))
        record_change(step, difference, ours, state.touched, foreign=disturbed or not ours)
        return
    later_calls = (call.clock for call in session.open_calls.values() if 0 < difference.changed_ns <= call.began_ns)
    at = min((*later_calls, session.clock + 1 if before is None else before))
    record_change(step, difference, False, max(at, session.scanned), foreign=True)


def record_change(
    step: Step,
    difference: Difference,
    is_work: bool,
    at: int | None = None,
    foreign: bool = False,
    by_call: bool = False,
    generated: bool = False,
) -> None:
    """`is_work`: the agent wrote it. `by_call`: its call brought it about, as a merge or a formatter does."""
    session, path = step.session, difference.path
    state = session.files.get(path, UNSEEN)
    moved_here = (session.files.get(each, UNSEEN).foreign for each in lineage(path))
    new = difference.before == ABSENT and not state.versions and not any(moved_here)
    if is_work and (not is_waiting(session, path) or (new and not state.made)):
        generated &= new or state.generated
        step.record(Touched(path, made=new, generated=generated, script=state.script, upgraded=state.upgraded))
    known = state.versions[-1].content if state.versions else None
    before = None if difference.as_found or difference.before == known else difference.before
    # What a build writes into a tracked `dist` is still its output.
    is_source = difference.tracked and not (by_call and kind_of(session, path) == "output")
    step.record(
        Changed(path, difference.after, before, foreign, difference.as_found, at, is_source, is_work or by_call)
    )


def close_scans(step: Step, scans: Scans) -> None:
    session = step.session
    watched: dict[str | None, list[tuple[str, FileState]]] = defaultdict(list)
    for path, state in session.files.items() if scans.by_root else ():
        if state.versions and (state.foreign or state.touched):
            watched[tree_of(session, path)].append((path, state))
    for number, (root, scan) in enumerate(scans.by_root.items()):
        committed, uncommitted = [], {}
        for path, state in () if scan.blind else watched[root]:
            now = scan.uncommitted.get(path) or ("ignored" if state.uncommitted == "ignored" else None)
            if not now and (state.foreign or state.uncommitted):
                committed.append(path)
            elif now and state.touched and now != state.uncommitted:
                uncommitted[path] = now
        tree = session.trees.by_root.get(root)
        moved = not tree or (tree.head, tree.blind) != (scan.head, scan.blind)
        if number == 0 or moved or committed or uncommitted or scan.listing:
            step.record(Scanned(scan.head, tuple(committed), root, uncommitted, scan.listing, scan.blind))


class _Reader:
    """Works on a copy of the session, in which it can enter trees before any of that is on record."""

    def __init__(self, session: Session, files: Files, written: Mapping[str, str], call: OpenCall | None) -> None:
        self.session, self.files, self.call = evolve(session, files=dict(session.files)), files, call
        self.written = {path: found for path, found in written.items() if "*" not in path and UNKNOWN not in path}
        self.entered: list[Entered] = []
        self.scans: dict[str, Scan] = {}
        self.differences: dict[str, list[Difference]] = {}

    def enter(self, fact: Entered) -> None:
        fold(self.session, fact)
        self.entered.append(fact)

    def changed_trees(self) -> list[Entered]:
        """The session's own may be new, or have gained or lost its repository, and another may have been removed."""
        root, trees, files = self.session.root, self.session.trees.by_root, self.files
        facts = [
            Entered(other, tree.kind, gone=True)
            for other, tree in trees.items()
            if other != root and not tree.gone and not files.kind(other)
            if tree.kind == "linked" or not inside(other, root)
        ]
        tree = trees.get(root)
        if not tree or tree.gone or (tree.kind == "folder") == bool(files.kind(f"{root}/.git")):
            kind = files.kind_of_root(root)
            facts += [] if tree and not tree.gone and tree.kind == kind else [Entered(root, kind)]
        return facts

    def scan_around(self, paths: list[str]) -> None:
        roots = dict.fromkeys(tree_of(self.session, path) for path in paths)
        pending = [(root, False) for root in roots if root]
        while pending:
            root, is_new = pending.pop(0)
            tree = self.session.trees.by_root.get(root)
            if root not in self.scans and tree and not tree.gone:
                self._scan(root, is_new)
                pending += self._nested(root, was_scanned=tree.listing is not None)

    def _nested(self, root: str, was_scanned: bool) -> list[tuple[str, bool]]:
        """The repositories inside, each with whether it has only just appeared."""
        trees, found = self.session.trees.by_root, self.scans[root].nested
        kinds = {each: at[1] for each in found[: 3 * MAX_NESTED] if (at := self.files.tree_at(each))}
        shown = [each for each, kind in kinds.items() if kind != "linked"][:MAX_NESTED]
        entered = [each for each, tree in trees.items() if tree.kind != "linked" and inside(each, root)]
        new = [each for each in shown if each not in trees or trees[each].gone][: MAX_NESTED + 1 - len(entered)]
        for each in new:
            self.enter(Entered(each, "repository"))
        return [*((each, was_scanned) for each in new), *((each, False) for each in entered)]

    def _scan(self, root: str, is_new: bool) -> None:
        session, call = self.session, self.call
        latest = ((path, state.versions[-1].content) for path, state in session.files.items() if state.versions)
        known = {path: content for path, content in latest if tree_of(session, path) == root}
        written = {path: found for path, found in self.written.items() if tree_of(session, path) == root}
        is_new |= bool(call and root in call.new_paths) or session.files.get(root, UNSEEN).made
        since_ns = 0 if is_new and root != session.root else call.began_ns if call and call.began_ns else NEVER
        scan = self.scans[root] = self.files.scan(
            ScanRequest(root, session.trees.by_root[root], known, written, since_ns)
        )
        found: dict[str, list[Difference]] = defaultdict(list)
        for difference in scan.differences:
            if self._matters(difference, scan, root):
                found[difference.path].append(self._as_source(difference, scan, root))
        self.differences = found | self.differences

    def _matters(self, difference: Difference, scan: Scan, root: str) -> bool:
        """Of the files that git ignores, only the code that the agent edits is watched."""
        is_ignored = not scan.blind and scan.uncommitted.get(difference.path) == "ignored"
        return not is_ignored or kind_of(self.session, difference.path) in OWING

    def _as_source(self, difference: Difference, scan: Scan, root: str) -> Difference:
        """New code that the agent wrote by hand, and that git would add, is as good as tracked."""
        by_hand = self.session.files.get(difference.path, UNSEEN).script and scan.head
        addable = by_hand and scan.uncommitted.get(difference.path) == "untracked"
        if addable and file_kind(relative(difference.path, root)) == "output":
            return difference._replace(tracked=True)
        return difference
