"""Runs that show somewhere else than in a check's own output: a log, a git hook, CI, or a tool that is no shell."""

from collections.abc import Sequence

from attrs import evolve

from jev_server.model.checks import Check, Outcome, Run, Summary, Via
from jev_server.model.commands import Command
from jev_server.model.paths import resolve
from jev_server.model.secrets import clip
from jev_server.model.session import Session
from jev_server.model.step import Step
from jev_server.model.text import Pattern
from jev_server.programs.runners import read_summary
from jev_server.programs.runners.ci import ci_outcome
from jev_server.programs.runners.output import read_measures, readable
from jev_server.record.outcomes import View, shown_outcome
from jev_server.record.runs import record_run
from jev_server.record.scans import look

LOG_READERS = ("cat", "tail", "grep", "less", "sed")
HOOKED = (("git", "commit"), ("git", "push"))
RUNNING_TOOLS = Pattern(r"(?<![a-z])(?:run|exec|test|build|lint)|simulator")
LOOKING_TOOLS = Pattern(r"(?<![a-z])(?:get|list|read|search|find|create|write|close)")
BROWSER_TOOLS = Pattern(r"browser|playwright|puppeteer|chrome|preview")
# What a browser tool does that involves no page.
BROWSER_CHORES = Pattern(r"tabs?(?![a-z])|(?:list|select|close)_pages?|close|install|resize|stop|list$|shortcuts|plan")
FAILURE_WORDS = Pattern(r"(?<!0 )\bfail(?:ed|ures?|ing)\b(?!\W{1,3}0)")
EDITOR_PROBLEMS = Pattern(r"diagnostics|get_?errors|read_?lints")
SUBAGENTS = ("task", "agent")


def record_reported(step: Step, commands: Sequence[Command], output: str) -> None:
    """For a line that has no check of its own."""
    session = step.session
    unread = {run.log: run for run in session.runs[-10:] if run.log}
    for command in commands:
        words = command.argv[1:20] if unread and command.program in LOG_READERS else ()
        if run := next(filter(None, (unread.get(resolve(command.cwd, word)) for word in words)), None):
            summary = read_summary(output)
            outcome = shown_outcome(run.check, View(summary, readable(output)), "end" if output.strip() else "nothing")
            if outcome != "inconclusive":
                record_run(step, evolve(run, outcome=outcome), evolve(summary, measures=read_measures(output)))
            return
        if command.argv[:2] in HOOKED and (summary := read_summary(output)).outcome == "passed":
            _record_pass(step, f"the hook of git {command.argv[1]}", summary, "hook", command.cwd)
            return
        if state := ci_outcome(command.argv, output):
            _record_ci(step, command, state)
            return


def latest_ci(session: Session) -> Run | None:
    """What CI was last seen to say. `started` is the clock of the agent's push before that, or 0 if there was none."""
    return next((run for run in reversed(session.runs) if run.via == "ci"), None)


def _record_ci(step: Step, command: Command, outcome: Outcome) -> None:
    """CI speaks for what was pushed. A red one may be about anything, so it is on record and counts for nothing."""
    pushed = max(step.session.clocks_of("push"), default=0)
    check, name = Check("test", "the project's ci", command.cwd), " ".join(command.argv[:3])
    run = Run(check, clip(name, 100), outcome, pushed, via="ci", detached=outcome != "passed" or not pushed)
    record_run(step, run, Summary())


def runs_code(tool: str) -> bool:
    if BROWSER_TOOLS.search(tool):
        return not BROWSER_CHORES.search(tool.rpartition("__")[2])
    if EDITOR_PROBLEMS.search(tool):
        return True
    return tool.lower() in SUBAGENTS or bool(RUNNING_TOOLS.search(tool) and not LOOKING_TOOLS.search(tool))


def record_tool_run(step: Step, tool: str, output: str, succeeded: bool) -> None:
    """An editor's test runner, a browser, or a subagent whose own calls are not seen."""
    session, name = step.session, clip(tool, 100)
    if tool.lower() in SUBAGENTS:
        # Hosts with a live workspace report a subagent's own calls, and then its word adds nothing.
        if succeeded and not session.live and _says_that_tests_pass(output):
            _record_pass(step, name, Summary())
        return
    look(step)
    summary = evolve(read_summary(output), measures=read_measures(output))
    if EDITOR_PROBLEMS.search(tool):
        # An editor may not have looked at the file yet, so an empty list is a check whose result was not seen.
        record_run(
            step, Run(Check("types", name, session.cwd), name, "inconclusive", session.clock, via="tool"), summary
        )
    elif BROWSER_TOOLS.search(tool) and not summary.outcome:
        # A page may hold any words, so they say nothing of the run.
        run = Run(Check("script", "a browser", session.cwd), name, "passed", session.clock, via="browser")
        if succeeded:
            record_run(step, run, Summary(measures=summary.measures))
    elif summary.outcome == "failed":
        check = Check(summary.kind or "test", name, session.cwd)
        record_run(step, Run(check, name, "failed", session.clock, via="tool"), summary)
    elif summary.outcome == "passed":
        _record_pass(step, name, summary)
    elif succeeded and output.strip() and not (summary.error or summary.started or FAILURE_WORDS.search(output[:2000])):
        record_run(step, Run(Check("script", name, session.cwd), name, "passed", session.clock, via="tool"), summary)


def _says_that_tests_pass(report: str) -> bool:
    from jev_server.prose.answer.reader import read_answer  # Nothing else needs it before the first stop.

    return any(each.subject == "tests" for each in read_answer(report).says("passes"))


def _record_pass(step: Step, name: str, summary: Summary, via: Via = "tool", cwd: str | None = None) -> None:
    check = Check(summary.kind or "test", name, cwd or step.session.cwd)
    record_run(step, Run(check, name, "passed", step.session.clock, via=via), summary)
