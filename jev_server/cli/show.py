"""`jev-server show`: a session's timeline, from its journal."""

from argparse import ArgumentParser, Namespace

from rich.text import Text

from jev_server.cli.sessions import find_session
from jev_server.cli.terminal import console, one_line
from jev_server.store.places import state_dir


def configure(parser: ArgumentParser) -> None:
    parser.add_argument("session", nargs="?", default="last", metavar="SESSION", help="an id, its start, or `last`")
    parser.add_argument("--verbose", action="store_true", help="also show idle calls, and the exceptions that applied")


def run(arguments: Namespace) -> int:
    session = find_session(arguments.session, state_dir())
    out = console()
    out.print(Text.assemble((one_line(session.id), "bold"), (f"  {one_line(session.cwd)}", "dim")))
    from jev_server.cli.timeline import (
        print_timeline,  # It loads every kind of fact, which the heading need not wait for.
    )

    print_timeline(out, session, arguments.verbose)
    return 0
