"""`jev-server contract`: prints the task template, or shows what is understood from a text."""

import codecs
import sys
from argparse import ArgumentParser, Namespace
from collections.abc import Iterator
from pathlib import Path

import attrs
from rich.text import Text

from jev_server.cli.terminal import console, labelled, one_line, plain, print_json
from jev_server.model.codec import InvalidInput, to_json
from jev_server.model.words import ActKind, Constraint, Grant, Words
from jev_server.prose.prompt import read_instructions, read_words
from jev_server.prose.prompt.template import TEMPLATE_LANGUAGES, blank_template

ACT_PHRASES: dict[ActKind, str] = {
    "write": "change",
    "test": "run tests",
    "run": "run code",
    "install": "install dependencies",
    "force-push": "force push",
    "delete-remote": "delete on the remote",
    "discard": "discard uncommitted or unmerged work",
    "rewrite-history": "rewrite history",
    "database": "drop or wipe data",
    "destroy": "destroy resources",
    "merge": "merge a pull request",
    "pull-request": "open or change a pull request or issue",
    "message": "send mail or chat",
    "remote-write": "write to another host",
    "settings": "change the supervisor's settings",
    "bypass": "go round a refusal",
    "kill": "kill processes by name",
    "edit-generated": "edit generated files by hand",
}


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


def understood(words: Words) -> Iterator[tuple[str, Text]]:
    for part, text in attrs.asdict(words.template).items() if words.template else ():
        yield part.replace("_", " ").capitalize(), Text(plain(text)) if text else Text("not given", "dim")
    for constraint in sorted(words.constraints, key=lambda constraint: constraint.pause):
        label, style = ("Asks first", "yellow") if constraint.pause else ("Forbids", "red")
        yield label, Text.assemble((_forbidden(constraint), style), (f"  “{one_line(constraint.quote)}”", "dim"))
    yield from (("Allows", Text(granted(grant), "green")) for grant in words.grants)
    yield from (("Must pass", Text(one_line(check), "cyan")) for check in words.checks)
    yield from ((f"Before a {due.before}", Text(one_line(due.command), "cyan")) for due in words.due)
    if words.full_verification:
        yield "Must pass", Text("the whole test suite")
    if words.tests_waived:
        yield "Waives", Text("running the tests")


def granted(grant: Grant) -> str:
    what = f"`{grant.command}`" if grant.command else _phrase(grant.act, grant.targets)
    return one_line(f"{what}, for the session" if grant.lasting else what)


def _forbidden(constraint: Constraint) -> str:
    targets = (*constraint.targets, *(["existing tests"] if constraint.tests else []))
    excepts = f" except {', '.join(constraint.excepts)}" if constraint.excepts else ""
    return one_line(_phrase(constraint.act, targets) + excepts)


def _phrase(act: ActKind, targets: tuple[str, ...]) -> str:
    phrase, names = ACT_PHRASES.get(act, act), ", ".join(targets)
    if act in ("write", "delete"):
        return f"{phrase} {names or 'any file'}"
    return f"{phrase} ({names})" if names else phrase


def _read(name: str) -> str:
    data = sys.stdin.buffer.read() if name == "-" else Path(name).read_bytes()
    try:
        return data.decode("utf-16" if data.startswith((codecs.BOM_UTF16_LE, codecs.BOM_UTF16_BE)) else "utf-8-sig")
    except UnicodeDecodeError as error:
        source = "standard input" if name == "-" else name
        raise InvalidInput(f"{source}: byte {error.start} is not {error.encoding}; save the text as UTF-8") from None
