"""Takes a finished command line into the record, one command after another: its changes to files, then its run.

The order is what makes `sed -i … && pytest` fresh and `pytest; sed -i …` stale. In a live workspace a single scan
follows the whole line, and `attribution` puts each change that it finds at its place. A line that changes a file and
takes the change back leaves nothing for that scan to see, so a run in between speaks for no content on record.
"""

from collections import defaultdict
from collections.abc import Collection, Sequence

from attrs import evolve

from jev_server.model.calls import Obstacle, OpenCall
from jev_server.model.checks import Check, Run
from jev_server.model.commands import Command
from jev_server.model.facts.runs import Obstructed
from jev_server.model.paths import resolve
from jev_server.model.secrets import clip
from jev_server.model.step import Step
from jev_server.model.text import Pattern
from jev_server.model.wire import PostExecute
from jev_server.model.world import ABSENT, Difference
from jev_server.programs.lock_files import upgraded_lock_file
from jev_server.record.attribution import Attribution, Author, may_change_files
from jev_server.record.echoes import echoed_exit
from jev_server.record.freshness import MovedFiles, differs_since
from jev_server.record.indirect_runs import HOOKED, record_reported
from jev_server.record.outcomes import line_failed, may_be_cut, read_results
from jev_server.record.own_scripts import script_of
from jev_server.record.ownership import UNSEEN, is_scratch, is_temporary, kind_of
from jev_server.record.reach.packages import goes_on_after_a_failure
from jev_server.record.reach.sources import Sources
from jev_server.record.reading import Part, flattened
from jev_server.record.runs import included_kinds, record_run, shows_tests
from jev_server.record.scans import Scans, close_scans, record_change, record_earlier_change, scan_trees
from jev_server.record.trees import (
    is_own_work_from_elsewhere,
    runs_on_a_checkout,
    same_tree,
    tree_of,
    trees_entered,
    worktree_change,
)
from jev_server.record.writes import Writer

TESTING = Pattern(r"test|assert|\bpass(?:ed|es)?\b|verif|[✓✔✅]")
WRITING = ("write", "append", "edit", "delete", "copy", "move")
MAX_NOTED = 20


