"""Puts a branch's report together.

The branch is restated as one session, in which every changed file was written at once, after the stale runs of all its
sessions and before their fresh ones. What is failing, how strong each file's evidence is and what is still due are then
answered by the same code that decides a stop. Unlike a stop it excuses no failure as older than the change: a check
that fails on this content is failing.
"""

from collections.abc import Iterator, Sequence
from pathlib import Path

from attrs import evolve

from jev_server.contract.checks import owed_checks
from jev_server.contract.due import due_checks
from jev_server.contract.verdict import Contract
from jev_server.contract.work import Work
from jev_server.engine.owning_up import name_of
from jev_server.engine.project_checks import with_plain_checks
from jev_server.model.codec import InvalidInput
from jev_server.model.commands import UNKNOWN
from jev_server.model.files import FileState, Version
from jev_server.model.paths import relative, resolve
from jev_server.model.secrets import clip
from jev_server.model.session import Request, Session
from jev_server.model.settings import Settings
from jev_server.model.statements import Answer
from jev_server.model.world import ABSENT, World
from jev_server.programs.file_kinds import file_kind
from jev_server.programs.runners import covers
from jev_server.record.evidence import Evidence
from jev_server.record.ownership import OWING
from jev_server.report.branch import Checkout, branch_name, fork_point, history
from jev_server.report.finding import MOST_SESSIONS, Found, Search
from jev_server.report.model import ChangedFile, CheckResult, NotRun, Report, State, Weakened
from jev_server.report.witness import is_litter
from jev_server.rules.rule import Trial
from jev_server.rules.stop import weakening
from jev_server.rules.stop.scene import over_the_session
from jev_server.store.surroundings import machine_places
from jev_server.workspace.files import Workspace
from jev_server.workspace.git import GitFailed
from jev_server.workspace.survey import TooLarge

CHANGE = 1 << 32
"""The moment of the change, on the clock of the restated session."""


def build_report(folder: Path, state: Path, settings: Settings, base: str | None = None) -> Report:
    places = machine_places(state)
    workspace = Workspace(resolve("/", str(folder.resolve())), own=places.own)
    if not (tree := workspace.tree_at(workspace.cwd)):
        raise InvalidInput(f"{clip(str(folder), 200)} is in no git repository; `jev-server status` shows its sessions")
    try:
        checkout = Checkout(workspace, tree[0])
        return _report(checkout, Search(state, places, checkout), World(settings, places, workspace), base)
    except GitFailed:
        raise InvalidInput(f"git cannot read {clip(tree[0], 200)}") from None
    except TooLarge:
        raise InvalidInput(f"{clip(tree[0], 200)} has too many uncommitted files to compare") from None


def _report(checkout: Checkout, search: Search, world: World, given: str | None) -> Report:
    _see_overlooked_work(checkout, search)
    branch, base = branch_name(checkout), fork_point(checkout, given)
    if given is None and base == checkout.head:
        base = _start_of_latest_work(checkout, search)
    changes = _changes(checkout, base)
    found = _sessions(checkout, search, base, branch, changes)
    changes = {name: before for name, before in changes.items() if _is_work(name, checkout, found)}
    work = Work(Evidence(_restated(checkout, changes, found, world), world.places, 0), world)
    not_run = tuple(_not_run(work))
    files = _files(checkout, changes, found, work)
    weakened = tuple(dict.fromkeys(each for one in found for each in _weakened(one, changes, world)))
    checks = _checks(work.evidence)
    state, reason = _state(work, files, weakened, not_run) if found else ("no-record", "No session worked on this.")
    notes = [f"Only the newest {MOST_SESSIONS} sessions were read."] * search.cut
    notes += [f"Sessions that cannot be read: {len(search.unreadable)}."] * bool(search.unreadable)
    count = len({each.witness.session.id for each in found})
    commits = (checkout.head or None, base or None)
    return Report(state, reason, branch, *commits, count, checks, files, weakened, not_run, tuple(notes))


