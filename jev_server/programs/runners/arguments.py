"""A runner's arguments, sorted by what they do to the set of things that it checks."""

import posixpath
from collections import defaultdict
from collections.abc import Sequence
from functools import cached_property
from typing import Literal

from attrs import frozen

from jev_server.model.checks import Check, CheckKind
from jev_server.model.paths import resolve
from jev_server.model.text import Pattern

Roles = defaultdict[str, list[str]]

IDLE = "--help -h --version --dry-run"
# A one-letter option with its value joined on, perhaps after the usual switches: `-j4`, `-xvk`.
SHORT_OPTION = Pattern(r"-(?:[qsvx]+(?=[kmnC]$))?(\w)(.*)", 0)
MATCH_ALL = ("", ".", ".*", "*", "test*.py", "test_*.py", "*_test.py")
PROJECT_FILES = (".csproj", ".fsproj", ".vbproj", ".sln", ".slnx")
"""Each stands for its folder."""
TEST_FOLDERS = ("tests", "test", "spec", "__tests__")


@frozen
class Runner:
    """Options are listed with spaces between them. One that ends in `=` takes a value."""

    name: str
    kind: CheckKind = "test"
    words: Literal["paths", "modules", "packages", "filters", "ignored"] = "paths"
    """What its plain arguments are. `packages` are Go's: a folder alone, or with `/...` all below it."""
    plain: str = ""
    """Options that change nothing about what is checked. Only those with a value need listing."""
    targets: str = ""
    filters: str = ""
    excludes: str = ""
    variant: str = ""
    folder: str = ""
    """Options that name the folder to run in."""
    idle: str = ""
    """With one of these it checks nothing."""
    builds: str = ""
    """With one of these it only compiles."""
    prebuilt: str = ""
    """With one of these it runs what an earlier build left."""
    compiles: bool = True
    """False: it always does."""
    needs: str = ""
    """Without one of these it checks nothing, as with a formatter's `--check`."""
    needs_files: bool = False

    @cached_property
    def options(self) -> dict[str, tuple[str, bool]]:
        """Each option's role, and whether it takes a value."""
        roles = ("idle", "plain", "targets", "filters", "excludes", "variant", "folder", "builds", "prebuilt", "needs")
        rows = [("idle", IDLE), *((role, getattr(self, role)) for role in roles)]
        return {option.rstrip("="): (role, option.endswith("=")) for role, row in rows for option in row.split()}


def sort_arguments(runner: Runner, arguments: Sequence[str]) -> Roles:
    """Plain arguments come under `words`."""
    roles: Roles = defaultdict(list)
    remaining = list(reversed(arguments))
    while remaining:
        argument = remaining.pop()
        if not argument.startswith("-") and argument not in runner.options:
            roles["words"].append(argument)
            continue
        name, equals, value = argument.partition("=")
        if name not in runner.options and (short := SHORT_OPTION.match(argument)):
            option = f"-{short[1]}"
            if runner.options.get(option, ("", False))[1]:
                name, equals, value = option, short[2], short[2]
        role, takes_value = runner.options.get(name, ("plain", False))
        if takes_value and not equals and remaining and not remaining[-1].startswith("-"):
            value = remaining.pop()
        if role == "filters" and _only_leaves_out(value):
            role = "excludes"
        if role == "variant" or not takes_value:
            value = f"{name}={value}" if value else name
        roles[role].append(value)
    return roles


def read_check(runner: Runner, arguments: Sequence[str], cwd: str) -> Check | None:
    roles = sort_arguments(runner, arguments)
    if roles["idle"] or (runner.needs and not roles["needs"]) or (runner.needs_files and not roles["words"]):
        return None
    for folder in roles["folder"]:
        cwd = resolve(cwd, folder)
    words = list(filter(_is_operand, roles["words"]))
    if runner.words == "filters":
        roles["filters"] += words
    if runner.words in ("filters", "ignored"):
        words = []
    kind = "build" if roles["builds"] else runner.kind
    shallow = runner.words == "packages" and not any(word.endswith("...") for word in words)
    targets = {_target(runner, word, cwd) for word in words} | set(roles["targets"])
    return Check(
        kind,
        runner.name,
        cwd,
        () if _is_everything(targets, runner, kind, cwd, shallow) else tuple(sorted(targets)),
        tuple(sorted(set(roles["filters"]).difference(MATCH_ALL))),
        tuple(sorted(set(roles["excludes"]))),
        tuple(sorted(set(roles["variant"]))),
        shallow=shallow,
        prebuilt=bool(roles["prebuilt"]) or not runner.compiles,
    )


def _is_operand(word: str) -> bool:
    """A bare number or truth value belongs to an option that the table does not know."""
    return not word.isdigit() and word not in ("", "true", "false")


def _is_everything(targets: set[str], runner: Runner, kind: CheckKind, cwd: str, shallow: bool) -> bool:
    # Go keeps its tests beside the code, so a folder named `tests` is only one more package.
    suites = [resolve(cwd, folder) for folder in TEST_FOLDERS if kind == "test" and runner.words != "packages"]
    return targets == {cwd} or (not shallow and not targets.isdisjoint((cwd, *suites)))


def _target(runner: Runner, word: str, cwd: str) -> str:
    if runner.words == "packages":
        return resolve(cwd, word.removesuffix("...")) if word.startswith((".", "/")) else word
    if runner.words == "modules" and "/" not in word and not word.endswith(".py") and word not in (".", *TEST_FOLDERS):
        return word
    path, separator, test = word.partition("::")
    folder, name = posixpath.split(path)
    if name in MATCH_ALL or name.endswith(PROJECT_FILES):
        path = folder
    return resolve(cwd, path) + separator + test


def _only_leaves_out(expression: str) -> bool:
    return " or " not in expression.partition("(")[0] and all(
        term.strip().startswith(("not ", "not(", "!")) for term in expression.split(" and ")
    )
