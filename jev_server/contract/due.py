"""The checks that are due before a commit or a push: those of standing instructions, and those that CI will run.

They block nothing. They are named to the agent at that moment, and to the person in the receipt. A check is no longer
due once it, or the same tool started in another way, has passed on the present code.
"""

from collections.abc import Iterator
from typing import NamedTuple

from attrs import evolve

from jev_server.contract.work import Work
from jev_server.model.checks import Check, Run
from jev_server.model.words import Moment
from jev_server.programs.runners import covers
from jev_server.programs.runners.tasks import is_task
from jev_server.record.reach.strength import reaches
from jev_server.record.runs import check_of
from jev_server.shell.reader import read_line

MOST_FILES = 5


class Due(NamedTuple):
    command: str
    before: Moment
    source: str
    """`CI`, or where the instructions came from."""


def due_checks(work: Work, moment: Moment) -> Iterator[Due]:
    """What is due before a commit is due before a push too."""
    session, evidence = work.session, work.evidence
    if not evidence.owed:
        return
    listed = [
        Due(due.command, due.before, each.source) for each in session.instructions.values() for due in each.words.due
    ]
    listed += [Due(command, "push", "CI") for command in session.project.ci_checks]
    passes = [run for run, stale in evidence.proofs if not stale and evidence.exercised(run)]
    seen: set[tuple[str, str]] = set()
    for due in listed:
        commands = (
            read_line(due.command, session.root, work.world.places.home) if due.before in (moment, "commit") else ()
        )
        checks = [
            check for command in commands if (check := check_of(command, ())) and (check.runner, check.cwd) not in seen
        ]
        seen.update((check.runner, check.cwd) for check in checks)
        if any(not any(_stands_in(run, check) for run in passes) and _concerns(work, check) for check in checks):
            yield due


def _stands_in(run: Run, check: Check) -> bool:
    """CI adds options of its own, and a task wraps a tool, so this is more lenient than a declared check."""
    if run.check.runner == check.runner:
        return covers(evolve(run.check, kind=check.kind, variant=check.variant), check) or check.kind != "test"
    if check.kind == "build":
        return run.check.kind in ("build", "test") or "build" in run.includes
    wrapped = is_task(run.check) or is_task(check) or check.kind == "test"
    return check.kind in run.includes or (wrapped and run.check.kind == check.kind and run.check.whole)


def _concerns(work: Work, check: Check) -> bool:
    run = Run(check, "", "passed", work.session.clock)
    return any(
        reaches(work.evidence, work.world.files, run, path) is not False for path in work.evidence.owed[:MOST_FILES]
    )