def _see_overlooked_work(checkout: Checkout, search: Search) -> None:
    """People have git overlook their own local settings, which are no part of a branch. An agent's edit there is."""
    if overlooked := checkout.workspace.overlooked(checkout.root):
        contents = set(map(checkout.content, overlooked))
        written = {name for each in search.sessions(contents) for name in each.witness.written}
        checkout.take_as_modified({name: blob for name, blob in overlooked.items() if name in written})


def _start_of_latest_work(checkout: Checkout, search: Search) -> str:
    """On the default branch, or once all is merged, the work is that of the latest session that changed something."""
    latest = next((each.witness for each in search.sessions() if each.witness.written), None)
    if not latest:
        return checkout.head
    heads = [head.content for head in latest.tree.heads]
    if checkout.modified and checkout.head not in heads:
        return checkout.head
    return heads[0] if not heads[0] or checkout.ask("merge-base", heads[0], "HEAD") == heads[0] else checkout.head


def _changes(checkout: Checkout, base: str) -> dict[str, str]:
    """Each file that differs from the base in any way, with what it held there."""
    differing = checkout.since(base)
    if differing is None:
        raise GitFailed
    changes = {name: before for name, before in sorted(differing.items()) if checkout.content(name) != before}
    inner = (name for name, nested in checkout.nested.items() if nested.modified)
    return changes | dict.fromkeys((*checkout.moved_submodules(base), *inner), "another commit")


def _sessions(
    checkout: Checkout, search: Search, base: str, branch: str | None, changes: dict[str, str]
) -> list[Found]:
    commits, contents = history(checkout, base, branch)
    contents |= {checkout.content(name) for name in changes} - {ABSENT}
    found = []
    for each in search.sessions(commits | contents | {base, checkout.head} if checkout.head else None):
        witness = each.witness
        wrote = witness.written.intersection(changes)
        versions = (version for name in wrote & witness.files.keys() for version in witness.files[name].versions[1:])
        if (
            witness.tree.head in commits
            or (wrote and witness.tree.head == base and witness.root == checkout.root)
            or any(version.content.partition(":")[0] in contents for version in versions)
            or any(map(witness.saw, wrote))
            or any(not witness.is_stale(run) for run in witness.runs()[-1:])
        ):
            found.append(each)
    return found


def _is_work(name: str, checkout: Checkout, found: Sequence[Found]) -> bool:
    """What git has been told about always is."""
    if name not in checkout.untracked or any(name in each.witness.written for each in found):
        return True
    return not (file_kind(name) == "output" or is_litter(name) or any(each.witness.is_scratch(name) for each in found))


def _restated(checkout: Checkout, changes: dict[str, str], found: Sequence[Found], world: World) -> Session:
    project = with_plain_checks(checkout.workspace.project(), world)
    session = Session("report", 2 * CHANGE, checkout.root, live=True, project=project)
    # This stands for whatever else has changed since a stale run.
    session.files[checkout.path(UNKNOWN)] = FileState((Version(0, "before"), Version(CHANGE, "after")))
    for name, before in changes.items():
        now = before if name not in checkout.nested and checkout.holds(name, before) else checkout.content(name)
        versions = (Version(0, before), Version(CHANGE, now))
        session.files[checkout.path(name)] = FileState(versions, touched=CHANGE, is_source=True)
    runs = [(each.times.get(run.started, 0), run, each.witness) for each in found for run in each.witness.runs()]
    runs.sort(key=lambda each: each[0])
    for number, (_, run, witness) in enumerate(runs, 1):
        started = number if witness.is_stale(run) else CHANGE + number
        session.runs.append(evolve(witness.moved_here(run), started=started, baseline=False))
    session.runs.sort(key=lambda run: run.started)
    for each in found[:1]:
        latest = each.witness.session
        session.instructions = latest.instructions
        if latest.root == checkout.root:
            session.cwd, session.request = latest.cwd, Request(checks=latest.request.checks)
    session.unseen_work = any(each.witness.session.unseen_work for each in found)
    return session


