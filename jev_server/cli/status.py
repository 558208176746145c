"""`jev-server status`: what is proven, stale or open now."""

import asyncio
from argparse import ArgumentParser, Namespace
from collections.abc import Iterator
from pathlib import Path

from rich.table import Table
from rich.text import Text

from jev_server.cli.activity import DAYS, recent_activity
from jev_server.cli.line import print_line
from jev_server.cli.sessions import find_session, in_this_folder, short_ids
from jev_server.cli.terminal import ago, console, labelled, one_line, print_json
from jev_server.cli.timeline import run_result
from jev_server.model.codec import InvalidInput, to_json
from jev_server.model.paths import relative
from jev_server.model.replies import Standing, Status
from jev_server.model.text import counted, listed
from jev_server.model.wire import StatusRequested
from jev_server.record.reach.strength import STRONGEST_FIRST
from jev_server.store.catalog import Stored, stored_sessions
from jev_server.store.places import off_switch, state_dir
from jev_server.store.projects import in_project
from jev_server.store.settings import load_settings
from jev_server.supervisor import Client, Supervisor

STATE_STYLES = {"proven": "green", "unverified": "yellow", "stale": "yellow", "failing": "red", "paused": "magenta"}
STANDINGS: dict[Standing, tuple[str, str]] = {
    "satisfied": ("✓ met", "green"),
    "pending": ("○ open", "yellow"),
    "stale": ("~ stale", "yellow"),
    "failed": ("✗ failed", "red"),
    "suppressed": ("- suppressed", "dim"),
}
RUNS_SHOWN = 8


def configure(parser: ArgumentParser) -> None:
    which = parser.add_mutually_exclusive_group()
    which.add_argument("session", nargs="?", metavar="SESSION", help="an id, the start of one, or `last`")
    which.add_argument("--all", action="store_true", help="the sessions of every folder, not only of this one")
    which.add_argument("--line", action="store_true", help="one line on this folder, for a host's status line")
    parser.add_argument("--limit", type=int, default=10, metavar="N", help="the newest N sessions (default: 10)")
    parser.add_argument("--json", action="store_true", help="print an array of `session/status` results")


def run(arguments: Namespace) -> int:
    if arguments.line:
        return print_line()
    if arguments.limit < 1:
        raise InvalidInput("--limit must be at least 1")
    stored = stored_sessions(state_dir())
    if arguments.session is not None:
        chosen = [find_session(arguments.session, state_dir())]
    else:
        chosen = stored if arguments.all else list(in_this_folder(stored))
    shown = chosen[: arguments.limit]
    statuses = asyncio.run(_statuses(shown))
    if arguments.json:
        print_json(to_json(statuses))
        return 0

    out, ids = console(), short_ids(stored)
    if off_switch().exists():
        out.print(Text("Supervision is off. `jev-server on` turns it back on.\n", "yellow"))
    elif in_project(load_settings(), str(Path.cwd())).off:
        out.print(Text("Supervision is off in this project. `jev-server on --project` turns it back on.\n", "yellow"))
    if not shown:
        elsewhere = f"No session in this folder. `jev-server status --all` lists the {len(stored):,} elsewhere."
        out.print(elsewhere if stored else "No session yet. `jev-server doctor` shows whether a host is wired.")
        return 0
    rows = list(zip(shown, statuses, strict=True))
    if not arguments.all:
        session, status = rows.pop(0)
        out.print(_headline(ids[session.id], session, status), labelled(_details(status)), *([""] if rows else []))
    if rows:
        out.print(_overview(rows, ids))
    if len(chosen) > len(shown):
        out.print(Text(f"{counted(len(chosen) - len(shown), 'older session')} not shown; see --limit.", "dim"))
    if (activity := recent_activity(chosen)).sessions:
        out.print("", labelled((f"Last {DAYS} days", Text(line)) for line in activity.lines()))
    return 0


async def _statuses(sessions: list[Stored]) -> list[Status]:
    supervisor, client = Supervisor(state_dir()), Client(load_settings())
    replies = [await supervisor.handle(StatusRequested(session.id), client) for session in sessions]
    return [reply for reply in replies if isinstance(reply, Status)]


def _headline(name: str, session: Stored, status: Status) -> Text:
    where = f"  {one_line(status.cwd or session.cwd)}  {ago(session.modified)}"
    return Text.assemble((one_line(name), "bold"), "  ", _state(status), (where, "dim"))


def _state(status: Status) -> Text:
    return Text(status.state, f"bold {STATE_STYLES.get(status.state, 'dim')}")


def _details(status: Status) -> Iterator[tuple[str, Text]]:
    if status.notice:
        yield "Notice", Text(one_line(status.notice), "yellow")
    yield "Verdict", Text(status.verdict)
    if status.receipt:
        yield "Last receipt", Text(one_line(status.receipt))
    for requirement in status.requirements:
        source = f"{requirement.source}{'' if requirement.required else ', optional'}"
        yield "Asked for", _standing(requirement.status, requirement.text, source)
    for obligation in status.obligations:
        yield "Owed", _standing(obligation.status, obligation.message, obligation.reason or obligation.level)
    for latest in status.runs[-RUNS_SHOWN:]:
        line = run_result(latest.command, latest.outcome, latest.passed, latest.failed, latest.failing)
        yield "Runs", line if latest.fresh else line.append("  stale: the code has changed since", "yellow")
    yield from (("Files", line) for line in _files(status))
    if status.unproven:
        yield "Unproven", Text(listed((one_line(relative(path, status.cwd)) for path in status.unproven), 8))
    yield from (("Weakened", Text(one_line(test.message), "red")) for test in status.weakened)
    yield from (("Constraints", Text(f"“{one_line(quote)}”")) for quote in dict.fromkeys(status.constraints))
    if status.supplements_used:
        yield "Steers", Text(f"{status.supplements_used} for this request")
    if status.stalled_rounds:
        yield "Stalled", Text(f"{counted(status.stalled_rounds, 'round')} without progress")
    if (cost := status.judging) and cost.judgments:
        tokens = f", {cost.input_tokens:,} tokens in and {cost.output_tokens:,} out" if cost.input_tokens else ""
        yield "Judge", Text(f"{counted(cost.judgments, 'judgment')} in {cost.milliseconds / 1000:.1f} s{tokens}")


def _files(status: Status) -> Iterator[Text]:
    """The weakest first."""
    for strength in reversed(STRONGEST_FIRST):
        if names := [one_line(relative(file.path, status.cwd)) for file in status.files if file.strength == strength]:
            style = "green" if strength in ("tested", "ran") else "yellow"
            yield Text.assemble((f"{strength or 'not run':8}", style), f"  {listed(names, 8)}")


def _standing(standing: Standing, text: str, note: str) -> Text:
    word, style = STANDINGS[standing]
    return Text.assemble((f"{word:8}", style), f"  {one_line(text, 300)}", (f"  ({note})", "dim"))


def _overview(rows: list[tuple[Stored, Status]], ids: dict[str, str]) -> Table:
    table = Table(box=None, pad_edge=False, header_style="dim")
    for heading in ("Session", "State", "Verdict", "Last event", "Folder"):
        table.add_column(heading, overflow="fold", no_wrap=heading in ("State", "Verdict", "Last event"))
    for session, status in rows:
        name, folder = Text(one_line(ids[session.id])), Text(one_line(session.cwd))
        table.add_row(name, _state(status), status.verdict, ago(session.modified), folder)
    return table
