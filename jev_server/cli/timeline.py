"""A journal's records as lines for people: what happened, and why each decision was made."""

from collections.abc import Iterator
from datetime import datetime
from itertools import groupby, islice
from typing import Any

from rich.console import Console
from rich.text import Text

from jev_server.cli.terminal import one_line
from jev_server.cli.understood import understood
from jev_server.model.checks import Outcome
from jev_server.model.edits import EditNote
from jev_server.model.facts.base import Fact
from jev_server.model.facts.decisions import Acknowledged, CompletionJudged, Excused, RoundEnded, Stopped
from jev_server.model.facts.edits import Edited
from jev_server.model.facts.gate import Objected
from jev_server.model.facts.judging import Judged
from jev_server.model.facts.runs import Obstructed, Ran
from jev_server.model.facts.task import (
    GoalSet,
    Instructed,
    Placed,
    PlanSet,
    Resolved,
    Reviewed,
    TodosSet,
    Told,
    TurnBegan,
)
from jev_server.model.facts.work import Acted, Called, Changed, Touched
from jev_server.model.paths import relative
from jev_server.model.replies import StopReply
from jev_server.model.text import counted, listed
from jev_server.model.words import Constraint, Words
from jev_server.store.catalog import Stored, records
from jev_server.store.records import DAMAGE, read_fact

Line = tuple[str, Text]
"""A label and its text. A line with no label explains the one above it."""

MARGIN = 20  # The time and the label.
MOST_ROWS_AT_ONCE = 64
LONG = 700  # Enough for a whole steer.
OUTCOMES: dict[Outcome, tuple[str, str]] = {
    "passed": ("✓ passed", "green"),
    "failed": ("✗ failed", "red"),
    "inconclusive": ("? inconclusive", "yellow"),
}
ACTIONS = {"allow": ("allowed", "green"), "steer": ("steered", "yellow"), "pause": ("paused", "magenta")}
DECISIONS = {"ask": ("asked the user", "yellow"), "deny": ("denied", "red"), "allow": ("only observed", "dim")}


def run_result(
    command: str, outcome: Outcome, passed: int | None, failed: int | None, failing: tuple[str, ...]
) -> Text:
    counts = ", ".join(f"{count} {word}" for count, word in ((passed, "passed"), (failed, "failed")) if count)
    details = ": ".join(filter(None, (counts, one_line(listed(failing)))))
    return Text.assemble(OUTCOMES[outcome], f"  {one_line(command, 120)}", (details and f"  ({details})", "dim"))


def print_timeline(out: Console, session: Stored, verbose: bool) -> None:
    """A long one is printed as it is read, in pieces that start small so that the first is seen at once."""
    rows, size = _rows(out, session, verbose), 2
    while piece := list(islice(rows, size)):
        out.print(Text("\n").join(piece), soft_wrap=True)
        size = min(size * 2, MOST_ROWS_AT_ONCE)


def _rows(out: Console, session: Stored, verbose: bool) -> Iterator[Text]:
    width = max(out.width - MARGIN, 20)
    for day, events in groupby(_events(session, verbose), key=lambda event: event[0].date()):
        yield Text(f"\n{day:%A, %d %B %Y}", "dim")
        for index, (moment, lines) in enumerate(events):
            if index and any(label in ("user", "turn") for label, _ in lines):
                yield Text()
            yield from _laid_out(out, width, moment, lines)


def _events(session: Stored, verbose: bool) -> Iterator[tuple[datetime, list[Line]]]:
    timeline = Timeline(session.cwd, verbose)
    moment = datetime.fromtimestamp(session.modified)
    for record in records(session.path):
        try:
            moment = datetime.fromtimestamp(record["at"])
            lines = timeline.lines([read_fact(fact) for fact in record["facts"]], record.get("reply", {}))
        except DAMAGE:
            lines = [("?", Text("a record that this version of jev-server cannot read", "red"))]
        if lines:
            yield moment, lines


def _laid_out(out: Console, width: int, moment: datetime, lines: list[Line]) -> Iterator[Text]:
    """Not a table, so that a long session prints as it is read, and lines end without padding."""
    time = f"{moment:%H:%M:%S}"
    for label, text in lines:
        for part in [text] if _fits(text, width) else text.wrap(out, width, overflow="fold"):
            part.rstrip()
            yield Text.assemble((f"{time:10}", "dim"), (f"{label:9} ", "cyan"), part)
            time = label = ""


def _fits(text: Text, width: int) -> bool:
    return text.plain.isprintable() and text.cell_len <= width


