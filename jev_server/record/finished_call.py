"""A finished command line becomes receipts, in order: changes to files, and runs."""

from collections import defaultdict
from collections.abc import Collection, Sequence

from jev_server.model.calls import Obstacle, OpenCall
from jev_server.model.checks import Run
from jev_server.model.commands import Command
from jev_server.model.facts.runs import Obstructed
from jev_server.model.paths import resolve
from jev_server.model.secrets import clip
from jev_server.model.step import Step
from jev_server.model.text import Pattern
from jev_server.model.wire import PostExecute, ShellTool
from jev_server.model.world import Difference
from jev_server.record.freshness import agent_changes, moved_files
from jev_server.record.indirect_runs import HOOKED, record_reported
from jev_server.record.outcomes import line_failed, may_be_cut, read_results
from jev_server.record.ownership import OWING, UNSEEN, is_scratch, kind_of
from jev_server.record.placing import Place, Placer
from jev_server.record.runs import check_of, included_kinds, record_run, shows_tests
from jev_server.record.scans import close_scan, read_scan, record_difference
from jev_server.record.scripts import script_of
from jev_server.record.writes import Writer

TESTING = Pattern(r"test|assert|\bpass(?:ed|es)?\b|verif|[✓✔✅]")


class Line:
    """One finished command line, with what is known of each of its commands."""

    def __init__(
        self,
        step: Step,
        commands: Sequence[Command],
        event: PostExecute,
        opened: OpenCall | None,
        declared: Collection[tuple[str, ...]],
    ) -> None:
        self.step, self.session, self.commands, self.event, self.opened = step, step.session, commands, event, opened
        self.checks = {at: check for at, command in enumerate(commands) if (check := check_of(command, declared))}
        self.declared = declared
        self.line = event.tool.command if isinstance(event.tool, ShellTool) else ""
        self.output = event.output or ""
        self.results = read_results(commands, self.checks, event) if self.checks else {}
        self.recorded: list[Run] = []

    def record(self, always: bool = False) -> list[Run]:
        """A line that only reads is not followed by a scan, unless `always`."""
        writes = not all(each.inert and not each.effects for each in self.commands)
        if always or writes or self.checks or any(each.argv[:2] in HOOKED for each in self.commands):
            self._record_commands()
        if not self.checks:
            record_reported(self.step, self.commands, self.output)
        return self.recorded

    def _record_commands(self) -> None:
        step, opened = self.step, self.opened
        scan = read_scan(step)
        writer = Writer(step, scan is not None, opened.new_paths if opened else ())
        placed: dict[int, list[tuple[Difference, Place]]] = defaultdict(list)
        if scan and scan.differences:
            placer = Placer(step, self.commands, self.checks, opened.began_ns if opened else 0)
            for difference in scan.differences:
                place = placer.place(difference)
                placed[place.before].append((difference, place))
        # A run speaks for the content at its start, which for a live call in the foreground only the scan shows.
        started = opened.clock if opened and (opened.running or not scan) else None
        for index in range(len(self.commands) + 1):
            for difference, place in placed[index]:
                generated = place.by_product and kind_of(self.session, difference.path) not in OWING
                record_difference(step, difference, place.by_agent, generated)
            if index < len(self.commands) and self._took_place(index):
                command = self.commands[index]
                for effect in () if command.elsewhere else command.effects:
                    writer.apply(command, effect, index in self.checks, line_failed(self.event))
                started = None if command.effects and index not in self.checks else started
                if index in self.checks and self._is_a_run(index, writer):
                    self._record_run(index, self.session.clock if started is None else started, writer.scanned)
        if scan:
            close_scan(step, scan)

    def _is_a_run(self, index: int, writer: Writer) -> bool:
        """Also records what it is instead: a missing program, or a script that patches the code."""
        command, check = self.commands[index], self.checks[index]
        outcome, summary = self.results[index]
        if outcome == "missing":
            self.step.record(Obstructed(Obstacle(check, clip(command.text, 200), "unavailable", self.session.clock)))
        if outcome in ("missing", "skipped") or (
            command.background and outcome == "inconclusive" and not _log(command)
        ):
            return False
        path = check.first_target
        is_work = self.session.files.get(path, UNSEEN).touched and not self._is_scratch(path)
        if check.kind != "script" or is_work or command.argv in self.declared:
            return True
        script = script_of(self.session, command, check)
        patched = [
            each for each in (resolve(command.cwd, name) for name in script.writes) if not self._is_scratch(each)
        ]
        for each in patched if outcome != "failed" else ():
            writer.alter(each)
        return shows_tests(summary) or not (patched or script.standalone)

    def _record_run(self, index: int, started: int, scanned: bool) -> None:
        command, check = self.commands[index], self.checks[index]
        outcome, summary = self.results[index]
        assert outcome in ("passed", "failed", "inconclusive")
        sandwiched = scanned and self._is_sandwiched(index)
        run = Run(
            check,
            clip(command.text, 200),
            outcome,
            started,
            includes=included_kinds(check, command.text[:300], self.output) if outcome == "passed" else (),
            at_least=summary.summed and may_be_cut(self.commands, index, self.event),
            log=_log(command) if outcome == "inconclusive" else None,
            testing=check.kind == "script" and bool(TESTING.search(self.line[:4000] + self.output[-2000:])),
            baseline=outcome == "failed" and self._is_baseline(sandwiched),
            detached=sandwiched,
        )
        self.recorded.append(record_run(self.step, run, summary))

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
        return not last or all(effect.kind in ("write", "append", "delete") for effect in command.effects)

    def _is_sandwiched(self, index: int) -> bool:
        """The line changed something before this run and again after it, so no scan saw what it ran on."""
        earlier = (effect for command in self.commands[:index] for effect in command.effects if effect.kind != "copy")
        later = (
            effect for command in self.commands[index + 1 :] for effect in command.effects if effect.kind != "delete"
        )
        twice = {effect.path for effect in earlier} & {effect.path for effect in later}
        return not all(map(self._is_scratch, twice))

    def _is_baseline(self, sandwiched: bool) -> bool:
        session = self.session
        files = moved_files(session, self.step.world.places)
        if session.stashed_at and all(state.touched < session.stashed_at for state in files.values()):
            return True
        changed = agent_changes(files, session.request.since)
        return not sandwiched and all(kind_of(session, path) == "docs" for path in changed)

    def _is_scratch(self, path: str) -> bool:
        return is_scratch(self.session, self.step.world.places, path)


def _log(command: Command) -> str | None:
    return next((effect.path for effect in command.effects if command.redirected), None)
