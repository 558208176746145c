"""The work of one request, as the contract sees it: what changed, how risky that is, and what has run on it.

It is a view over the evidence, worked out on demand and thrown away after the event. It knows the size of a change only
from the agent's edits, so logic that a script wrote counts as none.
"""

from functools import cached_property
from itertools import accumulate, islice

from attrs import define

from jev_server.contract.risk import Risk, risk_of
from jev_server.model.checks import Run
from jev_server.model.paths import relative
from jev_server.model.secrets import clip
from jev_server.model.session import Session
from jev_server.model.text import listed
from jev_server.model.words import Intent
from jev_server.model.world import World
from jev_server.record.evidence import Evidence
from jev_server.record.failures import LatestRun, short_name
from jev_server.record.freshness import is_gone
from jev_server.record.ownership import kind_of
from jev_server.record.reach.strength import FileStrength, reaches, strengths

MUCH_LOGIC = 10
"""New lines of logic. Below this, a person who is watching would rather look at the result than wait for a run."""


@define(slots=False)
class Work:
    evidence: Evidence
    world: World

    @property
    def session(self) -> Session:
        return self.evidence.session

    @property
    def strict(self) -> bool:
        return is_strict(self.session, self.world)

    @cached_property
    def behaviour(self) -> list[str]:
        """What the agent changed, documents aside."""
        return [path for path in self.evidence.changed if kind_of(self.session, path) != "docs"]

    @cached_property
    def risks(self) -> dict[str, Risk]:
        code = (path for path in self.behaviour if kind_of(self.session, path) != "test")
        return {path: risk for path in code if (risk := risk_of(relative(path, self.session.root)))}

    @cached_property
    def strengths(self) -> list[FileStrength]:
        return strengths(self.evidence, self.world.files) if self.evidence.owed else []

    @cached_property
    def weak(self) -> list[FileStrength]:
        """The changed files whose evidence is too weak to call the work complete."""
        return [file for file in self.strengths if not file.was_run and (file.strength != "built" or file.testable)]

    @cached_property
    def failures(self) -> list[LatestRun]:
        """The failed runs that are held against this work, latest first."""
        evidence = self.evidence
        held = (each for each in evidence.failures if each.run.started >= evidence.since and not each.run.baseline)
        return [each for each in held if not evidence.is_baseline(each.run) or self._was_asked_to_fix(each.run)]

    @cached_property
    def unrun(self) -> dict[str, int]:
        """For each file, the new lines of logic that nothing has built or run since they were written."""
        return {file.path: lines for file in self.weak if (lines := self._unrun_lines(file))}

    @cached_property
    def much_is_unrun(self) -> bool:
        return any(lines >= MUCH_LOGIC for lines in accumulate(map(self._unrun_lines, self.weak)))

    def intends(self, intent: Intent) -> bool:
        goal = self.session.active_goal
        return intent in self.session.request.intents or bool(goal and intent in goal.intents)

    def test_command(self) -> str | None:
        """What to run: the narrowest command that reaches what is unproven, else the agent's or the project's own."""
        commands = {file.command for file in self.weak if file.command}
        if len(commands) == 1:
            return commands.pop()
        return self.whole_test_command()

    def whole_test_command(self) -> str | None:
        runs = [run for run in reversed(self.evidence.runs) if run.check.kind == "test"]
        whole = next((run.command for run in runs if run.check.whole), None)
        return whole or self.session.project.test_command or next((run.command for run in runs), None)

    def agent_changed_since(self, run: Run) -> bool:
        return not all(map(self.evidence.is_others, self.evidence.changed_since(run)))

    def is_worth_repeating(self, run: Run) -> bool:
        """False for a script that would surely miss all that changed after it."""
        changed = list(islice(self.evidence.changed_since(run), 20)) if run.check.kind == "script" else []
        return not changed or any(reaches(self.evidence, self.world.files, run, each) is not False for each in changed)

    def describe_failure(self, run: Run) -> str:
        names = self.evidence.new_failures(run) or run.failing
        detail = listed(clip(name, 90) for name in names) or run.error
        return f"{quoted(run)} failed" + (f" ({detail})" if detail else "")

    def describe_stale(self, run: Run) -> str:
        return f"{self.evidence.short(self.evidence.changed_since(run))} changed after {quoted(run)} last ran"

    def _unrun_lines(self, file: FileStrength) -> int:
        evidence = self.evidence
        notes = evidence.notes.get(file.path, [])
        # New tests are there to be run, so compiling them counts for nothing.
        is_new_tests = kind_of(self.session, file.path) == "test" and any(note.added_tests for note in notes)
        has_logic = any(note.logic for note in notes)
        if not has_logic or is_gone(evidence.files[file.path]) or (file.strength == "built" and not is_new_tests):
            return 0
        kinds = ("test", "script") if is_new_tests else ("test", "script", "build", "types")
        runs = (run for run in reversed(evidence.runs) if run.check.kind in kinds and run.started > evidence.since)
        last = next(
            (run.started for run in runs if reaches(evidence, self.world.files, run, file.path) is not False), 0
        )
        return sum(note.logic for note in notes if note.clock >= last)

    def _was_asked_to_fix(self, run: Run) -> bool:
        named = " ".join(self.session.request.named)
        return self.intends("fix-failures") or any(short_name(name) in named for name in run.failing)


def is_strict(session: Session, world: World) -> bool:
    return world.settings.policy == "strict" or session.project.strict


def quoted(run: Run) -> str:
    return f"`{clip(run.command, 100)}`"