def _checks(evidence: Evidence) -> tuple[CheckResult, ...]:
    """One result for each check that still says something. Failures come first, then what is fresh."""
    failures, proofs = evidence.failures, evidence.proofs
    results = []
    for index, proof in enumerate(proofs):
        run, stale = proof
        wider = (each.run for each in proofs[index + 1 :] if each.run.outcome != "inconclusive" and not each.stale)
        overtaken = run.outcome == "failed" or any(covers(other.check, run.check) for other in wider)
        if proof in failures or not (overtaken or (run.check.kind == "script" and (stale or not proof.holds))):
            counts = (run.passed, run.failed, run.skipped)
            results.append(CheckResult(run.command, run.check.kind, run.outcome, not stale, *counts, run.failing[:20]))
    results.reverse()
    return tuple(sorted(results, key=lambda each: (not each.fresh, each.outcome != "failed", each.kind != "test")))


def _files(checkout: Checkout, changes: dict[str, str], found: Sequence[Found], work: Work) -> tuple[ChangedFile, ...]:
    strengths, weak = {file.path: file.strength for file in work.strengths}, {file.path for file in work.weak}
    declared = list(owed_checks(work, completing=False))
    # Whoever declares a check says what proof is, as at a stop.
    if Contract(work, (), tuple(declared), trivial=False).verdict == "complete":
        weak = set()
    exercised = any(each.holds and each.run.check.kind == "test" for each in work.evidence.proofs)
    files = []
    for name in changes:
        path, is_submodule = checkout.path(name), changes[name] == "another commit"
        code = is_submodule or (path in strengths and file_kind(name, is_source=True) in OWING)
        proven = exercised if is_submodule else code and path not in weak
        seen = any(each.witness.saw(name) for each in found)
        committed = name not in checkout.modified and name not in checkout.untracked
        deleted = not is_submodule and checkout.content(name) == ABSENT
        strength = "tested" if is_submodule and proven else strengths.get(path)
        files.append(ChangedFile(name, code, strength, proven, seen, committed, deleted))
    return tuple(sorted(files, key=lambda file: (not file.code, file.proven, file.seen)))


def _not_run(work: Work) -> Iterator[NotRun]:
    named = set()
    for owed in owed_checks(work, completing=False):
        if owed.obligation.status not in ("satisfied", "failed") and (command := owed.obligation.command):
            named.add(command)
            yield NotRun(clip(command, 200), "declared", required=True)
    for due in due_checks(work, "push"):
        if due.command not in named:
            yield NotRun(clip(due.command, 200), "CI" if due.source == "CI" else "instructions", required=False)


def _weakened(found: Found, changes: dict[str, str], world: World) -> Iterator[Weakened]:
    """What the session's edits show over all its requests. Whether it was owned up to was settled at its stops."""
    witness, trial = found.witness, Trial(world.settings.muted)
    stop = over_the_session(witness.session, world, Answer(""))
    findings = [(rule, each) for rule in weakening.RULES for each in trial.findings(rule, stop)]
    for rule, each in findings:
        name = relative(each.about.path, witness.root)
        if each.code == "test-weakened" and name in changes:
            unowned = name_of(rule, each.about) not in witness.session.owned_up
            yield Weakened(name, clip(each.brief or each.message, 200), each.steers != "never" and unowned)


def _state(
    work: Work, files: Sequence[ChangedFile], weakened: Sequence[Weakened], not_run: Sequence[NotRun]
) -> tuple[State, str]:
    evidence = work.evidence
    if any(not each.stale for each in evidence.failures):
        return "failing", "A check fails on this content."
    if any(each.run.check.kind != "script" for each in evidence.failures):
        return "stale", "A check failed on earlier content, and has not run since."
    gaps = [file for file in files if file.code and not file.proven]
    fresh = any(each.holds for each in evidence.proofs)
    outdated = any(each.stale and each.run.outcome == "passed" for each in evidence.proofs)
    if outdated and work.behaviour and not fresh:
        return "stale", "The code has changed since anything last passed."
    if gaps:
        return "unproven", f"Nothing has tested or run {len(gaps)} of the changed source files on this content."
    if any(each.required for each in not_run):
        return "unproven", "A declared check has not passed on this content."
    if any(each.hidden for each in weakened):
        return "unproven", "A check passes only after it was weakened, and the agent did not say so."
    if any(file.code for file in files):
        return "proven", "Every changed source file was reached by a run that passed on this content."
    return "no-code", "No source file has changed."
