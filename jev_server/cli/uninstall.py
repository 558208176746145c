"""`jev-server uninstall HOST`."""

from argparse import Namespace

from jev_server.cli.install import carry_out, configure, project_of
from jev_server.hosts.install.table import INSTALLERS

__all__ = ["configure", "run"]


def run(arguments: Namespace) -> int:
    installer = INSTALLERS[arguments.host]
    if not carry_out(installer.uninstall(project_of(arguments)), arguments):
        print(f"{installer.title} is not wired for {'this project' if arguments.project else 'the user'}.")
    return 0
