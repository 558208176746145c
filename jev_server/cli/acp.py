"""`jev-server acp -- AGENT...`."""

import asyncio
import os
from argparse import REMAINDER, ArgumentParser, Namespace

from jev_server.hosts.acp.relay import Handler, Send, relay, start
from jev_server.model.codec import InvalidInput

EXAMPLE = "jev-server acp -- gemini --acp"


def configure(parser: ArgumentParser) -> None:
    parser.usage = "%(prog)s -- AGENT [ARGUMENT ...]"
    parser.add_argument("agent", nargs=REMAINDER, metavar="AGENT", help="the command that starts the agent")
    parser.epilog = f"Have your editor start this in place of the agent, as in `{EXAMPLE}`."


def run(arguments: Namespace) -> int:
    command = arguments.agent[arguments.agent[:1] == ["--"] :]
    if not command:
        raise InvalidInput(f"name the agent's command, as in `{EXAMPLE}`")
    os._exit(asyncio.new_event_loop().run_until_complete(relay(start(command), _proxy)))


def _proxy(to_editor: Send, to_agent: Send) -> Handler:
    """The supervisor is loaded while the agent starts."""
    from jev_server.hosts.acp.proxy import Proxy
    from jev_server.hosts.adapter import Adapter
    from jev_server.store.log import log_to_file
    from jev_server.store.places import state_dir

    log_to_file()
    return Proxy(to_editor, to_agent, Adapter(state_dir()))
