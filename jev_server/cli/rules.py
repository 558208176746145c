"""`jev-server rules`: the list of rules, or one rule with its reason and its exceptions."""

import inspect
from argparse import ArgumentParser, Namespace
from collections.abc import Iterator
from typing import Any

from jev_server.model.codec import InvalidInput
from jev_server.model.secrets import clip
from jev_server.rules.catalog import GROUPS, RULES
from jev_server.rules.rule import Rule


def configure(parser: ArgumentParser) -> None:
    which = parser.add_mutually_exclusive_group()
    which.add_argument("id", nargs="?", metavar="ID", help="the rule to explain")
    which.add_argument("--markdown", action="store_true", help="explain them all, as the manual does")


def run(arguments: Namespace) -> int:
    if arguments.markdown:
        print(manual_page(), end="")
    elif arguments.id is None:
        print("\n".join(_listing()))
    elif rule := RULES.get(arguments.id.partition("/")[0]):
        print(f"{rule.id}\n\n{_explained(rule)}")
    else:
        raise InvalidInput(f"there is no rule {clip(arguments.id, 60)!r}; `jev-server rules` lists them")
    return 0


def manual_page() -> str:
    parts = [
        "# Rules",
        "Each finding names its rule. `jev-server rules ID` explains one, and `jev-server mute ID` turns it\n"
        "off. `jev-server show --verbose` names the exception that kept a rule quiet. `make docs` writes this page.",
    ]
    for title, rules in GROUPS.items():
        parts += [f"## {title}", *(f"### `{rule.id}`\n\n{_explained(rule)}" for rule in rules)]
    return "\n\n".join(parts) + "\n"


def _listing() -> Iterator[str]:
    width = max(map(len, RULES))
    for title, rules in GROUPS.items():
        yield title
        yield from (f"  {rule.id:{width}}  {rule.explanation.splitlines()[0]}" for rule in rules)


def _explained(rule: Rule[Any, Any]) -> str:
    exceptions = [
        f"- `{rule.name_of(each).partition('/')[2]}`: {' '.join((inspect.getdoc(each) or '').split())}"
        for each in rule.exceptions
    ]
    return "\n\n".join([rule.explanation, *(["It keeps quiet when:", "\n".join(exceptions)] if exceptions else [])])
