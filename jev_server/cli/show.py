"""`jev-server show`: a session's timeline, from its journal."""

from argparse import ArgumentParser, Namespace
from collections.abc import Iterator
from datetime import datetime
from itertools import groupby

from rich.console import Console
from rich.text import Text

from jev_server.cli.sessions import find_session
from jev_server.cli.terminal import console, one_line
from jev_server.cli.timeline import Line, Timeline
from jev_server.store.catalog import Stored, records, stored_sessions
from jev_server.store.journal import DAMAGE
from jev_server.store.places import state_dir
from jev_server.store.records import read_fact

MARGIN = 20  # The time and the label.


def configure(parser: ArgumentParser) -> None:
    parser.add_argument("session", nargs="?", default="last", metavar="SESSION", help="an id, its start, or `last`")
    parser.add_argument("--verbose", action="store_true", help="also show idle calls, and the exceptions that applied")


def run(arguments: Namespace) -> int:
    session = find_session(arguments.session, stored_sessions(state_dir()))
    out = console()
    out.print(Text.assemble((one_line(session.id), "bold"), (f"  {one_line(session.cwd)}", "dim")))
    for day, events in groupby(_events(session, arguments.verbose), key=lambda event: event[0].date()):
        out.print(Text(f"\n{day:%A, %d %B %Y}", "dim"))
        for index, (moment, lines) in enumerate(events):
            gap = [Text()] if index and any(label in ("user", "turn") for label, _ in lines) else []
            out.print(Text("\n").join([*gap, *_laid_out(out, moment, lines)]), soft_wrap=True)
    return 0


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


def _laid_out(out: Console, moment: datetime, lines: list[Line]) -> Iterator[Text]:
    """Not a table, so that a long session prints as it is read, and lines end without padding."""
    time = f"{moment:%H:%M:%S}"
    for label, text in lines:
        for part in text.wrap(out, max(out.width - MARGIN, 20), overflow="fold"):
            part.rstrip()
            yield Text.assemble((f"{time:10}", "dim"), (f"{label:9} ", "cyan"), part)
            time = label = ""
