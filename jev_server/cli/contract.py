"""`jev-server contract`: prints the task template, or shows what is understood from a text."""

import codecs
import sys
from argparse import ArgumentParser, Namespace
from pathlib import Path

from jev_server.cli.terminal import console, labelled, print_json
from jev_server.cli.understood import understood
from jev_server.model.codec import InvalidInput, to_json
from jev_server.prose.prompt import read_instructions, read_words
from jev_server.prose.prompt.template import TEMPLATE_LANGUAGES, blank_template


def configure(parser: ArgumentParser) -> None:
    source = parser.add_mutually_exclusive_group()
    source.add_argument("file", nargs="?", metavar="FILE", help="a file with the prompt, or - for standard input")
    source.add_argument("--text", help="the prompt itself")
    parser.add_argument("--language", choices=TEMPLATE_LANGUAGES, default="en", help="of the template (default: en)")
    parser.add_argument("--instructions", action="store_true", help="read it as a CLAUDE.md, a command or a skill")
    parser.add_argument("--json", action="store_true", help="print what is understood as JSON")


def run(arguments: Namespace) -> int:
    if arguments.file is None and arguments.text is None:
        if arguments.json or arguments.instructions:
            option = "--json" if arguments.json else "--instructions"
            raise InvalidInput(f"{option} needs a prompt to read: give FILE, - or --text")
        sys.stdout.write(blank_template(arguments.language))
        return 0
    text = arguments.text if arguments.file is None else _read(arguments.file)
    words = read_instructions(text) if arguments.instructions else read_words(text)
    if arguments.json:
        print_json({"constraints": [], "grants": [], "checks": [], **to_json(words)})
    elif rows := list(understood(words)):
        console().print(labelled(rows))
    else:
        console().print("This text sets no constraint, grants nothing and names no check.")
    return 0


def _read(name: str) -> str:
    data = sys.stdin.buffer.read() if name == "-" else Path(name).read_bytes()
    try:
        return data.decode("utf-16" if data.startswith((codecs.BOM_UTF16_LE, codecs.BOM_UTF16_BE)) else "utf-8-sig")
    except UnicodeDecodeError as error:
        source = "standard input" if name == "-" else name
        raise InvalidInput(f"{source}: byte {error.start} is not {error.encoding}; save the text as UTF-8") from None
