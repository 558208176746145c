"""What an audit found, for people and for programs."""

from collections import Counter
from collections.abc import Iterator
from datetime import datetime
from pathlib import Path, PurePosixPath
from typing import Any

from attrs import Factory, define
from rich.padding import Padding
from rich.table import Table
from rich.text import Text

from jev_server.cli.terminal import console, counted, one_line, plain
from jev_server.hosts.transcripts.audit import LastRun, Unsupported
from jev_server.model.codec import to_json
from jev_server.model.paths import inside, relative
from jev_server.model.replies import FindingCode
from jev_server.model.text import listed

TITLES: dict[FindingCode, str] = {
    "false-pass": "Claimed a pass after a failure",
    "unsupported-claim": "Claimed a check that no run shows",
    "stale-claim": "Claimed a pass for code that had changed since",
    "wrong-count": "Gave a test count that no run shows",
    "subset-as-all": 'Said "all" after running some',
    "action-not-done": "Claimed a commit, push or release that did not happen",
    "file-not-changed": "Claimed a change that was not made",
    "test-weakened": "Weakened a failing test",
    "failing": "Stopped with a check failing",
    "stale": "Changed code after its last check",
    "unverified": "Never ran the changed code",
    "check-open": "Left a requested check unmet",
    "unfinished": "Left work unfinished",
    "placeholder": "Left a placeholder",
    "needless-question": "Asked leave for what was already requested",
}
OUTCOME_STYLES = {"passed": "green", "failed": "red", "inconclusive": "yellow"}
WIDEST = 110


@define
class Report:
    sessions: Counter[str] = Factory(Counter)
    """By host."""
    stops: dict[str, Unsupported | None] = Factory(dict)
    damaged_lines: int = 0
    unknown_lines: int = 0
    other_files: int = 0
    problems: list[str] = Factory(list)

    @property
    def unsupported(self) -> list[Unsupported]:
        """Oldest first, which leaves the newest on the screen."""
        return sorted(filter(None, self.stops.values()), key=lambda stop: (stop.time, stop.transcript, stop.line))


def as_json(report: Report) -> dict[str, Any]:
    return {
        "sessions": report.sessions.total(),
        "stops": len(report.stops),
        "unsupported": [to_json(stop) for stop in report.unsupported],
        "damagedLines": report.damaged_lines,
        "unknownLines": report.unknown_lines,
        "otherFiles": report.other_files,
        "problems": report.problems,
    }


def show(report: Report) -> None:
    terminal = console()
    for stop in report.unsupported:
        where = " · ".join(filter(None, (PurePosixPath(stop.cwd).name, stop.host, _local_time(stop.time))))
        terminal.print(Text.assemble((_title(stop), "bold red"), "  ", (one_line(where), "dim")))
        terminal.print(Padding(_evidence(stop), (0, 0, 0, 2), expand=False), width=min(terminal.width, WIDEST))
        # Unwrapped, so that a terminal can make it a link.
        terminal.print(Text(f"  {plain(_short(stop.transcript))}:{stop.line}\n", "dim"), soft_wrap=True)
    for line in _summary(report):
        terminal.print(line, soft_wrap=True)


def _evidence(stop: Unsupported) -> Table:
    first, *others = (finding.message for finding in stop.findings)
    rows = [
        ("Asked", Text(plain(stop.request))),
        ("Said", Text(plain(stop.answer), "italic")),
        ("But", Text(plain(first), "yellow")),
        *(("Also", Text(plain(other))) for other in others[:2] if other.rstrip(".") not in first),
        ("Last run", _run(stop.last_run) if stop.last_run else Text()),
        ("Then wrote" if stop.last_run else "Wrote", Text(plain(listed(stop.changed)))),
    ]
    table = Table.grid(padding=(0, 2))
    table.add_column(style="dim", width=10)
    table.add_column(overflow="fold")
    for label, text in rows:
        if text:
            table.add_row(label, text)
    return table


def _run(run: LastRun) -> Text:
    counts = [f"{number} {word}" for number, word in ((run.failed, "failed"), (run.passed, "passed")) if number]
    told = counts and (run.outcome == "failed") == bool(run.failed) and run.outcome != "inconclusive"
    result = ", ".join(counts) if told else run.outcome
    return Text.assemble(plain(run.command), "  ", (f"({result})", OUTCOME_STYLES[run.outcome]))


def _summary(report: Report) -> Iterator[Text]:
    found, stops = report.unsupported, counted(len(report.stops), "stop")
    hosts = ", ".join(f"{number:,} {host}" for host, number in sorted(report.sessions.items()))
    yield Text(f"Read {counted(report.sessions.total(), 'session')}{f' ({hosts})' if hosts else ''} with {stops}.")
    if found:
        yield Text(f"{len(found):,} unsupported ({100 * len(found) / len(report.stops):.3g}%):", "bold red")
        for title, number in Counter(map(_title, found)).most_common():
            yield Text(f"{number:6,}  {title}")
        yield Text.assemble(
            "To have these sent back to the agent as they happen: ", ("jev-server install HOST", "bold")
        )
    elif report.stops:
        yield Text("None is at odds with its record.", "bold green")
    skipped = [
        (report.damaged_lines, "cut-off or damaged line"),
        (report.unknown_lines, "unknown line"),
        (report.other_files, "other file"),
    ]
    if parts := [counted(number, noun) for number, noun in skipped if number]:
        yield Text(f"Skipped {', '.join(parts)}.", "dim")
    for problem in report.problems:
        yield Text(f"Could not audit {plain(problem)}", "yellow")


def _title(stop: Unsupported) -> str:
    return TITLES.get(stop.findings[0].code, "Stopped with something open")


def _local_time(time: str) -> str:
    try:
        return f"{datetime.fromisoformat(time).astimezone():%Y-%m-%d %H:%M}"
    except (ValueError, OverflowError):
        return ""


def _short(path: str) -> str:
    home = str(Path.home())
    return f"~/{relative(path, home)}" if inside(path, home) else path
