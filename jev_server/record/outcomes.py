"""How each check in a command line came out, from the line's structure, its exit code and its output together.

An exit code that the line lets through decides, unless the output shows a failure or that no test ran. Where a pipe
hides it, the output alone decides, and a pass needs a positive sign. Several commands share one output. It is divided
by the headings that the line echoes and by the runners' summaries; what cannot be divided is weak evidence, and a quiet
tool in it passes if no line reads as a fault.
"""

import re
from collections.abc import Iterator, Sequence
from typing import Literal, NamedTuple

from attrs import evolve

from jev_server.model.checks import Check, Outcome, Summary
from jev_server.model.commands import Command, pipe_end
from jev_server.model.text import Pattern, any_of, word_set
from jev_server.model.wire import PostExecute
from jev_server.programs.runners import read_summary
from jev_server.programs.runners.closing import (
    closes_well,
    fault_in,
    names_a_place,
    only_prepares,
    only_warns,
    own_lines,
    says_finished,
)
from jev_server.programs.runners.output import read_measures, readable
from jev_server.programs.runners.table import LISTERS
from jev_server.programs.runners.tasks import is_task
from jev_server.record.echoes import echoed_exit, sections, without_echoes

CUT_SHORT = frozenset((124, 130, 137, 143, -1, -2, -9, -15))
"""Exit codes of a timeout, an interrupt or a kill."""
NEVER_FAILS = frozenset(("echo", "printf", "true", ":", "sleep", "export", "set", "cd", "head", "tail", "tee", "date"))
TIMED_OUT = Pattern(r"timed out|timeout|interrupted|was killed|aborted")
COMMITTED = Pattern(r"(?m)^\[[^\]\n]{1,200} [0-9a-f]{7,}\] ")
PUSHED = Pattern(r"(?m)^ +(?:[0-9a-f]{7,}\.\.|\* \[new |\+ [0-9a-f]{7,})|^Everything up-to-date")
REFUSED = any_of(
    r"^(?:fatal|error|npm err(?:or|!))[: ]",
    r"! \[(?:remote )?rejected|nothing (?:added )?to commit|hook (?:failed|declined)",
    r"^hint: .*(?:were rejected|fast-forward)",  # All that `| tail` leaves of a rejected push.
    flags=re.IGNORECASE | re.MULTILINE,
)
CUT = Pattern(r" (?:cut|truncated|omitted)[ .…]*\]", 0)
LINE_COUNT = Pattern(r" -(?:n ?)?(\d{1,6})$")
NO_SUMMARY = Summary()
SILENT = word_set("cd pushd export set unset source . echo true : sleep mkdir touch rm cp mv chmod")
SEARCHERS = word_set("grep egrep rg")
PASS_ON = word_set("cat tee head tail grep egrep rg sort uniq cut sed tr")
"""Filters that leave a fault to be seen."""
FAULT_SEARCH = Pattern(r"err|fail|warn|-->|\w/\w|\w\.[a-z]{1,4}\b")

Sight = Literal[
    "end",  # Its closing lines are there to see.
    "faults",  # It was searched for faults, or for the lines about one file.
    "part",
    "nothing",
]


class View(NamedTuple):
    """What the output shows of one check."""

    summary: Summary
    text: str
    alone: bool = True
    """No other command printed any of `text`."""


class Result(NamedTuple):
    outcome: Outcome | Literal["missing", "skipped"]
    summary: Summary = NO_SUMMARY


def line_failed(event: PostExecute) -> bool:
    return event.status == "error" if event.exit_code is None else event.exit_code != 0


def read_results(commands: Sequence[Command], checks: dict[int, Check], event: PostExecute) -> dict[int, Result]:
    """`checks` and the result are keyed by the command's place in the line."""
    views = dict(_views(commands, checks, event))
    # Unless its exit code is masked, a command passed if the line went on to a later runner.
    last_closed = max((index for index, view in views.items() if view.summary.outcome), default=-1)
    results: dict[int, Result] = {}
    chain_broken = False
    for index, check in checks.items():
        command, view = commands[index], views[index]
        own = view.summary
        chain_broken &= command.runs_if == "success"
        if chain_broken or (command.runs_if == "failure" and not line_failed(event) and own == NO_SUMMARY):
            results[index] = Result("skipped")
        elif own.missing and not own.outcome:
            results[index] = Result("missing", own)
        elif index < last_closed and not command.masked and not own.outcome:
            results[index] = Result("passed")
        else:
            outcome = _outcome(commands, index, check, view, event)
            error = own.error or own.closing_failure or (outcome == "failed" and _fault(check, view.text)) or None
            results[index] = Result(outcome, evolve(own, error=error, measures=read_measures(view.text)))
        chain_broken |= results[index].outcome in ("failed", "missing") and not command.masked
    return results


