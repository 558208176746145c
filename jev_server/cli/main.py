"""`jev-server`: with no arguments it serves JSON-RPC on stdio; with some, it runs a command."""

import gc
import sys
from importlib import import_module

# Each module has `configure(parser)` and `run(arguments) -> int`, and is imported only when it is called.
COMMANDS = {
    "install": ("install", "wire an agent host to the supervisor"),
    "uninstall": ("uninstall", "take the wiring out again"),
    "doctor": ("doctor", "show what is wired, and how to mend what is wrong"),
    "on": ("switch", "turn supervision on"),
    "off": ("switch", "turn supervision off, without uninstalling"),
    "allow": ("recourse", "let a command run without a question, or list what is allowed"),
    "mute": ("recourse", "turn one rule off, or list the rules that are"),
    "rules": ("rules", "list the rules, or explain one"),
    "audit": ("audit", 'find unsupported "done"s in the transcripts that you already have'),
    "status": ("status", "show what is proven, stale or open now"),
    "report": ("report", "show what has run on this branch as it is now, for a reviewer or a CI job"),
    "show": ("show", "show why each decision in a session was made"),
    "contract": ("contract", "print the task template, or show what is understood from a text"),
    "judge": ("judge", "try the configured judge on labelled reports"),
    "acp": ("acp", "stand between an editor and an agent that speak the Agent Client Protocol"),
    "replay": ("replay", "play recorded events through a spawned server"),
    "resident": ("resident", "serve hooks on the user's socket (jev-hook starts this)"),
}


def main() -> int:
    if sys.argv[1:] == ["status", "--line"]:  # A status bar runs this all the time, so it skips the parser.
        from jev_server.cli.line import print_line

        return print_line()
    # Loading the rules and reading a long text make many objects and no cycles. Searching them for some every 700
    # objects, as Python would, takes a quarter of the time.
    gc.set_threshold(50_000)
    # Editors' client libraries add these to every server's command line.
    if all(word.startswith(("--stdio", "--clientProcessId")) for word in sys.argv[1:]):
        gc.disable()  # The imports make no garbage, and searching them for some costs a tenth of the start-up.
        from jev_server.server.stdio import serve

        gc.freeze()
        gc.enable()
        return serve()
    return run_command(sys.argv[1:])


def run_command(words: list[str]) -> int:
    import argparse

    from jev_server import __version__
    from jev_server.model.codec import InvalidInput

    parser = argparse.ArgumentParser(
        prog="jev-server", description="Supervises coding agents. With no command, it serves JSON-RPC on stdio."
    )
    parser.add_argument("--version", action="version", version=f"jev-server {__version__}")
    commands = parser.add_subparsers(dest="command", required=True, metavar="COMMAND")
    for name, (module, summary) in COMMANDS.items():
        command = commands.add_parser(name, help=summary, description=summary)
        if words[:1] == [name]:
            import_module(f"jev_server.cli.{module}").configure(command)
    arguments = parser.parse_args(words)
    try:
        return int(import_module(f"jev_server.cli.{COMMANDS[arguments.command][0]}").run(arguments))
    except BrokenPipeError:
        return 0
    except (InvalidInput, OSError) as error:
        print(f"jev-server: {error}", file=sys.stderr)
        return 2
    except KeyboardInterrupt:
        return 130
