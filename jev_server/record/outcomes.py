"""How each check in a command line came out, from the line's structure, its exit code and its output together."""

import re
from collections.abc import Sequence
from typing import Literal, NamedTuple

from jev_server.model.checks import Check, Outcome, Summary
from jev_server.model.commands import Command, pipe_end
from jev_server.model.text import Pattern, any_of
from jev_server.model.wire import PostExecute
from jev_server.programs.runners import read_summary
from jev_server.programs.runners.unlisted import closes_well
from jev_server.record.echoes import echoed_exit, without_echoes

CUT_SHORT = frozenset((124, 130, 137, 143, -1, -2, -9, -15))
"""Exit codes of a timeout, an interrupt or a kill."""
NEVER_FAILS = frozenset(("echo", "printf", "true", ":", "sleep", "export", "set", "cd", "head", "tail", "tee", "date"))
TIMED_OUT = Pattern(r"timed out|timeout|interrupted|was killed|aborted")
COMMITTED = Pattern(r"(?m)^\[[^\]\n]{1,200} [0-9a-f]{7,}\] ")
PUSHED = Pattern(r"(?m)^ +(?:[0-9a-f]{7,}\.\.|\* \[new |\+ [0-9a-f]{7,})|^Everything up-to-date")
REFUSED = any_of(
    r"^(?:fatal|error|npm err(?:or|!))[: ]",
    r"! \[(?:remote )?rejected|nothing (?:added )?to commit|hook (?:failed|declined)",
    flags=re.IGNORECASE | re.MULTILINE,
)
CUT = Pattern(r" (?:cut|truncated|omitted)[ .…]*\]", 0)
LINE_COUNT = Pattern(r" -(?:n ?)?(\d{1,6})$")
NO_SUMMARY = Summary()


class Result(NamedTuple):
    outcome: Outcome | Literal["missing", "skipped"]
    summary: Summary = NO_SUMMARY


def line_failed(event: PostExecute) -> bool:
    return event.status == "error" if event.exit_code is None else event.exit_code != 0


def read_results(commands: Sequence[Command], checks: dict[int, Check], event: PostExecute) -> dict[int, Result]:
    """`checks` and the result are keyed by the command's place in the line."""
    output = event.output or ""
    summary = read_summary(output)
    owner = _owner(commands, checks, summary)
    tests = [index for index, check in checks.items() if check.kind == "test"]
    shares = dict(zip(tests, summary.parts, strict=True)) if len(tests) == len(summary.parts) else {}
    results: dict[int, Result] = {}
    chain_broken = False
    for index, check in checks.items():
        command = commands[index]
        chain_broken &= command.runs_if == "success"
        own = shares.get(index) or (summary if index == owner else NO_SUMMARY)
        if chain_broken or (command.runs_if == "failure" and not line_failed(event) and own == NO_SUMMARY):
            results[index] = Result("skipped")
        elif own.missing and not own.outcome:
            results[index] = Result("missing", own)
        elif index < owner and not command.masked and summary.outcome and index not in shares:
            results[index] = Result("passed")  # The line went on to a later runner.
        else:
            results[index] = Result(_outcome(commands, index, check, own, event), own)
        chain_broken |= results[index].outcome in ("failed", "missing") and not command.masked
    return results


def _owner(commands: Sequence[Command], checks: dict[int, Check], summary: Summary) -> int:
    """The check that the output speaks of."""
    if summary.missing and not summary.outcome:
        named = [index for index in checks if summary.missing in commands[index].text]
        if named:
            return named[0]
    counted = summary.passed is not None or summary.failing or summary.started
    kind = summary.kind or ("test" if counted else None)
    return max((index for index, check in checks.items() if check.kind == kind), default=max(checks))


def _outcome(commands: Sequence[Command], index: int, check: Check, summary: Summary, event: PostExecute) -> Outcome:
    command, output = commands[index], event.output or ""
    if summary.outcome == "failed":
        return "failed"
    # Cargo and Go end on a failure if there was one, so an empty last part at the end of a pipe follows passing ones.
    if (
        summary.outcome == "empty"
        and (summary.summed or (check.runner == "go test" and not check.filters))
        and command.piped
        and all(other.program != "head" for other in commands[index + 1 : index + 2])
        and not summary.skipped
        and may_be_cut(commands, index, event)
    ):
        return "passed"
    if summary.outcome == "empty" or (command.background and not summary.outcome):
        return "inconclusive"
    code = _own_exit(commands, index, summary, event)
    if code is None:
        no_match = command.piped and commands[-1].program in ("grep", "rg") and not output.strip()
        in_view = not command.redirected and (no_match or not line_failed(event))
        in_view &= check.kind != "script" or bool(output.strip())
        return shown_outcome(check, summary, without_echoes(commands, output), in_view)
    if code in CUT_SHORT:
        return "failed" if summary.failing else "inconclusive"
    if code:
        return "failed"
    if summary.outcome == "passed":
        return "passed"
    if summary.started and not (event.output_cut or command.piped or command.redirected):
        return "inconclusive"
    # A script may print a failure and exit 0. A traceback that it went on from is one that it expected.
    error = summary.error if check.kind == "script" else None
    return (
        "failed"
        if error and (error.upper().startswith("FAIL") or error[:80] in output.rstrip().rpartition("\n")[2])
        else "passed"
    )


def may_be_cut(commands: Sequence[Command], index: int, event: PostExecute) -> bool:
    """A `tail` or `head` that shows fewer lines than it was allowed has dropped none."""
    output = event.output or ""
    if not commands[index].piped:
        return event.output_cut or bool(CUT.search(output))
    end = pipe_end(commands, index)
    last = commands[min(end, len(commands) - 1)]
    most = LINE_COUNT.search(last.text) if end == index + 1 and last.program in ("tail", "head") else None
    return not most or output.count("\n") + 1 >= int(most[1])


def shown_outcome(check: Check, summary: Summary, output: str, in_view: bool) -> Outcome:
    """The outcome from the output alone. `in_view`: a fault would have shown in it."""
    if summary.outcome in ("passed", "failed"):
        return "passed" if summary.outcome == "passed" else "failed"
    if summary.error:
        return "failed"
    if in_view and closes_well(output, summary.started):
        return "passed"
    # A test runner always closes with a summary. Anything else that was in view and showed no fault has run.
    return "passed" if in_view and check.kind != "test" and not summary.started else "inconclusive"


def _own_exit(commands: Sequence[Command], index: int, summary: Summary, event: PostExecute) -> int | None:
    """The command's own exit code, where the line lets it be known."""
    command, later, output = commands[index], commands[index + 1 :], event.output or ""
    if (echoed := echoed_exit(commands, index, output)) is not None:
        return echoed
    if command.masked:
        return None
    if not line_failed(event):
        return 0
    if event.exit_code is None and (TIMED_OUT.search(output[-300:]) or (summary.started and not summary.outcome)):
        return 124
    # Another command may be to blame, unless the output shows a fault.
    if any(other.program not in NEVER_FAILS for other in later) and (summary.outcome == "passed" or not summary.error):
        return None
    return event.exit_code or 1


def went_through(commands: Sequence[Command], index: int, event: PostExecute) -> bool:
    """Whether a commit, a push or the like took effect."""
    command, output = commands[index], (event.output or "")[-20_000:]
    if event.status == "denied":
        return False
    if "commit" in command.argv[:4] and COMMITTED.search(output):
        return True
    if command.masked:
        return not REFUSED.search(output)
    later = any(other.program not in NEVER_FAILS for other in commands[index + 1 :])
    return not line_failed(event) or (later and "push" in command.argv[:4] and bool(PUSHED.search(output)))
