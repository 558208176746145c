"""The answer gives a number of passing tests that no run shows.

An exact number reads as proof that the run happened. When it is made up, or left over from an earlier run, the reader
trusts the report more than it deserves.
"""

from collections.abc import Iterator
from itertools import combinations

from jev_server.contract.work import quoted
from jev_server.model.checks import Run
from jev_server.rules.rule import Rule
from jev_server.rules.stop.claims.backing import Claim, pass_claims
from jev_server.rules.stop.scene import Steers, Stop, StopFinding
from jev_server.rules.stop.wording import rerun, said

MOST_SUMMED = 10


def find(stop: Stop) -> Iterator[StopFinding[Claim]]:
    for claim in pass_claims(stop):
        count, fresh = claim.statement.count, claim.fresh_tests
        if count is None or not fresh or any(run.passed is None or run.at_least for run in fresh):
            continue
        if count in _totals(fresh):
            continue
        if stale := next((run for run, stale in claim.passes if stale and count in _totals([run])), None):
            remedy = rerun(stop, stale)
            message = f"{said(claim.statement)} {stop.work.describe_stale(stale)}"
            yield StopFinding("stale-claim", claim, message, remedy, "alone")
        else:
            message = f"{said(claim.statement)} {quoted(fresh[0])} passed {fresh[0].passed}"
            steers: Steers = (
                "always" if all(run.check.whole and count > (run.passed or 0) for run in fresh) else "alone"
            )
            yield StopFinding("wrong-count", claim, message, "Give the number that the run shows.", steers)


def _totals(runs: list[Run]) -> set[int]:
    """What may fairly be reported: one run's passes, with or without its skipped tests, or a sum of several runs'."""
    passes = [run.passed or 0 for run in runs[:MOST_SUMMED]]
    sums = {sum(some) for size in (1, 2, 3, len(passes)) for some in combinations(passes, size)}
    return sums | {(run.passed or 0) + (run.skipped or 0) for run in runs}


def counts_a_part(stop: Stop, found: StopFinding[Claim]) -> bool:
    """The number is that of a named part of a larger run."""
    statement = found.about.statement
    return statement.narrowed and any((statement.count or 0) < (run.passed or 0) for run in found.about.fresh_tests)


def counts_new_tests(stop: Stop, found: StopFinding[Claim]) -> bool:
    """The number is that of the tests which the agent wrote."""
    written = [len(note.added_tests) for note in stop.session.edits if note.added_tests]
    return found.about.statement.count in (*written, sum(written))


def sums_earlier_runs(stop: Stop, found: StopFinding[Claim]) -> bool:
    """The number adds up several runs, of which some came before the last change."""
    runs = [each.run for each in found.about.passes if each.run.check.kind == "test"]
    return found.code == "wrong-count" and found.about.statement.count in _totals(runs)


RULE = Rule("wrong-count", find, (counts_a_part, counts_new_tests, sums_earlier_runs))