def _views(commands: Sequence[Command], checks: dict[int, Check], event: PostExecute) -> Iterator[tuple[int, View]]:
    output = readable(event.output or "")
    # What goes to stderr may be shown after all the rest, and so under the wrong heading.
    in_order = all(commands[index].piped or commands[index].redirected for index in checks)
    for places, text in sections(commands, output) if in_order else [(range(len(commands)), output)]:
        here = {index: check for index, check in checks.items() if index in places}
        if not here:
            continue
        summary = read_summary(text)
        if summary.missing and not _stopped_a_check(commands, here, summary.missing, text):
            summary = evolve(summary, missing=None)
        owner = _owner(commands, here, summary)
        tests = [index for index, check in here.items() if check.kind == "test"]
        shares = dict(zip(tests, summary.parts, strict=True)) if len(tests) == len(summary.parts) else {}
        printing = [at for at in places if _prints(commands, at)]
        text = without_echoes(commands, text)
        for index, check in here.items():
            own = shares.get(index) or (summary if index == owner else _of_kind(summary, check, here[owner]))
            if any(at > index for at in printing):
                own = evolve(own, closing_failure=None)
            yield index, View(own, text, alone=all(at == index for at in printing))


def _stopped_a_check(commands: Sequence[Command], checks: dict[int, Check], missing: str, text: str) -> bool:
    """What was not found may be another command's, or something that a build did without."""
    if any(missing in commands[index].text for index in checks):
        return True
    is_anothers = any(command.program == missing.rpartition("/")[2] for command in commands)
    return not is_anothers and any(missing in line for line in own_lines(text)[-8:])


def _prints(commands: Sequence[Command], index: int) -> bool:
    """It begins a pipe, or stands alone, and may add lines of its own."""
    command = commands[index]
    return not (command.program in SILENT or command.redirected or (index and commands[index - 1].piped))


def _of_kind(summary: Summary, check: Check, owner: Check) -> Summary:
    """What a shared output says of a linter or a compiler beside the check that it mainly speaks of."""
    said = [passed for kind, passed in summary.kinds if kind == check.kind]
    if not said or check.kind in (owner.kind, "script", "test"):
        return NO_SUMMARY
    return Summary("passed" if all(said) else "failed", kind=check.kind)


def _owner(commands: Sequence[Command], checks: dict[int, Check], summary: Summary) -> int:
    """The check that the output speaks of."""
    if summary.missing and not summary.outcome:
        named = [index for index in checks if summary.missing in commands[index].text]
        if named:
            return named[0]
    counted = summary.passed is not None or summary.failing or summary.started
    kind = summary.kind or ("test" if counted else None)
    return max((index for index, check in checks.items() if check.kind == kind), default=max(checks))


def _outcome(commands: Sequence[Command], index: int, check: Check, view: View, event: PostExecute) -> Outcome:
    command, summary = commands[index], view.summary
    if summary.outcome == "failed":
        return "failed"
    if command.background and not summary.outcome:
        return "inconclusive"
    code = _own_exit(commands, index, summary, event)
    if summary.outcome == "empty":
        if code is None and summary.closing_failure and summary.summed:
            return "failed"
        return "passed" if _follows_passes(commands, index, check, summary, event) else "inconclusive"
    if event.exit_code is None and event.status == "ok" and not (event.output or "").strip():
        return "inconclusive"
    if code is None:
        return shown_outcome(check, view, _sight(commands, index, check, view, event))
    if code in CUT_SHORT:
        return "failed" if summary.failing else "inconclusive"
    if code:
        return "failed"
    whole = not (command.piped or command.redirected or may_be_cut(commands, index, event))
    return "passed" if summary.outcome == "passed" else _after_exit_0(check, view, whole)


