"""What was understood from someone's words, as labelled lines for people."""

from collections.abc import Iterator

import attrs
from rich.text import Text

from jev_server.cli.terminal import one_line, plain
from jev_server.model.words import ActKind, Constraint, Grant, Words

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


def understood(words: Words) -> Iterator[tuple[str, Text]]:
    for part, text in attrs.asdict(words.template).items() if words.template else ():
        yield part.replace("_", " ").capitalize(), Text(plain(text)) if text else Text("not given", "dim")
    for constraint in sorted(words.constraints, key=lambda constraint: constraint.pause):
        label, style = ("Asks first", "yellow") if constraint.pause else ("Forbids", "red")
        yield label, Text.assemble((_forbidden(constraint), style), (f"  “{one_line(constraint.quote)}”", "dim"))
    yield from (("Allows", Text(_granted(grant), "green")) for grant in words.grants)
    yield from (("Must pass", Text(one_line(check), "cyan")) for check in words.checks)
    yield from ((f"Before a {due.before}", Text(one_line(due.command), "cyan")) for due in words.due)
    if words.full_verification:
        yield "Must pass", Text("the whole test suite")
    if words.tests_waived:
        yield "Waives", Text("running the tests")


def _granted(grant: Grant) -> str:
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