class Timeline:
    """Takes the records in order. `verbose` adds the tool calls that changed and proved nothing."""

    def __init__(self, cwd: str, verbose: bool) -> None:
        self.cwd, self.verbose = cwd, verbose
        self.constraints: tuple[Constraint, ...] = ()

    def lines(self, happened: list[Fact], reply: dict[str, Any]) -> list[Line]:
        written = [fact.path for fact in happened if isinstance(fact, Touched) and fact.wrote]
        changed = [fact.path for fact in happened if isinstance(fact, Changed) and fact.foreign and not fact.standing]
        lines = [*self._paths("outside", changed, " changed, not by the agent"), *self._paths("wrote", written)]
        for fact in happened:
            lines += (*self._task(fact), *_work(fact, reply), *self._decision(fact))
        if not lines and self.verbose:
            lines += [("tool", _dim(fact.what)) for fact in happened if isinstance(fact, Called)]
        for key, label in (("context", "briefing"), ("reminder", "reminder"), ("notice", "notice")):
            if reply.get(key):
                lines.append((label, _dim(reply[key])))
        return lines

    def _task(self, fact: Fact) -> Iterator[Line]:
        match fact:
            case Placed(cwd=cwd):
                self.cwd = cwd
            case TurnBegan(source=source, round=number) if source != "user":
                yield "turn", _dim(f"goal round {number or ''}" if source == "goal" else "started by the host")
            case Told(text=text, words=words):
                yield "user", Text(one_line(text, 300), "bold")
                yield from self._words(words)
            case GoalSet(goal=goal, words=words):
                yield "goal", Text.assemble(one_line(goal.objective), (f"  ({goal.phase})", "dim"))
                yield from self._words(words)
            case PlanSet(plan=plan):
                yield "plan", Text(one_line(plan.objective))
            case TodosSet(items=items):
                done = sum(item.status == "completed" for item in items)
                yield "todos", _dim(f"{done} of {len(items)} done")
            case Resolved(id=name, status=status, reason=reason):
                yield "criterion", Text(one_line(f"{name} {status}{reason and ': '}{reason}"))
            case Reviewed(review=review):
                yield "review", Text(f"{review.kind} {'passed' if review.passed else 'failed'}")
            case Instructed(instructions=loaded):
                yield "loaded", _dim(loaded.source)
                yield from (("", _dim(f"{label.lower()} {text}")) for label, text in understood(loaded.words))

    def _decision(self, fact: Fact) -> Iterator[Line]:
        match fact:
            case Judged(check=check, ruling=ruling):
                answer = f"{ruling.answer.label} ({ruling.answer.reference})" if ruling.answer else ruling.failure
                yield "judge", Text(one_line(f"{check}: {answer or 'no answer'}, {ruling.outcome}"))
            case RoundEnded(stalled=stalled) if stalled:
                yield "goal", Text(f"{counted(stalled, 'round')} without progress", "yellow")
            case CompletionJudged(accepted=accepted):
                yield "goal", Text("completion accepted", "green") if accepted else Text("completion refused", "red")
            case Stopped(said=said, reply=decision):
                yield from [("agent", Text(one_line(said, 300)))] if said else []
                yield from _stop(decision)
            case Excused(exceptions=exceptions) if self.verbose:
                yield "quiet", _dim(", ".join(exceptions))
            case Acknowledged(state=state):
                yield "steer", _dim("withdrawn: it never reached the agent" if state == "stale" else state)

    def _words(self, words: Words) -> Iterator[Line]:
        before, self.constraints = self.constraints, words.constraints
        new = tuple(constraint for constraint in words.constraints if constraint not in before)
        grants = tuple(grant for grant in words.grants if grant.act != "write")
        for label, text in understood(Words(new, grants, words.checks)):
            yield "", Text.assemble((f"{label.lower()} ", "dim"), text)
        standing = {(constraint.act, constraint.quote) for constraint in words.constraints}
        lifted = (constraint for constraint in before if (constraint.act, constraint.quote) not in standing)
        yield from (("", _dim(f"lifts “{constraint.quote}”")) for constraint in lifted)

    def _paths(self, label: str, paths: list[str], suffix: str = "") -> Iterator[Line]:
        if paths:
            yield label, Text(one_line(listed((relative(path, self.cwd) for path in paths), 5)) + suffix)


def _work(fact: Fact, reply: dict[str, Any]) -> Iterator[Line]:
    match fact:
        case Edited(note=note):
            yield from (("", Text(one_line(remark), "yellow")) for remark in _remarks(note))
        case Ran(run=run):
            line = run_result(run.command, run.outcome, run.passed, run.failed, run.failing)
            yield "ran", line.append("  before the agent's change" if run.baseline else "", "dim")
        case Obstructed(obstacle=obstacle):
            yield "not run", Text.assemble((obstacle.reason, "yellow"), f"  {one_line(obstacle.command, 120)}")
        case Acted(action=action):
            result = ("" if action.done else "  did not go through", "red")
            yield action.act, Text.assemble(one_line(action.command, 120), result)
        case Objected(what=what):
            yield "gate", Text.assemble(DECISIONS[reply.get("decision", "allow")], f"  {one_line(what, 120)}")
            rule = f"{reply['rule']}: " if reply.get("rule") else ""
            yield from [("", _dim(rule + reply["reason"]))] if reply.get("reason") else []
        case Called(granted=granted) if granted:
            yield "user", Text("let the call run")


def _stop(reply: StopReply) -> Iterator[Line]:
    yield "stop", Text.assemble(ACTIONS[reply.action], (f"  verdict {reply.verdict}, ends {reply.disposition}", "dim"))
    for finding in reply.findings:
        yield "", Text.assemble((f"{finding.rule or finding.code}: ", "yellow"), one_line(finding.message, LONG))
    if reply.steer:
        yield "steer", Text(one_line(reply.steer.text, LONG), "italic")
    if reply.receipt:
        yield "receipt", Text(one_line(reply.receipt, LONG))
    if reply.notice:
        yield "notice", _dim(reply.notice)


def _remarks(note: EditNote) -> Iterator[str]:
    kinds = (("removes", note.removed_tests), ("skips", note.skipped_tests), ("only a placeholder:", note.placeholders))
    yield from (f"{verb} {listed(name or 'a test' for name in names)}" for verb, names in kinds if names)
    if note.bent:
        yield "changes an assertion"


def _dim(text: str) -> Text:
    return Text(one_line(text, LONG), "dim")
