"""`jev-server resident`."""

import socket
from argparse import ArgumentParser, Namespace

from jev_server.model.codec import InvalidInput


def configure(parser: ArgumentParser) -> None:
    parser.epilog = "It exits after JEV_IDLE_EXIT_S seconds without an event (default 1800)."


def run(arguments: Namespace) -> int:
    if not hasattr(socket, "AF_UNIX"):
        raise InvalidInput("this system has no Unix sockets, so jev-hook does the work itself")
    from jev_server.hosts.resident import serve
    from jev_server.store.log import log_to_file

    log_to_file()
    serve()
    return 0
