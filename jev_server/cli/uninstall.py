"""`jev-server uninstall HOST`."""

from argparse import Namespace

from jev_server.cli.install import add_wiring_options as configure
from jev_server.cli.install import carry_out, installer_of, project_of
from jev_server.hosts.install.marketplace import PLUGIN, has_plugin
from jev_server.model.codec import InvalidInput
from jev_server.store.preferences import drop_host_judge

__all__ = ["configure", "run"]


def run(arguments: Namespace) -> int:
    installer, project = installer_of(arguments), project_of(arguments)
    changed, edited = carry_out(installer.uninstall(project), arguments), installer.edited(project)
    for place in edited:
        print(f"A command of your own still runs jev-hook: {place}. Take that part out yourself.")
    if not changed and not edited:
        scope = "the team" if arguments.team else "this project" if project else "the user"
        print(f"{installer.title} is not wired for {scope}.")
    if has_plugin(arguments.host):
        print(f"The plugin {PLUGIN} still supervises it. Remove that with `{arguments.host} plugin`.")
    elif not project and not arguments.dry_run:
        try:
            drop_host_judge(arguments.host)
        except InvalidInput as error:
            print(f"The choice of judge was left as it is: {error}")
    return 0
