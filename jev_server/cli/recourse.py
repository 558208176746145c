"""`jev-server allow` and `jev-server mute`: the way out of a question or a steer that the user does not want."""

import os
import shlex
from argparse import ArgumentParser, Namespace

from jev_server.model.codec import InvalidInput
from jev_server.model.settings import Settings
from jev_server.model.text import printable
from jev_server.model.toml import quoted
from jev_server.store.entries import allow_fault, mute_fault
from jev_server.store.places import config_file
from jev_server.store.preferences import add_entry, remove_entry
from jev_server.store.projects import project_of
from jev_server.store.settings import LiveSettings, load_settings, real_folder

ENTRIES = {"allow": ("ACT", "a command, such as 'git push'"), "mute": ("RULE", "an id from `jev-server rules`")}
STATES = {"allow": "allowed", "mute": "muted"}


def configure(parser: ArgumentParser) -> None:
    name, meaning = ENTRIES[parser.prog.split()[-1]]
    parser.add_argument("entry", nargs="*", metavar=name, help=f"{meaning}; with none, the list is shown")
    parser.add_argument("--everywhere", action="store_true", help="in every project, not only this one")
    parser.add_argument("--remove", action="store_true", help="take it back")
    parser.epilog = "It is kept in your settings file, and holds at once for running sessions too."


def run(arguments: Namespace) -> int:
    key, words, settings = arguments.command, arguments.entry, load_settings()
    if not words:
        if arguments.remove:
            raise InvalidInput(f"say what to take back; `jev-server {key}` lists it")
        print("\n".join(_listing(key, settings)) or f"Nothing is {STATES[key]}.")
        return 0
    entry = words[0].strip() if len(words) == 1 else shlex.join(words)
    project = None if arguments.everywhere else this_project(settings, "give --everywhere")
    if arguments.remove:
        _take_back(key, entry, project)
        return 0
    if fault := allow_fault(entry) if key == "allow" else mute_fault(entry):
        raise InvalidInput(fault)
    now = "now" if add_entry(key, entry, project) else "already"
    undo = shlex.join(["jev-server", key, "--remove", *["--everywhere"] * (not project), entry])
    print(f"{quoted(entry)} is {now} {STATES[key]} {_where(project)}. To take it back: {printable(undo)}")
    return 0


def this_project(settings: Settings, otherwise: str) -> str:
    project = project_of(os.getcwd(), settings)
    if project in (real_folder("~"), real_folder("/")):
        raise InvalidInput(f"{printable(project)} is no project: run this inside one, or {otherwise}")
    return project


def _take_back(key: str, entry: str, project: str | None) -> None:
    removed = remove_entry(key, entry, project)
    left = [place for place, entries in _places(key, load_settings()) if entry in entries]
    still = f" It is still {STATES[key]} {', '.join(map(_where, left))}." if left else ""
    still += " `--everywhere` takes that back." if None in left else ""
    if not removed:
        raise InvalidInput(f"{quoted(entry)} is not listed {_where(project)}.{still}")
    print(f"{quoted(entry)} is taken back {_where(project)}.{still}")


def _places(key: str, settings: Settings) -> list[tuple[str | None, tuple[str, ...]]]:
    everywhere = settings.allow if key == "allow" else settings.muted
    return [(None, everywhere), *((folder, getattr(own, key)) for folder, own in settings.projects)]


def _listing(key: str, settings: Settings) -> list[str]:
    lines = []
    for project, entries in _places(key, settings):
        lines += [f"{STATES[key].capitalize()} {_where(project)}:"] if entries else []
        lines += [f"  {printable(entry)}" for entry in entries]
    return lines and [*lines, LiveSettings().current().problem or f"They are kept in {config_file()}."]


def _where(project: str | None) -> str:
    return f"in {printable(project)}" if project else "everywhere"
