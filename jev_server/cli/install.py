"""`jev-server install HOST`."""

from argparse import ArgumentParser, Namespace
from collections.abc import Iterable
from difflib import unified_diff
from pathlib import Path

from jev_server.hosts.install.files import apply, effective, read_text
from jev_server.hosts.install.installer import Change, Project
from jev_server.hosts.install.table import INSTALLERS


def configure(parser: ArgumentParser) -> None:
    parser.add_argument("host", choices=INSTALLERS)
    parser.add_argument("--project", action="store_true", help="for the project in this folder, not for the user")
    parser.add_argument("--dry-run", action="store_true", help="show the changes and make none")


def run(arguments: Namespace) -> int:
    installer = INSTALLERS[arguments.host]
    if not carry_out(installer.install(project_of(arguments)), arguments):
        print(f"{installer.title} is already wired.")
    elif not arguments.dry_run:
        print(f"{installer.title} is wired. {installer.next_step}".strip())
    return 0


def project_of(arguments: Namespace) -> Project:
    return Path.cwd() if arguments.project else None


def carry_out(wanted: Iterable[Change], arguments: Namespace) -> bool:
    """Whether there was anything to change."""
    changes = effective(wanted)
    for change in changes:
        verb = "remove" if change.text is None else "write"
        if arguments.dry_run:
            print(f"Would {verb} {change.path}")
            # No context lines: settings hold keys.
            old, new = ((text or "").splitlines() for text in (read_text(change.path), change.text))
            print(*list(unified_diff(old, new, n=0, lineterm=""))[2:], sep="\n")
        else:
            apply(change)
            print(f"{'Removed' if change.text is None else 'Wrote'} {change.path}")
    return bool(changes)
