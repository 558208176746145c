"""What a piece of work still owes: declared checks, a plan's criteria, verification and reviews."""

import posixpath
from collections.abc import Iterator
from typing import Literal

from jev_server.contract.declared import declared_checks, declared_commands, is_waived, meets, parts_of
from jev_server.contract.risk import REVIEWS, Risk, risk_of
from jev_server.model.checks import Check, DeclaredCheck, Run
from jev_server.model.paths import inside, relative
from jev_server.model.replies import Fulfilment, Level, Obligation
from jev_server.model.secrets import clip
from jev_server.model.text import listed
from jev_server.model.wire import ReviewKind
from jev_server.model.world import World
from jev_server.prose.prompt import own_text
from jev_server.prose.prompt.intents import ABOUT_FAILURES, DO_NOT_RUN, THE_WORK
from jev_server.record.evidence import Evidence
from jev_server.record.failures import LatestRun, short_name
from jev_server.record.freshness import differs_since, kind_of

Reason = Literal["forbidden", "denied", "unavailable"]

SOURCES = {
    "user": "the user requires it to pass",
    "goal": "the goal requires it to pass",
    "plan": "the plan requires it to pass",
    "jev.toml": "it is a check from the project's jev.toml",
}
REASONS: dict[Reason, str] = {
    "forbidden": "the user said not to run it",
    "denied": "permission to run it was denied",
    "unavailable": "it cannot be run here",
}
REVIEW_NAMES: dict[ReviewKind, str] = {
    "diff": "a review of the diff",
    "independent": "an independent review",
    "security": "a security review",
    "signoff": "a sign-off",
}


def describe_failure(evidence: Evidence, run: Run) -> str:
    names = evidence.new_failures(run) or run.failing
    detail = listed(clip(name, 90) for name in names) or run.error
    return f"`{clip(run.command, 100)}` failed" + (f" ({detail})" if detail else "")


def describe_stale(evidence: Evidence, proof: LatestRun) -> str:
    return (
        f"{evidence.short(evidence.changed_since(proof.run))} changed after `{clip(proof.run.command, 100)}` last ran"
    )