def _follows_passes(
    commands: Sequence[Command], index: int, check: Check, summary: Summary, event: PostExecute
) -> bool:
    """Cargo and Go end on a failure if there was one, so an empty last part at the end of a pipe follows passes."""
    return (
        (summary.summed or (check.runner == "go test" and not check.filters))
        and commands[index].piped
        and all(other.program != "head" for other in commands[index + 1 : index + 2])
        and not summary.skipped
        and may_be_cut(commands, index, event)
    )


def _after_exit_0(check: Check, view: View, whole: bool) -> Outcome:
    summary, text = view.summary, view.text
    if summary.started and whole:
        return "inconclusive"
    if check.runner in LISTERS and view.alone and own_lines(text):
        return "failed"
    if check.kind == "test" and whole and view.alone and not is_task(check) and own_lines(text) and only_prepares(text):
        return "inconclusive"  # It got ready, and found nothing to run.
    # A script may print a failure and exit 0. A traceback that it went on from is one that it expected.
    error = summary.error if check.kind == "script" else None
    ends_on_it = error and (error.upper().startswith("FAIL") or error[:80] in text.rstrip().rpartition("\n")[2])
    return "failed" if ends_on_it else "passed"


def _sight(commands: Sequence[Command], index: int, check: Check, view: View, event: PostExecute) -> Sight:
    command, filters = commands[index], commands[index + 1 : pipe_end(commands, index) + 1]
    silent = not own_lines(view.text)
    searches = [each for each in filters if each.program in SEARCHERS and "-v" not in each.argv]
    if command.redirected or (line_failed(event) and not (searches and silent)):
        return "nothing"
    if searches:
        for_faults = check.kind in ("types", "lint") or any(
            FAULT_SEARCH.search(" ".join(each.argv[1:])) for each in searches
        )
        return "faults" if for_faults else "part"
    if any(each.program not in PASS_ON for each in filters):
        return "part"
    return "part" if any(each.program == "head" for each in filters) and may_be_cut(commands, index, event) else "end"


def may_be_cut(commands: Sequence[Command], index: int, event: PostExecute) -> bool:
    """A `tail` or `head` that shows fewer lines than it was allowed has dropped none."""
    output = event.output or ""
    if not commands[index].piped:
        set_aside = "</persisted-output>" in output or output.startswith("Warning: truncated output")
        return event.output_cut or set_aside or bool(CUT.search(output))
    end = pipe_end(commands, index)
    last = commands[min(end, len(commands) - 1)]
    most = LINE_COUNT.search(last.text) if end == index + 1 and last.program in ("tail", "head") else None
    return not most or output.count("\n") + 1 >= int(most[1])


def shown_outcome(check: Check, view: View, sight: Sight) -> Outcome:
    """The outcome from the output alone."""
    summary, text = view.summary, view.text
    if summary.outcome == "failed" or (summary.closing_failure and (summary.outcome or check.kind != "script")):
        return "failed"
    if summary.outcome == "passed":
        # One part of a build may close well, and a later one break off.
        broke = view.alone and summary.kind == "build" and summary.error and summary.error[:80] in text[-600:]
        return "failed" if broke else "passed"
    if summary.error or (check.kind == "test" and summary.failing):
        return "failed"
    if sight == "nothing":
        return "inconclusive"
    if check.kind == "test" or summary.started:
        return "passed" if closes_well(text, summary.started) else "inconclusive"
    if check.kind == "script":
        # What it printed is its result. It may have been meant to show an error, so one is no failure either.
        return "passed" if own_lines(text) and not summary.closing_failure else "inconclusive"
    return _static_outcome(check, view, sight)


def _static_outcome(check: Check, view: View, sight: Sight) -> Outcome:
    """Compilers and linters say that they have finished, or say nothing when all is well."""
    text = view.text
    if _fault(check, text):
        return "failed" if view.alone else "inconclusive"
    if sight == "part":
        return "inconclusive"
    quiet = only_prepares(text) or only_warns(text) or (not view.alone and not names_a_place(text))
    return "passed" if quiet or says_finished(text) else "inconclusive"


def _fault(check: Check, text: str) -> str | None:
    if check.runner in LISTERS:
        return next((line for line in own_lines(text) if line.endswith(".go")), None)
    return None if check.kind in ("test", "script") else fault_in(text)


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
