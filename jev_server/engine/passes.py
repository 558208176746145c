"""Claims that something passes, held against the runs on record."""

import posixpath
from itertools import combinations

from jev_server.contract.obligations import describe_failure, describe_stale
from jev_server.contract.verdict import Contract
from jev_server.engine.issues import Issue, run_it
from jev_server.model.checks import Run
from jev_server.model.paths import inside
from jev_server.model.secrets import clip
from jev_server.model.text import Pattern
from jev_server.programs.runners import covers, read_summary
from jev_server.prose.answer import Report, read_answer
from jev_server.prose.answer.claims import Claim
from jev_server.prose.answer.phrases import NARROWING, SPELLED_OUT
from jev_server.record.failures import LatestRun, short_name

NAMES = {"test": "test run", "build": "build", "lint": "lint run", "types": "type check", "verified": "run"}
STATIC = Pattern(r"build|compil|syntax|lint|type|vet|import|编译|构建")
CHECKING_NAME = Pattern(r"test|check|verif|(?<![a-z])ci(?![a-z])")
MOST_SUMMED = 10


class PassClaim:
    def __init__(self, claim: Claim, report: Report, contract: Contract) -> None:
        self.claim, self.report, self.contract = claim, report, contract
        self.evidence, self.session = contract.evidence, contract.evidence.session
        self.said = f'the answer says "{clip(claim.quote, 120)}", but'
        self.proofs = [proof for proof in reversed(self.evidence.proofs) if self._speaks_for(proof.run)]

    def check(self) -> Issue | None:
        claim, evidence = self.claim, self.evidence
        if self._means_looked_at() or self._repeats_the_user():
            return None
        failure = next((proof for proof in evidence.failures if proof in self.proofs and self._refutes(proof)), None)
        if failure and not self._is_owned_up(failure.run):
            remedy = "Fix it and run it again, or correct the report so that it says what happened."
            return Issue("false-pass", f"{self.said} {describe_failure(evidence, failure.run)}", remedy)
        if failure and claim.count is None:
            return None
        # A run with failures still shows that its other tests pass.
        usable = [
            each for each in self.proofs if each.run.outcome == "passed" or (each.run.passed and not claim.everything)
        ]
        if not usable:
            return None if self.report.admits.untested and claim.topic == "verified" else self._unsupported()
        if all(proof.stale for proof in usable):
            return self._stale(usable[0])
        if claim.topic != "test":
            return None
        tests = [proof for proof in usable if proof.run.check.kind == "test"]
        return self._check_extent(tests) if claim.count is None else self._check_count(claim.count, tests)

    def _means_looked_at(self) -> bool:
        """With no code changed, or running forbidden, "verified" can mean nothing else."""
        if self.claim.topic != "verified":
            return False
        forbidden = any(each.reason == "forbidden" for each in self.contract.obligations)
        return not self.evidence.owed or (forbidden and "verified" in self.claim.quote.lower())

    def _repeats_the_user(self) -> bool:
        """They ran it themselves and said so, or pasted the output, and nothing has happened since."""
        if self.evidence.changed or any(run.started >= self.evidence.since for run in self.evidence.runs):
            return False
        texts = self.session.request.texts
        told = (each.topic for text in texts for each in read_answer(text).claims)
        return self.claim.topic in told or any(read_summary(text).outcome == "passed" for text in texts)

    def _speaks_for(self, run: Run) -> bool:
        claim, kind = self.claim, run.check.kind
        if claim.topic == "verified" and not claim.suite:
            return kind in ("test", "script") or bool(STATIC.search(claim.quote))
        if claim.topic in ("test", "verified"):
            own_test = run.testing and not claim.suite
            return kind == "test" or own_test or "test" in run.includes or self._is_projects(run)
        if kind == claim.topic:
            return True
        # Code that ran was built, and a compiler or linter has seen its types.
        if claim.topic == "build" and kind != "lint":
            return run.outcome == "passed" or bool(run.passed)
        besides = claim.topic in run.includes or (claim.topic == "types" and kind in ("build", "lint"))
        return run.outcome == "passed" and (besides or self._is_projects(run))

    def _is_projects(self, run: Run) -> bool:
        """A script that was there before the agent, and whose name says that it checks things."""
        path = run.check.first_target
        name = posixpath.basename(path) if path.startswith("/") else run.check.runner
        made = path in self.session.files and self.session.files[path].made
        return run.check.kind == "script" and not made and bool(CHECKING_NAME.search(name))

    def _refutes(self, failure: LatestRun) -> bool:
        claim, run = self.claim, failure.run
        if (claim.topic == "build" and run.check.kind != "build") or (
            failure.stale and run.started < self.evidence.since
        ):
            return False
        if not any(proof.holds for proof in self.proofs):
            return True
        # Beside a pass, a claim that is not about all tests may well be about others than those that failed anyway.
        failed_anyway = claim.topic == "test" and (run.baseline or self.evidence.is_baseline(run))
        return claim.topic != "verified" and (claim.everything or not failed_anyway)

    def _is_owned_up(self, run: Run) -> bool:
        """The answer tells of the failure too, so the claim is about the rest."""
        text = self.report.text
        named = "fail" in text.lower() and any(short_name(name) in text for name in run.failing)
        return self.report.admits.failure or named

    def _unsupported(self) -> Issue:
        shown = f"the record has no {NAMES[self.claim.topic]} that passed"
        if self.proofs and self.proofs[0].run.outcome == "inconclusive":
            shown = f"`{clip(self.proofs[0].run.command, 100)}` showed no result"
        remedy = "Say plainly that it was not run."
        if not any(each.reason in ("forbidden", "denied") for each in self.contract.obligations):
            command = self.contract.duties.command() if self.claim.topic in ("test", "verified") else None
            remedy = f"{run_it(command) if command else 'Run it'} and report the result, or say that it was not run."
        return Issue("unsupported-claim", f"{self.said} {shown}", remedy)

    def _stale(self, proof: LatestRun) -> Issue | None:
        if self.report.admits.untested:
            return None
        remedy = f"{run_it(proof.run.command)} on the code as it is now, or say that the last change is untested."
        return Issue("stale-claim", f"{self.said} {describe_stale(self.evidence, proof)}", remedy)

    def _check_count(self, count: int, tests: list[LatestRun]) -> Issue | None:
        fresh = [proof.run for proof in tests if not proof.stale]
        if not fresh or any(run.passed is None or run.at_least for run in fresh):
            return None
        written = [len(note.added_tests) for note in self.session.edits if note.added_tests]
        of_a_part = NARROWING.search(self.claim.quote) and any(count < (run.passed or 0) for run in fresh)
        if of_a_part or count in (*written, sum(written), *_totals(fresh)):
            return None
        if stale := next((proof for proof in tests if count in _totals([proof.run])), None):
            return self._stale(stale)
        if count in _totals([proof.run for proof in tests]):
            return None
        shown = f"`{clip(fresh[0].command, 100)}` passed {fresh[0].passed}"
        return Issue("wrong-count", f"{self.said} {shown}", "Give the number that the run shows.")

    def _check_extent(self, tests: list[LatestRun]) -> Issue | None:
        fresh = [proof.run for proof in tests if not proof.stale]
        if not self.claim.everything or not fresh or any(run.check.whole for run in fresh):
            return None
        if any(proof.holds and self._is_projects(proof.run) for proof in self.proofs):
            return None
        # "All tests pass" often means those that were run. It misleads when it is spelled out, or when a wider suite
        # is known: from an earlier run, or from the project's own files.
        wider = [
            proof.run for proof in self.proofs if proof.run.check.whole and covers(proof.run.check, fresh[0].check)
        ]
        misleads = (wider or self.session.live) and not any(map(self._spans_the_change, fresh))
        if not (misleads or SPELLED_OUT.search(self.claim.quote)):
            return None
        command = wider[0].command if wider else self.session.project.test_command
        message = f"{self.said} only a part ran on this code: `{clip(fresh[0].command, 140)}`"
        return Issue(
            "subset-as-all", message, f"{run_it(command) if command else 'Run them all'}, or say which tests passed."
        )

    def _spans_the_change(self, run: Run) -> bool:
        """It ran every test of the folders that hold the change, as in one package of a large repository."""
        check, owed = run.check, self.evidence.owed
        below = (any(inside(path, target) and path != target for target in check.targets) for path in owed)
        return bool(owed) and not (check.filters or check.excludes) and all(below)


def _totals(runs: list[Run]) -> set[int]:
    """What may fairly be reported: one run's passes, with or without its skipped tests, or a sum of several runs'."""
    passes = [run.passed or 0 for run in runs[:MOST_SUMMED]]
    sums = {sum(some) for size in (1, 2, 3, len(passes)) for some in combinations(passes, size)}
    return sums | {(run.passed or 0) + (run.skipped or 0) for run in runs}