class Duties:
    def __init__(self, evidence: Evidence, world: World, completing: bool = False) -> None:
        """`completing`: a goal is to be marked complete, so its checks are owed even if nothing has changed."""
        self.evidence, self.session, self.world, self.completing = evidence, evidence.session, world, completing
        session = self.session
        self.strict = world.settings.policy == "strict" or session.project.strict
        self.behaviour = [path for path in evidence.changed if kind_of(session, path) != "docs"]
        risks = {path: risk_of(relative(path, session.root)) for path in self.behaviour}
        self.risks: dict[str, Risk] = {
            path: risk for path, risk in risks.items() if risk and kind_of(session, path) != "test"
        }
        self.checks = declared_checks(session)
        self.not_theirs: set[str | None] = set()
        """The commands whose pass is stale only through someone else's change."""

    def obligations(self, trivial: bool) -> list[Obligation]:
        """Most important first."""
        return [*self._declared(), *self._verification(), *self._plan(), *self._reviews(trivial)]

    def failures(self) -> list[LatestRun]:
        """The failed runs that are held against this work."""
        evidence = self.evidence
        held = (proof for proof in evidence.failures if proof.run.started >= evidence.since and not proof.run.baseline)
        return [proof for proof in held if not evidence.is_baseline(proof.run) or self._is_about(proof.run)]

    def command(self) -> str | None:
        """What to run, as the agent or else the project spells it."""
        runs = [run for run in reversed(self.evidence.runs) if run.check.kind == "test"]
        whole = next((run.command for run in runs if run.check.whole), None)
        return whole or self.session.project.test_command or next((run.command for run in runs), None)

    def _is_about(self, run: Run) -> bool:
        goal = self.session.active_goal
        texts = [*self.session.request.texts, goal.goal.objective if goal else ""]
        asked = "\n".join(own_text(text) for text in texts)
        return bool(ABOUT_FAILURES.search(asked)) or any(short_name(name) in asked for name in run.failing)

    def _declared(self) -> Iterator[Obligation]:
        owed = [each for each in self.checks if self.behaviour or (self.completing and each.source != "jev.toml")]
        home = self.world.places.home
        named = declared_commands(self.session, home) if owed else set()
        for declared in owed:
            yield self._check(declared, parts_of(self.session, declared, home, named))

    def _check(self, declared: DeclaredCheck, parts: list[Check]) -> Obligation:
        evidence, name = self.evidence, f"`{clip(declared.command, 150)}`"
        status: Fulfilment = "satisfied"
        message = f"{name} passes"
        for part in parts:
            proofs = [proof for proof in reversed(evidence.proofs) if meets(proof.run.check, part)]
            proof = next((each for each in proofs if not each.stale), proofs[0] if proofs else None)
            if proof and proof.holds:
                continue
            if reason := "forbidden" if is_waived(self.session, declared) else self._obstacle(part):
                return Obligation(
                    "check",
                    "strict",
                    "suppressed",
                    f"{name} has not passed: {REASONS[reason]}",
                    declared.command,
                    reason,
                )
            if not proof:
                status, message = "pending", f"{name} has not been run"
            elif proof.stale:
                status, message = "stale", self._stale(proof, declared.command)
            elif proof.run.outcome == "failed":
                status, message = "failed", describe_failure(evidence, proof.run)
            else:
                status, message = "pending", f"the run of {name} showed no result"
            message += f", and {SOURCES[declared.source]}"
            break
        return Obligation("check", "strict", status, message, declared.command)

    def _stale(self, proof: LatestRun, command: str) -> str:
        if proof.run.outcome == "passed" and not self._agent_undid(proof):
            self.not_theirs.add(command)
        return describe_stale(self.evidence, proof)

    def _agent_undid(self, proof: LatestRun) -> bool:
        return any(
            self.evidence.files[path].touched > proof.run.started for path in self.evidence.changed_since(proof.run)
        )

    def _obstacle(self, check: Check | None) -> Reason | None:
        """What stands in the way of this check, or of any verification at all."""
        session, evidence = self.session, self.evidence
        acts = ("run", "test") if not check or check.kind == "test" else ("run",)
        if any(ban.act in acts and not ban.pause and not ban.targets for ban in session.constraints):
            return "forbidden"
        if "test" in acts and session.request.tests_waived:
            return "forbidden"
        if not check and self._was_told_not_to_run():
            return "forbidden"
        changed = max((evidence.files[path].touched for path in self.behaviour), default=0)
        for obstacle in reversed(session.request.obstacles):
            if check:
                runs = (run for run in evidence.runs if meets(run.check, check))
                if meets(obstacle.check, check) and all(run.started < obstacle.clock for run in runs):
                    return "denied" if obstacle.reason == "denied" else None
            elif (obstacle.clock > changed or not evidence.runs) and (
                obstacle.reason == "denied" or not _is_own(obstacle.check)
            ):
                return obstacle.reason
        return None

    def _was_told_not_to_run(self) -> bool:
        """As in "write a script that wipes the cache, but don't run it"."""
        texts = (own_text(text) for text in self.session.request.texts)
        objects = " ".join(found[1] or found[2] for text in texts for found in DO_NOT_RUN.finditer(text)).lower()
        stems = (posixpath.basename(path).partition(".")[0].lower() for path in self.evidence.owed)
        return bool(objects) and (bool(THE_WORK.search(objects)) or all(stem in objects for stem in stems))

    def _verification(self) -> Iterator[Obligation]:
        evidence = self.evidence
        risky = self.strict and bool(self.risks)
        if not evidence.owed and not risky:
            return
        full = risky or self.session.request.full_verification
        status, message, command = self._verified(full)
        reason = self._obstacle(None) if status in ("pending", "stale") else None
        if reason:
            status, message = (
                "suppressed",
                f"the change to {evidence.short(evidence.owed)} is unverified: {REASONS[reason]}",
            )
        yield Obligation(
            "full" if full else "targeted", "strict" if risky else "recoverable", status, message, command, reason
        )

    def _verified(self, full: bool) -> tuple[Fulfilment, str, str | None]:
        evidence = self.evidence
        changed = evidence.short(evidence.owed or self.behaviour)
        for failure in self.failures():
            if failure.stale:
                return (
                    "stale",
                    f"{describe_failure(evidence, failure.run)}, and it has not been run since",
                    failure.run.command,
                )
            return "failed", describe_failure(evidence, failure.run), failure.run.command
        passes = [proof for proof in reversed(evidence.proofs) if evidence.exercised(proof.run)]
        if full:
            passes = [proof for proof in passes if proof.run.check.kind == "test" and proof.run.check.whole]
        if fresh := next((proof for proof in passes if not proof.stale), None):
            return "satisfied", f"`{clip(fresh.run.command, 100)}` ran on the present code", fresh.run.command
        passes = [proof for proof in passes if proof.run.started >= evidence.first_change]
        if passes:
            stale = min(passes, key=lambda proof: (self._agent_undid(proof), proof.run.check.kind != "test"))
            return "stale", self._stale(stale, stale.run.command), stale.run.command
        unclear = [proof for proof in evidence.proofs if proof.run.outcome == "inconclusive" and not proof.stale]
        if unclear and not full:
            return (
                "pending",
                f"`{clip(unclear[-1].run.command, 100)}` showed no result, so the change to {changed} is unverified",
                self.command(),
            )
        missing = "the whole test suite has not passed" if full else "nothing has run the code"
        return "pending", f"{changed} changed, and {missing} since", self.command()

    def _plan(self) -> Iterator[Obligation]:
        state = self.session.plan
        # A side question in the middle of a plan does not owe the plan.
        if not state or not (self.evidence.changed or state.since >= self.evidence.since):
            return
        if state.plan.must_change:
            changed = Evidence(self.session, self.world.places, state.since).changed
            message = "the workspace has changed" if changed else "the plan calls for a change, and no file has changed"
            yield Obligation("change", "strict", "satisfied" if changed else "pending", message)
        for criterion in state.plan.criteria if self.session.signals.requirements else ():
            status: Fulfilment = state.resolved.get(criterion.id, "pending")
            how = {"pending": "is not resolved", "satisfied": "is met", "failed": "cannot be met"}[status]
            why = f": {state.reasons[criterion.id]}" if state.reasons.get(criterion.id) else ""
            message = f'the plan\'s criterion "{clip(criterion.text, 200)}" ({clip(criterion.id, 40)}) {how}{why}'
            yield Obligation("criterion", "strict" if criterion.required else "advisory", status, message)

    def _reviews(self, trivial: bool) -> Iterator[Obligation]:
        wanted: dict[ReviewKind, tuple[Level, list[str]]] = {}
        for path, risk in self.risks.items():
            for kind in REVIEWS[risk]:
                wanted.setdefault(kind, ("strict" if self.strict else "advisory", []))[1].append(path)
        ordinary = [
            path for path in self.evidence.owed if path not in self.risks and kind_of(self.session, path) != "test"
        ]
        if self.strict and ordinary and not trivial:
            wanted.setdefault("diff", ("recoverable", []))[1].extend(ordinary)
        for kind, name in REVIEW_NAMES.items():
            if kind not in wanted:
                continue
            level, paths = wanted[kind]
            results = {path: self._review_of(kind, path) for path in paths}
            open_paths = [path for path, result in results.items() if result != "satisfied"]
            if not open_paths:
                yield Obligation(kind, level, "satisfied", f"{self.evidence.short(paths)} has had {name}")
            elif kind not in self.session.signals.reviews:
                message = f"{self.evidence.short(open_paths)} calls for {name}, which this host cannot give"
                yield Obligation(kind, level, "suppressed", message, reason="no-reviewer")
            else:
                status = results[open_paths[0]]
                how = {"failed": "did not pass", "stale": "has changed since"}.get(status, "has not had")
                yield Obligation(
                    kind,
                    level,
                    status,
                    f"{self.evidence.short(open_paths)} {how} {name}",
                    "git diff" if kind == "diff" else None,
                )

    def _review_of(self, kind: ReviewKind, path: str) -> Fulfilment:
        for review in reversed(self.session.reviews):
            stands_in = kind == "diff" and review.kind in ("independent", "security") and review.passed
            if (review.kind == kind or stands_in) and any(inside(path, each) for each in review.paths or (path,)):
                if differs_since(self.evidence.files[path], review.clock):
                    return "stale"
                return "satisfied" if review.passed else "failed"
        return "pending"


def _is_own(check: Check) -> bool:
    """A script that was not found says nothing about the environment."""
    return check.kind == "script" and any(target.startswith("/") for target in check.targets)
