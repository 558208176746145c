"""`jev-server install HOST`."""

import re
from argparse import ArgumentParser, Namespace
from collections.abc import Iterable
from difflib import SequenceMatcher
from os.path import commonprefix
from pathlib import Path

from jev_server.hosts.dialects import DIALECTS
from jev_server.hosts.install.files import apply, effective, read_text
from jev_server.hosts.install.hooks import ALWAYS_SUCCEED, hook_command
from jev_server.hosts.install.installer import Change, Installer, Project
from jev_server.hosts.install.table import INSTALLERS, TEAM_INSTALLERS
from jev_server.model.codec import InvalidInput
from jev_server.store.places import config_file
from jev_server.store.preferences import JUDGING_HOSTS, use_host_judge


def configure(parser: ArgumentParser) -> None:
    add_wiring_options(parser)
    parser.add_argument("--judge", action="store_true", help="let the host's own model judge stops, on your quota")
    parser.add_argument("--print-hook", action="store_true", help="print the hook's command line, and wire nothing")


def add_wiring_options(parser: ArgumentParser) -> None:
    parser.add_argument("host", choices=INSTALLERS)
    scope = parser.add_mutually_exclusive_group()
    scope.add_argument("--project", action="store_true", help="for the project in this folder, not for the user")
    scope.add_argument("--team", action="store_true", help="likewise, in a file that can be committed for everyone")
    parser.add_argument("--dry-run", action="store_true", help="show the changes and make none")


def run(arguments: Namespace) -> int:
    if arguments.print_hook:
        if arguments.host not in DIALECTS:
            raise InvalidInput(f"--print-hook is for {', '.join(DIALECTS)}. {arguments.host} runs no hooks")
        print(hook_command(arguments.host).removesuffix(ALWAYS_SUCCEED))
        return 0
    installer, project = installer_of(arguments), project_of(arguments)
    wanted = installer.install(project)
    if arguments.judge and arguments.host not in JUDGING_HOSTS:
        raise InvalidInput(f"{arguments.host} cannot be a judge; {', '.join(JUDGING_HOSTS)} can")
    judging = use_host_judge(arguments.host) if arguments.judge and not arguments.dry_run else None
    changed = carry_out(wanted, arguments)
    for place in installer.edited(project):
        print(f"Kept your own command that runs jev-hook: {place}.")
    if not (changed and arguments.dry_run):
        advice = installer.problems(project) or [installer.next_step]
        print(f"{installer.title} is {'wired' if changed else 'already wired'}.", *advice)
    if arguments.judge:
        print(judging or f"Would choose {installer.title}'s own model as the judge, in {config_file()}")
    return 0


def project_of(arguments: Namespace) -> Project:
    return Path.cwd() if arguments.project or arguments.team else None


def installer_of(arguments: Namespace) -> Installer:
    if arguments.team and arguments.host not in TEAM_INSTALLERS:
        hosts = ", ".join(TEAM_INSTALLERS)
        raise InvalidInput(
            f"--team is for {hosts}. {arguments.host} loads a plugin by its path, so each user installs it"
        )
    return (TEAM_INSTALLERS if arguments.team else INSTALLERS)[arguments.host]


def carry_out(wanted: Iterable[Change], arguments: Namespace) -> bool:
    """Whether there was anything to change."""
    changes = effective(wanted)
    for change in changes:
        verb = "remove" if change.text is None else "write"
        if arguments.dry_run:
            print(f"Would {verb} {change.path}")
            _show(read_text(change.path) or "", change.text or "")
        else:
            apply(change)
            print(f"{'Removed' if change.text is None else 'Wrote'} {change.path}")
    return bool(changes)


def _show(old: str, new: str) -> None:
    """Only the pieces that change, since the rest of a line may hold a key."""
    start = _shared_length(old, new)
    end = _shared_length(old[start:][::-1], new[start:][::-1])
    old, new = old[start : len(old) - end], new[start : len(new) - end]
    before, after = (re.findall(r"[^][{},\r\n]+|[\s\S]", text) for text in (old, new))
    for kind, *ends in SequenceMatcher(None, before, after, autojunk=False).get_opcodes():
        if kind != "equal":
            for sign, words in (("-", before[ends[0] : ends[1]]), ("+", after[ends[2] : ends[3]])):
                for line in "".join(words).splitlines():
                    if line.strip(", "):
                        print(sign, line)


def _shared_length(one: str, other: str) -> int:
    return len(commonprefix([one, other]))  # noqa: RUF071 (these are not paths)
