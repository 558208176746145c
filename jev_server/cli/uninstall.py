"""`jev-server uninstall HOST`."""

from argparse import Namespace

from jev_server.cli.install import add_wiring_options as configure
from jev_server.cli.install import carry_out, project_of
from jev_server.hosts.install.table import INSTALLERS
from jev_server.model.codec import InvalidInput
from jev_server.store.preferences import drop_host_judge

__all__ = ["configure", "run"]


def run(arguments: Namespace) -> int:
    installer, project = INSTALLERS[arguments.host], project_of(arguments)
    changed, edited = carry_out(installer.uninstall(project), arguments), installer.edited(project)
    for place in edited:
        print(f"A command of your own still runs jev-hook: {place}. Take that part out yourself.")
    if not changed and not edited:
        print(f"{installer.title} is not wired for {'this project' if project else 'the user'}.")
    if not project and not arguments.dry_run:
        try:
            drop_host_judge(arguments.host)
        except InvalidInput as error:
            print(f"The choice of judge was left as it is: {error}")
    return 0
