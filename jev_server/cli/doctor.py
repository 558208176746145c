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
from jev_server.hosts.install.marketplace import has_plugin, plugin_problems
from jev_server.hosts.install.table import INSTALLERS, TEAM_INSTALLERS
from jev_server.model.codec import InvalidInput
from jev_server.model.paths import resolve
from jev_server.model.secrets import clip
from jev_server.model.session import Session
from jev_server.model.text import listed
from jev_server.model.world import World
from jev_server.rules.gate import is_plain_check
from jev_server.store.places import config_file, last_seen, off_switch, state_dir
from jev_server.store.projects import in_project
from jev_server.store.settings import LiveSettings, load_settings
from jev_server.workspace.files import Workspace

NOT_WIRED = "not wired"


class Scope(NamedTuple):
    name: str
    option: str
    installer: Installer
    project: Project


class Row(NamedTuple):
    subject: str
    text: str
    problems: tuple[str, ...] = ()


def configure(parser: ArgumentParser) -> None:
    parser.epilog = "It looks at the user's settings and this folder's, and exits with 1 if something needs mending."


def run(arguments: Namespace) -> int:
    hosts = list(map(_host, INSTALLERS))
    rows = [_switch(), _settings(), _project(), _state(), *hosts]
    print(f"jev-server {__version__}")
    for row in rows:
        print(f"{row.subject:12} {row.text}")
        for problem in row.problems:
            print(f"{'':12} ! {problem}")
    if all(row.text.startswith(NOT_WIRED) for row in hosts):
        print(_next_steps())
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
    problem = LiveSettings().current().problem
    return Row("settings", text, (problem,) if problem else ())


def _state() -> Row:
    state = state_dir()
    nearest = next(folder for folder in (state, *state.parents) if os.path.exists(folder))
    if not (nearest.is_dir() and os.access(nearest, os.W_OK | os.X_OK)):
        return Row("state", str(state), (f"{nearest} is not a folder that you can write. Set JEV_STATE_DIR to one.",))
    log = state / "resident/log"
    complaint = log.read_text(errors="replace").strip().splitlines()[-1:] if log.is_file() else []
    return Row("state", str(state), tuple(f"The resident server last said: {line} (see {log})" for line in complaint))


def _project() -> Row:
    """What a session that starts here would find."""
    workspace = Workspace(resolve("/", str(Path.cwd())))
    project = workspace.project()
    session, world = Session("doctor", cwd=project.folder or project.root, project=project), World(files=workspace)
    checks = [line for line in project.checks if is_plain_check(line, session, world)]
    settings = {
        "policy": ["strict"] * project.strict,
        "checks": [f"`{clip(line, 100)}`" for line in checks],
        "protects": [clip(entry, 100) for entry in project.protected],
    }
    sets = "; ".join(f"{name} {listed(values, 8)}" for name, values in settings.items() if values)
    lines = [f"{clip(project.folder, 200)}/jev.toml: {sets or 'sets nothing'}" if project.folder else "no jev.toml"]
    if project.test_command:
        lines.append(f"its tests run with `{clip(project.test_command, 100)}`")
    if ci_checks := [f"`{clip(line, 100)}`" for line in project.ci_checks if is_plain_check(line, session, world)]:
        lines.append(f"its CI runs {listed(ci_checks, 5)}")
    ignored = (
        f"{clip(line, 100)!r} is no plain check, and is ignored." for line in project.checks if line not in checks
    )
    return Row("project", f"\n{'':13}".join(lines), tuple(filter(None, (project.problem, *ignored))))


def _scopes(name: str) -> Iterator[Scope]:
    yield Scope("the user", "", INSTALLERS[name], None)
    if Path.cwd() != Path.home():  # There a project's settings would be the user's own.
        yield Scope("this project", " --project", INSTALLERS[name], Path.cwd())
        if name in TEAM_INSTALLERS:
            yield Scope("the team", " --team", TEAM_INSTALLERS[name], Path.cwd())


def _host(name: str) -> Row:
    try:
        wired = [
            scope
            for scope in _scopes(name)
            if effective(scope.installer.uninstall(scope.project)) or scope.installer.edited(scope.project)
        ]
        problems = [problem for scope in wired for problem in _problems(name, scope)]
        plugged = has_plugin(name)
    except (InvalidInput, OSError) as error:
        return Row(name, "its settings cannot be read", (f"{error}. Mend the file.",))
    if plugged and not wired:
        return Row(name, f"has the plugin; {_last_event(last_seen(name))}", tuple(plugin_problems(name)))
    if not wired:
        return Row(name, f"{NOT_WIRED}; `jev-server install {name}`" if _is_installed(name) else NOT_WIRED)
    trusted = "" if problems else ", ready"
    text = f"wired for {' and '.join(scope.name for scope in wired)}{trusted}; {_last_event(last_seen(name))}"
    return Row(name, text, tuple(dict.fromkeys(problems)))


def _problems(name: str, scope: Scope) -> Iterator[str]:
    if effective(scope.installer.install(scope.project)):
        again = f"jev-server install {name}{scope.option}"
        yield f"The wiring is incomplete, or belongs to another installation. Run `{again}`."
    yield from scope.installer.problems(scope.project)


def _is_installed(name: str) -> bool:
    return bool(shutil.which(INSTALLERS[name].program))


def _next_steps() -> str:
    found = " or ".join(f"`jev-server install {name}`" for name in INSTALLERS if _is_installed(name))
    other = f"`jev-server install HOST`, with one of {', '.join(INSTALLERS)}; none of them is on your PATH"
    return (
        f"\nNothing is supervised yet. Next, run {found or other}.\n"
        "`jev-server audit` first shows what it would have said in your past sessions."
    )


def _last_event(seen: float | None) -> str:
    return "no event yet" if seen is None else f"last event {ago(seen)}"
