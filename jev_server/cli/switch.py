"""`jev-server on` and `jev-server off`. Every server looks at the switch on each event."""

from argparse import ArgumentParser, Namespace

from jev_server.store.places import make_private, off_switch


def configure(parser: ArgumentParser) -> None:
    parser.epilog = "It holds for every host, running sessions included. While off, events are still recorded."


def run(arguments: Namespace) -> int:
    if arguments.command == "on":
        off_switch().unlink(missing_ok=True)
        print("Supervision is on.")
    else:
        make_private(off_switch().parent)
        off_switch().touch()
        print("Supervision is off. `jev-server on` brings it back.")
    return 0
