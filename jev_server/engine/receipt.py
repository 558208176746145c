"""The receipt: one line for the person, on what ran on the final code and what did not.

It is made of facts alone and never of the answer's words, so it is right in any language. The parts come in order of
importance, and those that do not fit are left off.
"""

import posixpath
from collections.abc import Iterable, Iterator, Sequence
from typing import Any

from jev_server.contract.due import due_checks
from jev_server.contract.verdict import Contract
from jev_server.contract.work import Work
from jev_server.model.checks import Run
from jev_server.model.commands import UNKNOWN
from jev_server.model.secrets import clip
from jev_server.model.text import listed, printable, shortened
from jev_server.record.failures import short_name
from jev_server.record.reach.strength import KIND_ORDER, FileStrength
from jev_server.rules.stop.scene import StopFinding

MAX_CHARS = 200
BETWEEN = " · "


def write_receipt(contract: Contract, findings: Sequence[StopFinding[Any]]) -> str | None:
    work, wanted = contract.work, contract.work.world.settings.receipts
    if wanted == "off" or not work.behaviour:
        return None
    failed = [_failed(work, run) for run, stale in work.failures[:1] if not stale]
    gaps = [
        *(found.brief for found in findings if found.brief and found.code == "test-weakened"),
        *(() if failed and not work.much_is_unrun else _unreached(work)),
        *_open_checks(contract),
        *(found.brief for found in findings if found.brief and found.code != "test-weakened"),
    ]
    due = _due(work)
    mark = "✗" if failed else "!" if gaps or (due and _is_overdue(work)) else "✓"
    if wanted == "gaps" and mark == "✓":
        return None
    first, *rest = dict.fromkeys(map(printable, (*failed, *gaps, *_passed(work), *due)))
    line = shortened(f"{mark} {first}", MAX_CHARS)
    for part in rest:
        line += BETWEEN + part if len(line) + len(BETWEEN) + len(part) <= MAX_CHARS else ""
    return line


def run_name(run: Run) -> str:
    check = run.check
    if check.kind == "script" and check.first_target.startswith("/"):
        return clip(posixpath.basename(check.first_target), 40)
    return clip(check.runner, 40) + (" (some tests)" if check.kind == "test" and not check.whole else "")


def _failed(work: Work, run: Run) -> str:
    names = listed((clip(short_name(name), 40) for name in work.evidence.new_failures(run) or run.failing), 2)
    return f"{run_name(run)}{f': {run.failed}' if run.failed else ''} failed" + (f" ({names})" if names else "")


def _passed(work: Work) -> Iterator[str]:
    """The strongest run on the final code, and the names of any other kinds of check."""
    fresh = [run for run, stale in reversed(work.evidence.proofs) if not stale and work.evidence.exercised(run)]
    red = {each.run.check.runner for each in work.failures if not each.stale}
    fresh = [run for run in fresh if run.check.runner not in red]  # Its pass on a part would read as a contradiction.
    runs = sorted(fresh, key=lambda run: (KIND_ORDER.index(run.check.kind), not run.check.whole))
    for run in runs[:1]:
        counted = (
            f": {run.passed}{'+' * run.at_least} passed"
            if run.passed
            else " ran"
            if run.check.kind == "script"
            else " passed"
        )
        old = f", {run.failed or len(run.failing)} failed as before" if run.outcome == "failed" else ""
        yield f"{run_name(run)}{counted} on the final code{old}"
    others = dict.fromkeys(run_name(run) for run in runs[1:] if run.check.kind not in ("script", runs[0].check.kind))
    if others:
        yield f"also {listed(others, 2)}"


def _unreached(work: Work) -> Iterator[str]:
    evidence = work.evidence
    fresh = [run for run, stale in evidence.proofs if not stale]
    if not any(map(evidence.exercised, fresh)):
        files = _files(evidence.owed or work.behaviour)
        earlier = [run for run in evidence.runs if run.started > evidence.since and run.check.kind != "lint"]
        if unclear := [run for run in fresh if run.outcome == "inconclusive"]:
            yield f"{files} changed; the result of {run_name(unclear[-1])} was not seen"
        elif earlier and (later := list(evidence.changed_since(earlier[-1]))):
            ended = "failed" if earlier[-1].outcome == "failed" else "ran"
            yield f"{_files(later)} changed after {run_name(earlier[-1])} {ended}"
        else:
            yield f"{files} changed, not run"
        return
    groups: dict[str, list[str]] = {}
    for file in work.weak:
        groups.setdefault(_weakness(file), []).append(file.path)
    yield from (f"{_files(paths)} changed, {weakness}" for weakness, paths in groups.items())


def _weakness(file: FileStrength) -> str:
    return f"only {file.strength}" if file.strength else "not reached" if file.missed else "not seen to run"


def _files(paths: Iterable[str]) -> str:
    return listed(("files" if UNKNOWN in path else clip(posixpath.basename(path), 40) for path in paths), 2)


def _open_checks(contract: Contract) -> Iterator[str]:
    if commands := [clip(each.command, 40) for each in contract.unmet if each.kind == "check" and each.command]:
        yield f"still due: {listed(commands, 2)}"


def _is_overdue(work: Work) -> bool:
    """The moment before which a check was due has passed."""
    acts = {each.act for each in work.session.actions if each.clock > work.evidence.since}
    return "push" in acts or ("commit" in acts and any(due_checks(work, "commit")))


def _due(work: Work) -> list[str]:
    groups: dict[str, list[str]] = {}
    for due in due_checks(work, "push"):
        lead = "CI also runs" if due.source == "CI" else f"due before a {due.before}:"
        groups.setdefault(lead, []).append(clip(due.command, 40))
    return [f"{lead} {listed(commands, 2)}" for lead, commands in groups.items()]
