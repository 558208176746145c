"""A finished command line becomes receipts, in order: changes to files, and runs."""

from collections import defaultdict
from collections.abc import Collection, Sequence
from fnmatch import fnmatchcase

from attrs import evolve

from jev_server.evidence.changes import UNSEEN, Writer, close_scan, is_agents, look, read_scan, record_difference
from jev_server.evidence.freshness import OWING, agent_changes, is_scratch, kind_of, moved_files
from jev_server.evidence.outcomes import line_failed, read_results, shown_outcome
from jev_server.evidence.runners import classify, read_summary
from jev_server.evidence.scripts import may_write, read_script
from jev_server.model.checks import Check, Run, Summary
from jev_server.model.facts import Obstructed, Ran
from jev_server.model.paths import inside, resolve
from jev_server.model.secrets import clip, redact
from jev_server.model.session import Obstacle, OpenCall, Script
from jev_server.model.step import Step
from jev_server.model.steps import UNKNOWN, Command
from jev_server.model.text import Pattern, digest
from jev_server.model.wire import PostExecute, ShellTool
from jev_server.model.world import ABSENT, Difference

CLOCK_TICK_NS = 12_000_000
"""File times come from a coarser clock than ours, and may be this much early."""
INLINE_FLAGS = ("-c", "-e", "-r", "--eval", "-p")
TESTING = Pattern(r"test|assert|\bpass(?:ed|es)?\b|verif|[✓✔✅]")
LOG_READERS = ("cat", "tail", "grep", "less", "sed")
CUT = Pattern(r" (?:cut|truncated|omitted)[ .…]*\]", 0)
MAX_NAMES = 200


def check_of(command: Command, declared: Collection[tuple[str, ...]]) -> Check | None:
    """A declared command is a check by definition, even one that runs no code."""
    check = classify(command)
    if check and check.kind != "script" and (masked := redact(line := " ".join(command.argv))) != line:
        return classify(evolve(command, argv=tuple(masked.split())))  # Its words are stored one by one.
    if not check and command.argv in declared and command.program not in ("cd", "export", "source", "."):
        return Check("script", command.program, command.cwd, (digest(*command.argv),))
    return check


def record_tool_run(step: Step, name: str, output: str) -> None:
    """A tool other than the shell, such as an editor's test runner, counts when it shows a runner's summary."""
    summary = read_summary(output)
    if summary.outcome in ("passed", "failed"):
        look(step)
        check = Check(summary.kind or "test", clip(name, 100), step.session.cwd)
        _record_run(step, Run(check, check.runner, shown_outcome(check, summary, True), step.session.clock), summary)


