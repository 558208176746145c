"""`jev-server doctor`: what is wired, whether it works, and how to mend it. It changes nothing."""

import os
import shutil
from argparse import ArgumentParser, Namespace
from collections.abc import Iterator
from pathlib import Path
from typing import NamedTuple

from jev_server import __version__
from jev_server.cli.terminal import ago
from jev_server.hosts.install.files import effective
from jev_server.hosts.install.installer import Installer, Project
from jev_server.hosts.install.table import INSTALLERS
from jev_server.model.codec import InvalidInput
from jev_server.store.places import config_file, last_seen, off_switch, state_dir
from jev_server.store.projects import in_project
from jev_server.store.settings import LiveSettings, load_settings


class Row(NamedTuple):
    subject: str
    text: str
    problems: tuple[str, ...] = ()


def configure(parser: ArgumentParser) -> None:
    parser.epilog = "It looks at the user's settings and this folder's, and exits with 1 if something needs mending."


def run(arguments: Namespace) -> int:
    rows = [_switch(), _settings(), _state(), *(_host(name, installer) for name, installer in INSTALLERS.items())]
    print(f"jev-server {__version__}")
    for row in rows:
        print(f"{row.subject:12} {row.text}")
        for problem in row.problems:
            print(f"{'':12} ! {problem}")
    return int(any(row.problems for row in rows))


def _switch() -> Row:
    if off_switch().exists():
        return Row("supervision", "off; `jev-server on` turns it on")
    if in_project(LiveSettings().current(), str(Path.cwd())).off:
        return Row("supervision", "off in this project; `jev-server on --project` turns it on")
    return Row("supervision", "on")


def _settings() -> Row:
    try:
        settings = load_settings()
    except InvalidInput as error:
        return Row("settings", "unknown", (f"{error}. Mend or remove the file.",))
    judge = settings.judge
    source = config_file() if config_file().exists() else "the defaults"
    text = (
        f"judge {judge.provider}{f' ({judge.model})' if judge.model else ''}, policy {settings.policy}, from {source}"
    )
    text = text if judge.provider == "builtin" else f"{text}; `jev-server judge check` tries it"
    return Row("settings", text, (settings.problem,) if settings.problem else ())


def _state() -> Row:
    state = state_dir()
    nearest = next(folder for folder in (state, *state.parents) if os.path.exists(folder))
    if not (nearest.is_dir() and os.access(nearest, os.W_OK | os.X_OK)):
        return Row("state", str(state), (f"{nearest} is not a folder that you can write. Set JEV_STATE_DIR to one.",))
    log = state / "resident/log"
    complaint = log.read_text(errors="replace").strip().splitlines()[-1:] if log.is_file() else []
    return Row("state", str(state), tuple(f"The resident server last said: {line} (see {log})" for line in complaint))


def _host(name: str, installer: Installer) -> Row:
    # In the home folder, a project's settings would be the user's own.
    scopes: dict[str, Project] = {"the user": None} | (
        {} if Path.cwd() == Path.home() else {"this project": Path.cwd()}
    )
    try:
        wired = {
            scope: project
            for scope, project in scopes.items()
            if effective(installer.uninstall(project)) or installer.edited(project)
        }
        problems = [problem for project in wired.values() for problem in _problems(name, installer, project)]
    except (InvalidInput, OSError) as error:
        return Row(name, "its settings cannot be read", (f"{error}. Mend the file.",))
    if not wired:
        return Row(name, f"not wired; `jev-server install {name}`" if shutil.which(installer.program) else "not wired")
    trusted = "" if problems else ", ready"
    text = f"wired for {' and '.join(wired)}{trusted}; {_last_event(last_seen(name))}"
    return Row(name, text, tuple(dict.fromkeys(problems)))


def _problems(name: str, installer: Installer, project: Project) -> Iterator[str]:
    if effective(installer.install(project)):
        again = f"jev-server install {name}{' --project' if project else ''}"
        yield f"The wiring is incomplete, or belongs to another installation. Run `{again}`."
    yield from installer.problems(project)


def _last_event(seen: float | None) -> str:
    return "no event yet" if seen is None else f"last event {ago(seen)}"
