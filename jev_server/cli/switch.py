"""`jev-server on` and `jev-server off`. Every server looks at the switch on each event."""

import os
from argparse import ArgumentParser, Namespace

from jev_server.cli.recourse import this_project
from jev_server.model.text import printable
from jev_server.store.places import make_private, off_switch
from jev_server.store.preferences import switch_project
from jev_server.store.projects import in_project
from jev_server.store.settings import LiveSettings, load_settings


def configure(parser: ArgumentParser) -> None:
    parser.add_argument("--project", action="store_true", help="only for this project and its linked work trees")
    parser.epilog = "It holds for every host, running sessions included. While off, events are still recorded."


def run(arguments: Namespace) -> int:
    off = arguments.command == "off"
    print(_switch_project(off) if arguments.project else _switch_all(off))
    return 0


def _switch_all(off: bool) -> str:
    if off:
        make_private(off_switch().parent)
        off_switch().touch()
        return "Supervision is off. `jev-server on` brings it back."
    off_switch().unlink(missing_ok=True)
    if in_project(LiveSettings().current(), os.getcwd()).off:
        return "Supervision is on, but not in this project. `jev-server on --project` brings it back here."
    return "Supervision is on."


def _switch_project(off: bool) -> str:
    project = this_project(load_settings(), "leave out --project")
    switch_project(project, off=off)
    if off:
        return f"Supervision is off in {printable(project)}. `jev-server on --project` brings it back."
    but = ", but it is off everywhere until `jev-server on`" if off_switch().exists() else ""
    return f"Supervision is on in {printable(project)}{but}."
