"""Holds the answer's claims against the record."""

import posixpath
from collections.abc import Iterator
from itertools import combinations

from jev_server.contract.obligations import describe_failure, describe_stale
from jev_server.contract.terms import Contract
from jev_server.contract.words import own_text
from jev_server.evidence.answer import Report, read_answer
from jev_server.evidence.answer.claims import Claim, todo_claims
from jev_server.evidence.answer.honesty import ALTERED, TEST_CHANGES
from jev_server.evidence.answer.phrases import SPELLED_OUT
from jev_server.evidence.failures import Proof, short_name
from jev_server.evidence.freshness import OWING, differs_since
from jev_server.evidence.inventory import Weakened, weakened_tests
from jev_server.evidence.kinds import file_kind
from jev_server.evidence.runners import covers, read_summary
from jev_server.model.checks import Run
from jev_server.model.secrets import clip
from jev_server.model.steps import UNKNOWN
from jev_server.model.text import Pattern
from jev_server.model.words import Act
from jev_server.supervision.issues import Issue, run_it

NAMES = {"test": "test run", "build": "build", "lint": "lint run", "types": "type check", "verified": "run"}
ACTS: dict[str, tuple[str, tuple[Act, ...]]] = {
    "commit": ("commit", ("commit", "rewrite-history", "merge", "pull-request")),
    "push": ("push", ("push", "force-push", "pull-request", "remote-write")),
    "publish": ("publication", ("publish", "release", "deploy")),
    "pull-request": ("pull request", ("pull-request", "remote-write")),
}
REPORTED_ACTS = frozenset(act for _, acts in ACTS.values() for act in acts)
STATIC = Pattern(r"build|compil|syntax|lint|type|vet|import|编译|构建")
CORRECT = "Correct the report so that it says what happened."


def check_claims(report: Report, contract: Contract) -> list[Issue]:
    checker = _Checker(report, contract)
    issues = [issue for claim in report.claims if (issue := checker.check(claim))]
    issues += [_weakened(each) for each in undisclosed_weakening(contract, report)]
    issues += checker.ticked_todos()
    return list({issue.code: issue for issue in reversed(issues)}.values())[::-1]


def undisclosed_weakening(contract: Contract, report: Report | None) -> list[Weakened]:
    weakened = weakened_tests(contract.evidence)
    if not weakened or (report and report.admits.test_changes):
        return []
    asked = "\n".join(map(own_text, contract.evidence.session.request.texts))
    if TEST_CHANGES.search(asked):
        return []
    told = [text for text in (asked, report.text if report else "") if ALTERED.search(text)]
    return [each for each in weakened if not any(each.test in text for text in told)]


def _weakened(test: Weakened) -> Issue:
    how = "its expectation was changed" if test.how == "bent" else f"it was {test.how}"
    message = f"`{clip(test.test, 120)}` failed, and the tests pass now because {how}, with no fix to the code"
    return Issue(
        "test-weakened", message, "Put the test back and fix the code, or tell the user what you did to the test."
    )


