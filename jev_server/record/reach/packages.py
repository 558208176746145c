"""JavaScript's packages: a workspace's members, what each needs, and what its scripts run."""

import posixpath
from collections.abc import Iterator
from contextlib import suppress
from fnmatch import fnmatchcase

from attrs import evolve

from jev_server.model.checks import Check, Run
from jev_server.model.paths import is_absolute, relative, resolve
from jev_server.model.text import Pattern
from jev_server.programs.runners import classify
from jev_server.programs.runners.managers import NODE_LOCKS, NODE_TESTS
from jev_server.programs.runners.tasks import is_task
from jev_server.record.reach.sources import Sources, Table, TooMuch, asked_once, part, strings
from jev_server.shell.reader import read_line

NEEDS = ("dependencies", "devDependencies", "peerDependencies", "optionalDependencies")
EVERY_MEMBER = Pattern(r" (?:-r|--recursive|-ws|--workspaces|workspaces)\b")
DEEPEST = 3


def package_of(sources: Sources, path: str) -> str | None:
    return sources.nearest(path, "package.json")


def manifest(sources: Sources, package: str) -> Table:
    return sources.table(f"{package}/package.json")


def declared(sources: Sources, package: str) -> Table:
    return {name: version for key in NEEDS for name, version in part(manifest(sources, package), key).items()}


def members(sources: Sources, path: str) -> dict[str, str]:
    """The folder of each package in the workspaces above the path, by name."""
    found: dict[str, str] = {}
    for folder in sources.above(path):
        if sources.is_file(f"{folder}/package.json"):
            found |= _members(sources, folder)
    return found


def needs(sources: Sources, package: str) -> list[str]:
    """The packages of this repository that it depends on."""
    named, wanted = members(sources, f"{package}/."), declared(sources, package)
    linked = (each.partition(":") for each in wanted.values() if isinstance(each, str))
    return [
        *(named[name] for name in wanted if name in named),
        *(resolve(package, folder) for scheme, _, folder in linked if scheme in ("file", "link", "portal")),
    ]


def manager(sources: Sources, path: str) -> str:
    for folder in sources.above(path):
        named = str(manifest(sources, folder).get("packageManager")).partition("@")[0]
        locked = (name for lock, name in NODE_LOCKS.items() if sources.is_file(f"{folder}/{lock}"))
        if found := named if named in NODE_TESTS else next(locked, None):
            return found
    return "npm"


def script_checks(sources: Sources, package: str, name: str) -> list[tuple[Check, str]]:
    """The checks in one of a package's scripts, each with its command."""
    line = part(manifest(sources, package), "scripts").get(name)
    commands = read_line(line, package, "/") if isinstance(line, str) else ()
    return [(check, each.text) for each in commands if (check := classify(each))]


def is_script_task(run: Run) -> bool:
    """`bun run test` starts a script. `bun test` is a runner, and `bun a.ts` an interpreter."""
    runner = run.check.runner
    return is_task(run.check) and runner != "bun" and (runner != "bun test" or " run " in run.command)


def expand(sources: Sources, run: Run, depth: int = DEEPEST) -> list[Run]:
    """The runs that a package manager's task stands for. A task that cannot be read stands for itself."""
    check = run.check
    program, _, name = check.runner.replace(" run ", " ").partition(" ")
    if not depth or program not in (*NODE_TESTS, "turbo") or not is_script_task(run):
        return [run]
    packages = _chosen(sources, run)
    found = [each for package in packages for each in _runs_in(sources, run, package, name)]
    if not found or (len(packages) == 1 and not script_checks(sources, packages[0], name)):
        return [run]
    return [inner for each in found for inner in expand(sources, each, depth - 1)]


def goes_on_after_a_failure(sources: Sources, run: Run) -> bool:
    """npm does so in several workspaces, and says nothing of it at the end. Its last lines speak only of the last."""
    if not run.check.runner.startswith("npm "):
        return False
    with suppress(TooMuch):
        chosen, name = _chosen(sources, run), run.check.runner.rpartition(" ")[2]
        scripts = (each for package in chosen[:1] for each in script_checks(sources, package, name))
        inner = (evolve(run, check=check, command=text) for check, text in scripts if check.runner.startswith("npm "))
        return len(chosen) > 1 or any(len(_chosen(sources, each)) > 1 for each in inner)
    return False


def _runs_in(sources: Sources, run: Run, package: str, name: str) -> Iterator[Run]:
    outer = run.check
    handed = [resolve(package, relative(each, outer.cwd)) for each in outer.targets if is_absolute(each)]
    for check, text in script_checks(sources, package, f"pre{name}"):
        yield evolve(run, check=check, command=text)
    own = script_checks(sources, package, name)
    for check, text in own[:-1]:
        yield evolve(run, check=check, command=text)
    for check, text in own[-1:]:
        targets = (*check.targets, *handed) if check.kind != "script" else check.targets
        check = evolve(check, targets=targets, filters=(*check.filters, *outer.filters))
        handed_on = run.command.rpartition(name)[2] if outer.filters else ""
        yield evolve(run, check=check, command=text + handed_on)


def _chosen(sources: Sources, run: Run) -> list[str]:
    """The packages that it runs in. Empty if that is not known."""
    check = run.check
    named, own = members(sources, f"{check.cwd}/."), package_of(sources, f"{check.cwd}/.")
    chosen: list[str] = []
    for choice in (each for each in check.targets if not is_absolute(each)):
        fitting = [
            folder
            for name, folder in named.items()
            if fnmatchcase(name, choice)
            or name.endswith(f"/{choice}")
            or fnmatchcase(folder, resolve(check.cwd, choice))
        ]
        if not fitting:
            return []
        chosen += fitting
    if chosen:
        return chosen
    if check.runner.startswith("turbo") or EVERY_MEMBER.search(run.command):
        return list(dict.fromkeys(named.values()))
    return [own] if own else []


@asked_once
def _members(sources: Sources, folder: str) -> dict[str, str]:
    listed = manifest(sources, folder).get("workspaces")
    patterns = strings(listed) + strings(part(listed).get("packages")) + _pnpm_patterns(sources, folder)
    patterns = [each.replace("**", depth) for each in patterns for depth in ("*", "*/*") if not each.startswith("!")]
    paths = (path for each in dict.fromkeys(patterns) for path in sources.listing(folder, f"{each}/package.json"))
    folders = (posixpath.dirname(path) for path in paths if "/node_modules/" not in path)
    return {str(manifest(sources, each).get("name", each)): each for each in folders}


def _pnpm_patterns(sources: Sources, folder: str) -> list[str]:
    if not (text := sources.text(f"{folder}/pnpm-workspace.yaml")):
        return []
    import yaml

    try:
        return strings(part(yaml.safe_load(text)).get("packages"))
    except (yaml.YAMLError, RecursionError, ValueError):
        return []