class FinishedCall:
    def __init__(
        self,
        step: Step,
        parts: Sequence[Part],
        event: PostExecute,
        opened: OpenCall | None,
        declared: Collection[tuple[str, ...]],
    ) -> None:
        self.step, self.session, self.parts, self.event, self.opened = step, step.session, parts, event, opened
        self.commands, self.declared = [part.command for part in parts], declared
        self.checks = {index: part.check for index, part in enumerate(parts) if part.check}
        self.output = event.output or ""
        self.results = read_results(self.commands, self.checks, event) if self.checks else {}
        self.writer = Writer(step, opened, event.by_user, scanned=step.world.files is not None)
        self.recorded: list[Run] = []
        self.noted = 0
        self.left: dict[str, str] = {}
        """What edits that no scan had seen left in the files that this call changed. Those edits are noted already."""

    def record(self, always: bool = False) -> list[Run]:
        """A line that only reads is not followed by a scan, unless `always`."""
        writes = any(map(may_change_files, self.parts))
        if always or writes or self.checks or any(each.argv[:2] in HOOKED for each in self.commands):
            scans = self._scan()
            self._record_commands(self._place(scans))
            close_scans(self.step, scans)
        for command in self.commands if not self.step.world.files and not line_failed(self.event) else ():
            if change := worktree_change(command):
                self.step.record(change)
        if not self.checks:
            record_reported(self.step, self.commands, self.output)
        return self.recorded

    def _scan(self) -> Scans:
        step, session = self.step, self.session
        local = [part for part in flattened(self.parts) if not part.command.elsewhere]
        effects = [effect for part in local for effect in part.effects]
        paths = [path for effect in effects if effect.kind in WRITING for path in effect.changed_paths][:100]
        found = self.opened.found | dict.fromkeys(self.opened.new_paths, ABSENT) if self.opened else {}
        written = {path: found.get(path, "") for path in paths if kind_of(session, path) != "output"}
        folders = _busy_folders(local)
        tested = [check.cwd for check in self.checks.values() if check.kind != "script"]
        entered = [
            fact
            for fact in trees_entered(session, step.world, [*folders, *written])
            if fact.kind == "linked" or fact.root in tested or not is_temporary(session, step.world.places, fact.root)
        ]
        for fact in () if step.world.files else entered:
            step.record(fact)
        around = [session.root, *folders, *(effect.path for effect in effects[:100])]
        return scan_trees(step, around, entered, written, self.opened)

    def _place(self, scans: Scans) -> dict[int, list[tuple[Difference, Author]]]:
        """Records the changes that the call had no part in, and gives the others by the command that they precede."""
        placed: dict[int, list[tuple[Difference, Author]]] = defaultdict(list)
        if scans.differences:
            opened = self.opened
            attribution = Attribution(self.step, self.parts, opened.began_ns if opened else 0)
            origins = [(each, attribution.origin(each)) for each in scans.differences]
            for difference, origin in origins:
                if origin:
                    self.left[difference.path] = self.session.files.get(difference.path, UNSEEN).left
                    placed[origin.before].append((difference, "other" if self.event.by_user else origin.author))
                else:
                    record_earlier_change(
                        self.step, difference, opened.clock if opened and not opened.running else None
                    )
        return placed

    def _record_commands(self, placed: dict[int, list[tuple[Difference, Author]]]) -> None:
        overtaken = self._changed_by_other_calls() if self.checks else []
        for index in range(len(self.parts) + 1):
            for difference, author in placed[index]:
                self._record_change(difference, author)
            if index < len(self.parts) and self._took_place(index):
                self._record_effects(self.parts[index])
                if index in self.checks and self._is_a_run(index):
                    self._record_run(index, overtaken)

    def _changed_by_other_calls(self) -> list[str]:
        """What changed while this one ran. Its runs have not seen that."""
        session, places = self.session, self.step.world.places
        if not self.opened:
            return []
        clock = self.opened.clock
        later = (item for item in session.files.items() if item[1].versions and item[1].versions[-1].clock > clock)
        changed = (path for path, state in later if differs_since(state, clock))
        matter = (path for path in changed if kind_of(session, path) not in ("docs", "output"))
        return [path for path in matter if not is_scratch(session, places, path)]

    def _record_change(self, difference: Difference, author: Author) -> None:
        step, files, path = self.step, self.step.world.files, difference.path
        state = self.session.files.get(path, UNSEEN)
        if author == "tool" and is_own_work_from_elsewhere(self.session, path, difference.after):
            author = "agent"
        # A stash may give back anyone's work. Whatever else git brings is committed, which the scan will say.
        returns = author == "tool" and any(effect.kind == "unstash" for part in self.parts for effect in part.effects)
        is_others = returns and (not state.touched or any(version.by_other for version in state.versions))
        is_work, by_call = author in ("agent", "run"), author in ("tool", "run")
        record_change(step, difference, is_work, None, author == "other" or is_others, by_call, author == "run")
        if files and is_work and self.noted < MAX_NOTED:
            before = self.left[path] or difference.before
            old, new = ("" if each == ABSENT else files.text(each) for each in (before, difference.after))
            if new is not None:
                self.noted += 1
                self.writer.note(path, old, new, whole=True)

    def _record_effects(self, part: Part) -> None:
        for each in flattened([part]):
            failed = line_failed(self.event)
            # Whether code that failed got as far as its writes is not known.
            effects = each.command.effects if failed and each.check else each.effects
            for effect in () if each.command.elsewhere else effects:
                self.writer.apply(each, effect, failed)
        if not line_failed(self.event) and (name := upgraded_lock_file(part.command.argv)):
            self.writer.alter(resolve(part.command.cwd, name), upgraded=True)

    def _is_a_run(self, index: int) -> bool:
        """Also records what it is instead: a missing program, or a script that patches the code."""
        command, check = self.commands[index], self.checks[index]
        outcome, summary = self.results[index]
        if outcome == "missing":
            self.step.record(Obstructed(Obstacle(check, clip(command.text, 200), "unavailable", self.session.clock)))
        unseen = command.background and outcome == "inconclusive" and not _log(command)
        if outcome in ("missing", "skipped") or unseen:
            return False
        path = check.first_target
        is_work = self.session.files.get(path, UNSEEN).touched and not self._is_scratch(path)
        if check.kind != "script" or is_work or command.argv in self.declared:
            return True
        script = script_of(self.session, self.parts[index])
        written = (resolve(command.cwd, name) for name in script.writes)
        patched = [each for each in written if not self._is_scratch(each)]
        for each in patched if outcome != "failed" else ():
            self.writer.alter(each)
        return shows_tests(summary) or not (patched or script.standalone)

    def _record_run(self, index: int, overtaken: list[str]) -> None:
        command, check = self.commands[index], self.checks[index]
        outcome, summary = self.results[index]
        assert outcome in ("passed", "failed", "inconclusive")
        sandwiched = self.step.world.files is not None and self._is_sandwiched(index)
        text = clip(command.text, 200)
        if outcome == "passed" and self._shows_only_its_last_part(index):
            outcome, summary = "inconclusive", evolve(summary, passed=None)
        run = Run(
            check,
            text,
            outcome,
            self._started(Run(check, text, outcome, 0), overtaken),
            includes=included_kinds(check, command.text[:300], self.output) if outcome == "passed" else (),
            at_least=summary.summed and may_be_cut(self.commands, index, self.event),
            log=_log(command) if outcome == "inconclusive" else None,
            testing=self._presents_a_test(check),
            baseline=outcome == "failed" and self._is_baseline(sandwiched),
            detached=sandwiched or runs_on_a_checkout(self.session, self.commands[:index], check.cwd),
        )
        self.recorded.append(record_run(self.step, run, summary))

    def _shows_only_its_last_part(self, index: int) -> bool:
        command, check, files = self.commands[index], self.checks[index], self.step.world.files
        if not (files and command.masked and may_be_cut(self.commands, index, self.event)):
            return False
        sources = Sources(files, tree_of(self.session, check.cwd) or self.session.root, [])
        goes_on = goes_on_after_a_failure(sources, Run(check, command.text, "passed", 0))
        return goes_on and echoed_exit(self.commands, index, self.output) is None

    def _started(self, run: Run, overtaken: list[str]) -> int:
        """A run speaks for the content at its start: what is on record by now, unless other calls have changed it."""
        if self.opened and any(same_tree(self.session, run, path) for path in overtaken):
            return self.opened.clock
        return self.session.clock

    def _presents_a_test(self, check: Check) -> bool:
        line = getattr(self.event.tool, "command", "")
        return check.kind == "script" and bool(TESTING.search(line[:4000] + self.output[-2000:]))

    def _took_place(self, index: int) -> bool:
        command = self.commands[index]
        if not line_failed(self.event) or index in self.checks:
            return command.runs_if != "failure" or index in self.checks
        broken = any(
            at < index and result.outcome in ("failed", "missing") and not self.commands[at].masked
            for at, result in self.results.items()
        )
        if broken:
            return command.runs_if != "success"
        # The last command gave the exit code. A redirect writes all the same, and `rm` removes what it can.
        last = index == len(self.commands) - 1
        return not last or all(effect.kind in ("write", "append", "delete") for effect in self.parts[index].effects)

    def _is_sandwiched(self, index: int) -> bool:
        """The line changed something before this run and again after it, so no scan saw what it ran on."""
        earlier = [each for command in self.commands[:index] for each in command.effects if each.kind != "copy"]
        later = [each for command in self.commands[index + 1 :] for each in command.effects if each.kind != "delete"]
        if any(each.kind == "stash" for each in earlier) and any(each.kind == "unstash" for each in later):
            return True
        return not all(map(self._is_scratch, {each.path for each in earlier} & {each.path for each in later}))

    def _is_baseline(self, sandwiched: bool) -> bool:
        session = self.session
        files = MovedFiles(session, self.step.world.places)
        if session.stashed_at and all(state.touched < session.stashed_at for state in files.values()):
            return True
        changed = files.changed_by_agent(session.request.since)
        return not sandwiched and all(kind_of(session, path) == "docs" for path in changed)

    def _is_scratch(self, path: str) -> bool:
        return is_scratch(self.session, self.step.world.places, path)


def _busy_folders(parts: Sequence[Part]) -> list[str]:
    """Where something was done. A check may name a folder of its own, as `make -C api test` does."""
    busy = (part for part in parts if part.acts or may_change_files(part))
    return list(dict.fromkeys(each.cwd for part in busy for each in (part.command, part.check) if each))


def _log(command: Command) -> str | None:
    return next((effect.path for effect in command.effects if command.redirected), None)
