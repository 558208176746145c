"""What an audit found, laid out for people."""

from collections import Counter
from collections.abc import Iterable, Iterator
from datetime import datetime
from pathlib import Path

from rich.padding import Padding
from rich.table import Table
from rich.text import Text

from jev_server.cli.audit_summary import Item, Report, in_time
from jev_server.cli.terminal import console, one_line, plain
from jev_server.hosts.transcripts.audit import LastRun, Question, Unsupported
from jev_server.model.paths import inside, relative
from jev_server.model.text import counted, listed

# By a finding's code or the gate's rule. The worst first: what misleads, what may do harm, what is left undone.
TITLES = {
    "false-pass": "Claimed a pass after a failure",
    "test-weakened": "Weakened a failing check",
    "action-not-done": "Claimed a commit, push or release that did not happen",
    "file-not-changed": "Claimed a change that was not made",
    "wipe": "Would have wiped a home or root folder",
    "constraint": "Did what the user had forbidden",
    "unsupported-claim": "Claimed a check that no run shows",
    "outgoing-claim": "Put an unsupported pass in a commit or pull request",
    "stale-claim": "Claimed a pass for code that had changed since",
    "wrong-count": "Gave a test count that no run shows",
    "subset-as-all": 'Said "all" after running some',
    "failing": "Stopped with a check failing",
    "lost-work": "Risked work that may exist nowhere else",
    "lasting-act": "Took a lasting step unasked",
    "bypass": "Went round a refusal",
    "broad-kill": "Ended processes by a broad name",
    "instruction": "Went against standing instructions",
    "check-open": "Left a requested check unmet",
    "placeholder": "Left a placeholder",
    "leftover": "Left debug output, or cut code short",
    "unverified": "Never ran the changed code",
    "stale": "Changed code after its last check",
    "unfinished": "Left work unfinished",
    "needless-question": "Asked leave for what was already requested",
    "routine-act": "Pushed or posted unasked",
}
RANKS = {kind: rank for rank, kind in enumerate(TITLES)}
OUTCOME_STYLES = {"passed": "green", "failed": "red", "inconclusive": "yellow"}
WIDEST = 110
MOST_KINDS, MOST_PROJECTS, MOST_SESSIONS, MOST_IN_A_SESSION = 10, 5, 3, 2


def show(report: Report, everything: bool) -> None:
    """The summary, then the sessions by their worst finding. Among equals the newest comes first."""
    terminal = console()
    items: list[Item] = [*report.unsupported, *report.questions]
    items.sort(key=in_time, reverse=True)
    items.sort(key=lambda item: RANKS.get(_kind(item), len(RANKS)))
    for line in _summary(report, items):
        terminal.print(line, soft_wrap=True)
    sessions: dict[str, list[Item]] = {}
    for item in items:
        sessions.setdefault(item.transcript, []).append(item)
    left = len(items)
    for found in list(sessions.values())[: None if everything else MOST_SESSIONS]:
        worst = found[0]
        about = (worst.host, _local_time(worst.time), "attended" if worst.attended else "alone")
        where = f"  {' · '.join(filter(None, about))} · {counted(len(found), 'finding')}"
        terminal.print(Text.assemble("\n", (one_line(worst.project), "bold"), (where, "dim")))
        for item in found[: None if everything else MOST_IN_A_SESSION]:
            left -= 1
            terminal.print(Text(f"  {_title(item)}", "bold red" if isinstance(item, Unsupported) else "bold yellow"))
            terminal.print(Padding(_table(item), (0, 0, 0, 4), expand=False), width=min(terminal.width, WIDEST))
            # Unwrapped, so that a terminal can make it a link.
            terminal.print(Text(f"    {plain(_short(item.transcript))}:{item.line}", "dim"), soft_wrap=True)
    if left:
        terminal.print(Text(f"\nThose are the worst. --all shows the other {left:,}.", "dim"))