def _record_run(step: Step, run: Run, summary: Summary) -> Run:
    counted = summary.passed is not None or bool(summary.failing)
    run = evolve(
        run,
        check=evolve(run.check, kind="test") if run.check.kind == "script" and counted else run.check,
        passed=summary.passed,
        failed=summary.failed,
        skipped=summary.skipped,
        failing=tuple(clip(name, 200) for name in summary.failing[:MAX_NAMES]),
        skipping=tuple(clip(name, 200) for name in summary.skipping[:MAX_NAMES]),
        error=clip(summary.error, 160) if run.outcome == "failed" and summary.error else None,
    )
    step.record(Ran(run))
    return run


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
        self.results = read_results(commands, self.checks, event) if self.checks else {}
        self.recorded: list[Run] = []

    def record(self, always: bool = False) -> list[Run]:
        """A line that only reads is not followed by a scan, unless `always`."""
        step, opened = self.step, self.opened
        if not self.checks:
            self._read_log()
        if not always and not self.checks and all(each.inert and not each.effects for each in self.commands):
            return self.recorded
        scan = read_scan(step)
        writer = Writer(step, scan is not None, opened.new_paths if opened else ())
        placed: dict[int, list[tuple[Difference, bool]]] = defaultdict(list)
        for difference in scan.differences if scan else ():
            at, by_agent = self._place(difference)
            placed[at].append((difference, by_agent))
        # A run speaks for the content at its start, which for a live call in the foreground only the scan shows.
        started = opened.clock if opened and (opened.running or not scan) else None
        for at in range(-1, 2 * len(self.commands)):
            index, command = at // 2, self.commands[max(at, 0) // 2] if self.commands else None
            for difference, by_agent in placed[at]:
                output = index in self.checks and kind_of(self.session, difference.path) not in OWING
                record_difference(step, difference, by_agent, generated=output)
            if command and at >= 0 and at % 2 == 0 and self._took_place(index):
                clock = self.session.clock
                self._record_command(index, writer, started)
                if self.session.clock > clock and (command.effects or index not in self.checks):
                    started = None
        if scan:
            close_scan(step, scan)
        return self.recorded

    def _record_command(self, index: int, writer: Writer, started: int | None) -> None:
        command, check = self.commands[index], self.checks.get(index)
        for effect in () if command.elsewhere else command.effects:
            writer.apply(command, effect, check is not None, line_failed(self.event))
        if not check:
            return
        outcome, summary = self.results[index]
        text = clip(command.text, 200)
        if outcome == "missing":
            self.step.record(Obstructed(Obstacle(check, text, "unavailable", self.session.clock)))
        log = next((effect.path for effect in command.effects if command.redirected), None)
        if outcome in ("missing", "skipped") or (command.background and outcome == "inconclusive" and not log):
            return
        counted = summary.passed is not None or bool(summary.failing)
        if check.kind == "script" and command.argv not in self.declared:
            script, own = self._script(index)
            written = [resolve(command.cwd, path) for path in script.writes]
            sources = [path for path in written if not is_scratch(self.session, self.step.world.places, path)]
            if sources and not own:
                for path in sources if outcome != "failed" else ():
                    writer.alter(path)
                started = None
                if not counted:
                    return
            elif script.standalone and not own and not counted:
                return
        failed = outcome == "failed"
        sandwiched = writer.scanned and self._is_sandwiched(index)
        partial = summary.summed and (
            command.piped or self.event.output_cut or bool(CUT.search(self.event.output or ""))
        )
        testing = check.kind == "script" and TESTING.search(self.line[:4000] + (self.event.output or "")[-2000:])
        run = Run(
            check,
            text,
            outcome,
            self.session.clock if started is None else started,
            testing=bool(testing),
            at_least=partial,
        )
        unread = log if outcome == "inconclusive" else None
        self._keep(
            evolve(run, baseline=failed and self._is_baseline(sandwiched), detached=sandwiched, log=unread), summary
        )

    def _keep(self, run: Run, summary: Summary) -> None:
        self.recorded.append(_record_run(self.step, run, summary))

    def _read_log(self) -> None:
        """A run that wrote to a file gets its result when the agent reads that file."""
        unread = {run.log: run for run in self.session.runs[-10:] if run.log}
        for command in self.commands if unread else ():
            named = (resolve(command.cwd, word) for word in command.argv[1:20] if command.program in LOG_READERS)
            if run := next((unread[path] for path in named if path in unread), None):
                summary = read_summary(self.event.output or "")
                outcome = shown_outcome(run.check, summary, bool((self.event.output or "").strip()))
                if outcome != "inconclusive":
                    self._keep(evolve(run, outcome=outcome), summary)
                return

    def _script(self, index: int) -> tuple[Script, bool]:
        """What the script does, and whether it is itself part of the agent's work."""
        command, path = self.commands[index], "".join(self.checks[index].targets[:1])
        state = self.session.files.get(path, UNSEEN)
        if state.touched:
            return state.script or Script(), not is_scratch(self.session, self.step.world.places, path)
        code = self._inline_code(index)
        return read_script(code, command.program == "python") if code else Script(), False

    def _inline_code(self, index: int) -> str | None:
        command = self.commands[index]
        flagged = (code for flag, code in zip(command.argv, command.argv[1:], strict=False) if flag in INLINE_FLAGS)
        takes_file = any(not word.startswith("-") for word in command.argv[1:2])
        return next(flagged, None if takes_file else command.stdin)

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
        before = {
            effect.path for command in self.commands[:index] for effect in command.effects if effect.kind != "copy"
        }
        later = (effect for command in self.commands[index + 1 :] for effect in command.effects)
        return any(
            effect.path in before
            and effect.kind != "delete"
            and not is_scratch(self.session, self.step.world.places, effect.path)
            for effect in later
        )

    def _is_baseline(self, sandwiched: bool) -> bool:
        session = self.session
        files = moved_files(session, self.step.world.places)
        if session.stashed_at and all(state.touched < session.stashed_at for state in files.values()):
            return True
        changed = agent_changes(files, session.request.since)
        return not sandwiched and all(kind_of(session, path) == "docs" for path in changed)

    def _place(self, difference: Difference) -> tuple[int, bool]:
        """When a file changed, and whether the agent did it.

        -1 is before the line, `2 * index` just before a command's run starts, and `2 * index + 1` after that.
        """
        path, opened = difference.path, self.opened
        began = opened.began_ns if opened else 0
        edited = is_agents(self.session, path)
        gone = difference.after == ABSENT and not edited
        during = gone or (difference.changed_ns > began if began else not edited)
        maybe = during or (not edited and difference.changed_ns > began - CLOCK_TICK_NS)
        for index, command in reversed(list(enumerate(self.commands))):
            for effect in command.effects:
                paths = [each for each in (effect.path, effect.kind == "move" and effect.source) if each]
                if path in paths or (maybe and any(_reaches(each, path) for each in paths)):
                    theirs = effect.kind in ("checkout", "stash", "unstash", "restore", "format")
                    return 2 * index + 1 if index not in self.checks else 2 * index, edited or not theirs
            if index in self.checks and path in (resolve(command.cwd, each) for each in self._script(index)[0].writes):
                return 2 * index + 1, True
        runners = [index for index, command in enumerate(self.commands) if not command.inert]
        writers = [index for index in runners if self._may_write(index)]
        if not (maybe if writers else during and began and runners and not gone):
            return -1, edited
        index = (writers or runners)[-1]
        # What a run leaves behind, such as a lock file or a report, does not undo its own proof.
        by_product = difference.before == ABSENT or kind_of(self.session, path) not in OWING
        return 2 * index + (not by_product), edited or bool(writers) or by_product

    def _may_write(self, index: int) -> bool:
        check, files = self.checks.get(index), self.step.world.files
        if not check or check.kind != "script":
            return not check
        code = self._inline_code(index) or (files.read(check.targets[0]) if files and check.targets else None)
        return code is None or may_write(code)


def _reaches(pattern: str, path: str) -> bool:
    return inside(path, pattern) or fnmatchcase(path, pattern.replace(UNKNOWN, "*") + "*")
