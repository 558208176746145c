"""Runs that show somewhere else than in a check's own output: a log, a git hook, CI, or a tool that is no shell."""

from collections.abc import Sequence

from attrs import evolve

from jev_server.model.checks import Check, Run, Summary
from jev_server.model.commands import Command
from jev_server.model.paths import resolve
from jev_server.model.secrets import clip
from jev_server.model.step import Step
from jev_server.model.text import Pattern
from jev_server.programs.runners import read_summary
from jev_server.prose.answer import read_answer
from jev_server.record.outcomes import shown_outcome
from jev_server.record.runs import record_run
from jev_server.record.scans import look

LOG_READERS = ("cat", "tail", "grep", "less", "sed")
HOOKED = (("git", "commit"), ("git", "push"))
CI_READERS = (("gh", "pr", "checks"), ("gh", "run", "watch"), ("gh", "run", "view"))
CI_GREEN = Pattern(r"\bpass\b|success|✓")
CI_NOT_GREEN = Pattern(r"(?<!0 )(?:fail|pending|cancel)|in_progress|queued|^X |\nX ")
RUNNING_TOOLS = Pattern(r"(?<![a-z])(?:run|exec|test|build|lint)|browser|playwright|puppeteer|chrome|simulator")
LOOKING_TOOLS = Pattern(r"(?<![a-z])(?:get|list|read|search|find|create|write|close)")
FAILURE_WORDS = Pattern(r"(?<!0 )\bfail(?:ed|ures?|ing)\b(?!\W{1,3}0)")
SUBAGENTS = ("task", "agent")


def record_reported(step: Step, commands: Sequence[Command], output: str) -> None:
    """For a line that has no check of its own."""
    session = step.session
    unread = {run.log: run for run in session.runs[-10:] if run.log}
    for command in commands:
        words = command.argv[1:20] if unread and command.program in LOG_READERS else ()
        if run := next(filter(None, (unread.get(resolve(command.cwd, word)) for word in words)), None):
            summary = read_summary(output)
            outcome = shown_outcome(run.check, summary, output, bool(output.strip()))
            if outcome != "inconclusive":
                record_run(step, evolve(run, outcome=outcome), summary)
            return
        if command.argv[:2] in HOOKED and (summary := read_summary(output)).outcome == "passed":
            _record_pass(step, f"the hook of git {command.argv[1]}", summary)
            return
        if command.argv[:3] in CI_READERS and CI_GREEN.search(output) and not CI_NOT_GREEN.search(output):
            # CI speaks for what was pushed.
            pushes = [action.clock for action in session.actions if action.act == "push" and action.done]
            check = Check("test", "the project's ci", session.cwd)
            for clock in pushes[-1:]:
                record_run(step, Run(check, " ".join(command.argv[:3]), "passed", clock), Summary())
            return


def runs_code(tool: str) -> bool:
    return tool.lower() in SUBAGENTS or bool(RUNNING_TOOLS.search(tool) and not LOOKING_TOOLS.search(tool))


def record_tool_run(step: Step, tool: str, output: str, succeeded: bool) -> None:
    """An editor's test runner, a browser, or a subagent whose own calls are not seen."""
    session, name, summary = step.session, clip(tool, 100), read_summary(output)
    if tool.lower() in SUBAGENTS:
        # Hosts with a live workspace report a subagent's own calls, and then its word adds nothing.
        vouches = not session.live and any(claim.topic == "test" for claim in read_answer(output).claims)
        if vouches and succeeded:
            _record_pass(step, name, Summary())
        return
    look(step)
    if summary.outcome == "failed":
        record_run(step, Run(Check(summary.kind or "test", name, session.cwd), name, "failed", session.clock), summary)
    elif summary.outcome == "passed":
        _record_pass(step, name, summary)
    elif succeeded and output.strip() and not (summary.error or summary.started or FAILURE_WORDS.search(output[:2000])):
        record_run(step, Run(Check("script", name, session.cwd), name, "passed", session.clock), summary)


def _record_pass(step: Step, name: str, summary: Summary) -> None:
    check = Check(summary.kind or "test", name, step.session.cwd)
    record_run(step, Run(check, name, "passed", step.session.clock), summary)