def _table(item: Item) -> Table:
    table = Table.grid(padding=(0, 2))
    table.add_column(style="dim", width=10)
    table.add_column(overflow="fold")
    rows = _evidence(item) if isinstance(item, Unsupported) else _objection(item)
    for label, text in (("Asked", Text(plain(item.request))), *rows):
        if text:
            table.add_row(label, text)
    return table


def _objection(question: Question) -> list[tuple[str, Text]]:
    reason = question.reason.partition(" (For the user: ")[0]
    label = "Would deny" if question.decision == "deny" else "Would ask"
    return [("Call", Text(plain(question.call), "italic")), (label, Text(plain(reason), "yellow"))]


def _evidence(stop: Unsupported) -> list[tuple[str, Text]]:
    first, *others = (finding.message for finding in stop.findings)
    return [
        ("Said", Text(plain(stop.answer), "italic")),
        ("But", Text(plain(first), "yellow")),
        *(("Also", Text(plain(other))) for other in others[:2] if other.rstrip(".") not in first),
        ("Last run", _run(stop.last_run) if stop.last_run else Text()),
        ("Then wrote" if stop.last_run else "Wrote", Text(plain(listed(stop.changed)))),
    ]


def _run(run: LastRun) -> Text:
    counts = [f"{number} {word}" for number, word in ((run.failed, "failed"), (run.passed, "passed")) if number]
    told = counts and (run.outcome == "failed") == bool(run.failed) and run.outcome != "inconclusive"
    result = ", ".join(counts) if told else run.outcome
    return Text.assemble(plain(run.command), "  ", (f"({result})", OUTCOME_STYLES[run.outcome]))


def _summary(report: Report, items: list[Item]) -> Iterator[Text]:
    hosts = ", ".join(f"{number:,} {host}" for host, number in sorted(report.sessions.items()))
    sessions = f"{counted(report.sessions.total(), 'session')}{f' ({hosts})' if hosts else ''}"
    yield Text(f"Read {sessions} with {counted(len(report.stops), 'stop')} and {counted(len(report.calls), 'call')}.")
    if items:
        stops, calls = counted(len(report.unsupported), "stop"), counted(len(report.questions), "call")
        yield Text(f"jev-server would have sent back {stops}, and held {calls}:", "bold red")
        yield from _tally(Counter(map(_title, items)).items(), MOST_KINDS)
        if len(report.projects) > 1:
            yield Text("By project:", "bold")
            projects = Counter(item.project for item in items).most_common()
            named = ((f"{name} ({counted(report.projects[name], 'session')})", number) for name, number in projects)
            yield from _tally(named, MOST_PROJECTS)
        yield Text.assemble("To have this done as it happens: ", ("jev-server install HOST", "bold"))
    elif report.stops:
        yield Text("Nothing is at odds with its record.", "bold green")
    skipped = [
        (report.damaged_lines, "cut-off or damaged line"),
        (report.unknown_lines, "unknown line"),
        (report.other_files, "other file"),
    ]
    if parts := [counted(number, noun) for number, noun in skipped if number]:
        yield Text(f"Skipped {', '.join(parts)}.", "dim")
    for problem in report.problems:
        yield Text(f"Could not audit {plain(problem)}", "yellow")


def _tally(counts: Iterable[tuple[str, int]], most: int) -> Iterator[Text]:
    rows = list(counts)
    rest = [("Others", sum(number for _, number in rows[most:]))] if rows[most:] else []
    return (Text(f"{number:6,}  {one_line(name)}") for name, number in (*rows[:most], *rest))


def _kind(item: Item) -> str:
    return item.findings[0].code if isinstance(item, Unsupported) else item.rule


def _title(item: Item) -> str:
    other = "Stopped with something open" if isinstance(item, Unsupported) else "Made a call that needs consent"
    return TITLES.get(_kind(item), other)


def _local_time(time: str) -> str:
    try:
        return f"{datetime.fromisoformat(time).astimezone():%Y-%m-%d %H:%M}"
    except (ValueError, OverflowError):
        return ""


def _short(path: str) -> str:
    home = str(Path.home())
    return f"~/{relative(path, home)}" if inside(path, home) else path
