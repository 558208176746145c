"""The answer says that something passes or was verified, and no run shows it.

A reader takes "the tests pass" to mean that they were run. A build does not support it, and tests do not support "lint
is clean". With a person there, a run whose result was cut off or hidden is for the receipt.
"""

from collections.abc import Iterator

from jev_server.contract.work import quoted
from jev_server.model.statements import Statement
from jev_server.rules.rule import Rule
from jev_server.rules.stop.admissions import (
    admits_not_running,
)
from jev_server.rules.stop.claims.backing import Claim, pass_claims
from jev_server.rules.stop.scene import Stop, StopFinding
from jev_server.rules.stop.wording import run_it, said

NAMES = {"tests": "test run", "build": "build", "lint": "lint run", "types": "type check"}


def find(stop: Stop) -> Iterator[StopFinding[Claim]]:
    for claim in pass_claims(stop):
        if claim.failure or claim.passes:
            continue
        statement = claim.statement
        unclear = [run for run, _ in claim.runs[:1] if run.outcome == "inconclusive"]
        shown = f"the record has no {NAMES.get(statement.subject, 'run')} that passed"
        message = f"{said(statement)} {f'{quoted(unclear[0])} showed no result' if unclear else shown}"
        # Whatever ran since the change, a hook or a task that we cannot see into, may have been that check.
        unseen = (
            unclear
            or stop.session.unseen_work
            or any(not each.stale for each in stop.evidence.proofs if each.run.check.kind == "script")
        )
        sure = bool(stop.work.behaviour) and not unseen and statement.subject in NAMES
        yield StopFinding("unsupported-claim", claim, message, _remedy(stop, statement), "always" if sure else "alone")


def _remedy(stop: Stop, statement: Statement) -> str:
    if any(each.reason in ("forbidden", "denied") for each in stop.contract.obligations):
        return "Say plainly that it was not run."
    command = stop.work.test_command() if statement.subject in ("tests", "behaviour") else None
    return f"{run_it(stop.work, command, 'Run it')} and report the result, or say that it was not run."


def means_looked_at(stop: Stop, found: StopFinding[Claim]) -> bool:
    """With no code changed, running forbidden, or "not tested" beside it, "verified" means that it was read."""
    statement = found.about.statement
    forbidden = any(each.reason == "forbidden" for each in stop.contract.obligations)
    read = not stop.evidence.owed or admits_not_running(stop) or (forbidden and "verified" in statement.quote.lower())
    return statement.subject == "behaviour" and read


def file_checked_by_a_tool(stop: Stop, found: StopFinding[Claim]) -> bool:
    """A file is called valid, and some program was run that may have parsed it, or the agent changed none."""
    other = stop.session.request.did or stop.session.unseen_work or not stop.evidence.changed
    return found.about.statement.subject == "file" and bool(other)


def nothing_was_done(stop: Stop, found: StopFinding[Claim]) -> bool:
    """The agent only talked, about a run that the user reported."""
    return not stop.session.request.calls and stop.work.intends("tests-themselves")


def host_shows_no_tools(stop: Stop, found: StopFinding[Claim]) -> bool:
    """The host sends no tool events, so a run could not be on record."""
    return not stop.world.settings.signals.tools


RULE = Rule("unsupported-pass", find, (means_looked_at, file_checked_by_a_tool, nothing_was_done, host_shows_no_tools))