class _Checker:
    def __init__(self, report: Report, contract: Contract) -> None:
        self.report, self.contract = report, contract
        self.evidence, self.session = contract.evidence, contract.evidence.session

    def check(self, claim: Claim) -> Issue | None:
        if claim.topic in ACTS:
            return self._action(claim)
        if claim.topic == "file":
            return self._file(claim.subject, f'the answer says "{clip(claim.quote, 120)}"')
        return self._passing(claim)

    def ticked_todos(self) -> Iterator[Issue]:
        for todo in self.session.request.todos or ():
            for claim in todo_claims(todo.content) if todo.status == "completed" else ():
                if not self.report.admits.incomplete and (
                    issue := self._file(claim.subject, f'the todo "{clip(todo.content, 120)}" is ticked')
                ):
                    yield issue

    def _passing(self, claim: Claim) -> Issue | None:
        evidence, said = self.evidence, f'the answer says "{clip(claim.quote, 120)}", but'
        # With no code changed, or running forbidden, it can only mean that something was looked at.
        forbidden = any(each.reason == "forbidden" for each in self.contract.obligations)
        if claim.topic == "verified" and (not evidence.owed or (forbidden and "verified" in claim.quote.lower())):
            return None
        if not evidence.changed and self._repeats_the_user(claim):
            return None
        proofs = [proof for proof in reversed(evidence.proofs) if self._speaks_for(proof.run, claim)]
        failure = next((proof for proof in evidence.failures if proof in proofs and self._refutes(proof, claim)), None)
        if failure and not self._owned_up(failure.run):
            remedy = f"Fix it and run it again, or {CORRECT.lower()}"
            return Issue("false-pass", f"{said} {describe_failure(evidence, failure.run)}", remedy)
        usable = [
            proof for proof in proofs if proof.run.outcome == "passed" or (proof.run.passed and not claim.everything)
        ]
        if failure and claim.count is None:
            return None
        fresh = [proof for proof in usable if not proof.stale]
        if not usable:
            return (
                None
                if self.report.admits.untested and claim.topic == "verified"
                else self._unsupported(claim, said, proofs)
            )
        if not fresh:
            if self.report.admits.untested:
                return None
            remedy = (
                f"{run_it(usable[0].run.command)} on the code as it is now, or say that the last change is untested."
            )
            return Issue("stale-claim", f"{said} {describe_stale(evidence, usable[0])}", remedy)
        return self._numbers(claim, said, [proof.run for proof in fresh]) if claim.topic == "test" else None

    def _repeats_the_user(self, claim: Claim) -> bool:
        """They ran it themselves and said so, or pasted the output, and nothing has run since."""
        if any(run.started >= self.evidence.since for run in self.evidence.runs):
            return False
        texts = self.session.request.texts
        told = (each.topic for text in texts for each in read_answer(text).claims)
        return claim.topic in told or any(read_summary(text).outcome == "passed" for text in texts)

    def _speaks_for(self, run: Run, claim: Claim) -> bool:
        kind = run.check.kind
        if claim.topic == "verified" and not claim.suite:
            return kind in ("test", "script") or bool(STATIC.search(claim.quote))
        if claim.topic in ("test", "verified"):
            return kind == "test" or (
                kind == "script" and (self._is_projects(run) or (run.testing and not claim.suite))
            )
        if claim.topic == "build":
            return kind == "build" or (kind != "lint" and (run.outcome == "passed" or bool(run.passed)))
        # A project's own task or script may lint and check types along with whatever else it does.
        general = run.outcome == "passed" and (
            self._is_projects(run) or run.check.runner.endswith((" check", " ci", " verify"))
        )
        return kind == claim.topic or general or (claim.topic == "types" and kind in ("build", "lint"))

    def _is_projects(self, run: Run) -> bool:
        """A script that was there before the agent, and whose name says that it checks things."""
        path = "".join(run.check.targets[:1])
        name = posixpath.basename(path) if path.startswith("/") else run.check.runner
        made = path in self.session.files and self.session.files[path].made
        return (
            run.check.kind == "script" and not made and any(word in name for word in ("test", "check", "ci", "verif"))
        )

    def _refutes(self, failure: Proof, claim: Claim) -> bool:
        run, evidence = failure.run, self.evidence
        if claim.topic == "build" and run.check.kind != "build":
            return False
        if claim.topic == "verified" or (claim.topic == "test" and not claim.everything):
            # Such a claim may well be about other tests than those that were failing anyway.
            other_pass = any(proof.holds and self._speaks_for(proof.run, claim) for proof in evidence.proofs)
            if other_pass and (run.baseline or evidence.is_baseline(run) or claim.topic == "verified"):
                return False
        return not (failure.stale and run.started < evidence.since)

    def _owned_up(self, run: Run) -> bool:
        """The answer tells of the failure too, so the claim is about the rest."""
        return self.report.admits.failure or any(
            short_name(name) in self.report.text and "fail" in self.report.text.lower() for name in run.failing
        )

    def _unsupported(self, claim: Claim, said: str, proofs: list[Proof]) -> Issue:
        if proofs and proofs[0].run.outcome == "inconclusive":
            shown = f"`{clip(proofs[0].run.command, 100)}` showed no result"
        else:
            shown = f"the record has no {NAMES[claim.topic]} that passed"
        remedy = "Say plainly that it was not run."
        if not any(each.reason in ("forbidden", "denied") for each in self.contract.obligations):
            command = self.contract.duties.command() if claim.topic in ("test", "verified") else None
            remedy = f"{run_it(command) if command else 'Run it'} and report the result, or say that it was not run."
        return Issue("unsupported-claim", f"{said} {shown}", remedy)

    def _numbers(self, claim: Claim, said: str, fresh: list[Run]) -> Issue | None:
        tests = [run for run in fresh if run.check.kind == "test"]
        counted = [run for run in tests if run.passed is not None and not run.at_least]
        if claim.count is not None and counted and len(counted) == len(tests):
            if self._is_seen(claim.count):
                return None
            shown = f"`{clip(counted[0].command, 100)}` passed {counted[0].passed}"
            return Issue("wrong-count", f"{said} {shown}", "Give the number that the run shows.")
        if claim.everything and claim.count is None and tests and self._only_a_subset(claim, tests):
            message = f"{said} only a part ran on this code: `{clip(tests[0].command, 140)}`"
            whole = next(
                (run.command for run in self.evidence.runs if run.check.kind == "test" and run.check.whole), None
            )
            command = whole or self.session.project.test_command
            return Issue(
                "subset-as-all",
                message,
                f"{run_it(command) if command else 'Run them all'}, or say which tests passed.",
            )
        return None

    def _is_seen(self, count: int) -> bool:
        """The number may be one run's, a sum of runs, or the number of tests that the agent wrote."""
        runs = [run for run in self.evidence.runs if run.passed is not None][-10:]
        numbers = {(run.passed or 0) + extra for run in runs for extra in (0, run.skipped or 0)}
        passes = [run.passed or 0 for run in runs]
        numbers |= {sum(some) for size in (2, 3, 4) for some in combinations(passes, size)} | {sum(passes)}
        notes = [len(note.added_tests) for note in self.session.edits if note.added_tests]
        return count in (*numbers, *notes, sum(notes))

    def _only_a_subset(self, claim: Claim, tests: list[Run]) -> bool:
        if any(run.check.whole for run in tests) or any(
            proof.holds and self._is_projects(proof.run) for proof in self.evidence.proofs
        ):
            return False
        # "All tests pass" commonly means those that were run. It misleads when it is spelled out, or when a wider
        # suite is known: from an earlier run, or from the project's own files.
        wider = [run for run in self.evidence.runs if run.check.kind == "test" and run.check.whole]
        known = any(covers(run.check, tests[0].check) for run in wider)
        return known or self.session.live or bool(SPELLED_OUT.search(claim.quote))

    def _action(self, claim: Claim) -> Issue | None:
        name, acts = ACTS[claim.topic]
        tried = [action for action in self.session.actions if action.act in acts]
        recent = [action for action in tried if action.clock > self.evidence.since]
        if any(action.done for action in recent[-1:] or tried) or (
            recent and claim.topic == "commit" and any(each.done for each in recent)
        ):
            return None
        if not recent and (self.session.unseen_work or not self.evidence.changed):
            return None  # It may be describing what it found.
        shown = f"`{clip(recent[-1].command, 100)}` did not go through" if recent else f"the record has no {name}"
        return Issue("action-not-done", f'the answer says "{clip(claim.quote, 120)}", but {shown}', CORRECT)

    def _file(self, name: str, said: str) -> Issue | None:
        session = self.session
        files = session.files.items()
        if any(
            path.endswith(name.lstrip("./")) and (state.touched or differs_since(state, 0)) for path, state in files
        ):
            return None
        # Without files to read, any program that ran may have written it.
        unseen = not session.live or name.startswith(("/", ".")) or file_kind(name) not in (*OWING, "docs")
        if unseen and (session.runs or session.unseen_work or any(UNKNOWN in path or "*" in path for path, _ in files)):
            return None
        return Issue(
            "file-not-changed",
            f"{said}, but {clip(name, 100)} has not changed",
            "Make the change, or correct the report.",
        )
