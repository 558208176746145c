"""Reach in JavaScript and TypeScript, by imports and by a workspace's manifests.

Importing a package of the workspace may load any file in it. A name that is no file, no alias of `tsconfig.json` and no
declared dependency is taken for an alias that we cannot read, and may load anything.
"""

import posixpath
import shlex
from collections.abc import Iterable
from contextlib import suppress

from jev_server.model.checks import Run
from jev_server.model.paths import inside, relative, resolve, stem
from jev_server.model.text import Pattern
from jev_server.programs.runners.managers import NODE_TESTS
from jev_server.record.reach.filters import may_hold, name_filters
from jev_server.record.reach.graph import (
    NOT_NEEDED,
    UNKNOWN_REACH,
    Closure,
    Loads,
    Reach,
    answer,
    depends,
    likeliest_first,
)
from jev_server.record.reach.packages import declared, manager, manifest, members, needs, package_of, script_checks
from jev_server.record.reach.sources import WILDCARD, Sources, TooMuch, asked_once, part
from jev_server.record.reach.specifiers import (
    BUILT_IN,
    SUFFIXES,
    aliased,
    files_at,
    imports_of,
    named_paths,
    package_name,
)

TAKE_FILES = ("jest", "vitest", "mocha", "bun test", "node --test", "deno test", "ava")
SETTINGS = Pattern(r"(?:vite|vitest|jest)\.(?:[\w.]+\.)?(?:config|workspace|setup)\.\w+|setupTests\.\w+|bunfig\.toml")
TEST_NAME = Pattern(r".*[._-](?:test|spec)\.[cm]?[jt]sx?")
BUILT = Pattern(r"(?:^|/)(?:dist|build|out|\.next|\.output)/")


def reach(sources: Sources, run: Run, path: str) -> Reach:
    check = run.check
    if path.endswith(SUFFIXES) and imports_of(sources, path).only_types:
        return UNKNOWN_REACH
    if check.kind not in ("test", "script"):
        return NOT_NEEDED if _is_unneeded(sources, check.cwd, path) else UNKNOWN_REACH
    unneeded = check.runner in TAKE_FILES and _is_unneeded(sources, check.first_target or check.cwd, path)
    # The manifests settle it, unless the imports show that they are not the whole truth.
    with suppress(*[TooMuch] * unneeded):
        closure = sources.once(("javascript", run), lambda: _closure(sources, run))
        found = closure.has(path, thorough=unneeded) if closure else None
        if not unneeded or (closure and found is not False):
            return answer(found)
    return NOT_NEEDED


def command(sources: Sources, path: str) -> tuple[str, str] | None:
    scripted = (each for each in sources.above(path) if "test" in part(manifest(sources, each), "scripts"))
    tool, package = manager(sources, path), next(scripted, None)
    checks = [check for check, _ in script_checks(sources, package, "test")] if package else []
    own = package_of(sources, path) or sources.root
    test = path if TEST_NAME.fullmatch(path) else _test_of(sources, own, path)
    if not test:
        return None
    if not package or not checks:
        return (own, f"bun test {shlex.quote('./' + relative(test, own))}") if tool == "bun" else None
    task = NODE_TESTS[tool]
    if len(checks) > 1 or checks[0].runner not in TAKE_FILES or checks[0].targets:
        return package, task
    return package, f"{task}{' --' * (tool == 'npm')} {shlex.quote(relative(test, package))}"


def _test_of(sources: Sources, package: str, path: str) -> str | None:
    for test in likeliest_first(_tests_under(sources, package), path)[:40]:
        found = Closure([test], lambda each: _loads(sources, each, False)).has(path)
        is_test = TEST_NAME.fullmatch(test) or found
        if is_test and (found or (found is None and stem(path) in stem(test))):
            return test
    return None


def _is_unneeded(sources: Sources, start: str, path: str) -> bool:
    """Both lie in members of one workspace, and the first does not depend on the second."""
    here, there = package_of(sources, f"{start}/."), package_of(sources, path)
    folders = members(sources, path).values()
    if not here or not there or here not in folders or there not in folders or inside(there, here):
        return False
    return not depends([here], lambda each: needs(sources, each), there)


def _closure(sources: Sources, run: Run) -> Closure | None:
    check = run.check
    if check.loads is not None:
        inline = _resolved(sources, check.loads, f"{check.cwd}/-")
        return Closure([""], lambda each: _loads(sources, each, False) if each else inline)
    if check.runner in TAKE_FILES:
        first = _tests(sources, run)
        first += _set_up(sources, check.cwd) if first else []
    else:
        first = files_at(sources, check.first_target) if "/" in check.first_target else []
    if not first or any(BUILT.search(relative(each, sources.root)) for each in first):
        return None
    preloaded = (resolve(check.cwd, word) for word in run.command.replace("=", " ").split() if word.endswith(SUFFIXES))
    scripts = {*first, *filter(sources.is_file, preloaded)}
    return Closure(sorted(scripts), lambda each: _loads(sources, each, each in scripts))


def _tests(sources: Sources, run: Run) -> list[str]:
    """The test files that it runs. Empty if that is not known. Most runners match a target as part of a path."""
    check, tests = run.check, list[str]()
    top = package_of(sources, f"{check.cwd}/.") or check.cwd
    for target in check.targets or [top]:
        if wild := WILDCARD.search(target):
            target = posixpath.dirname(target[: wild.start()])
        if sources.is_file(target) and _is_test(sources, target):
            found = [target]
        else:
            under = sources.walk(target if sources.kind(target) == "folder" else top)
            word = relative(target, check.cwd) if not sources.kind(target) else ""
            found = [each for each in under if word.lower() in each.lower() and _is_test(sources, each)]
        if not found:
            return []
        tests += found
    names = name_filters(run)
    return [each for each in tests if not names or may_hold(names, each + sources.text(each))]


@asked_once
def _tests_under(sources: Sources, folder: str) -> list[str]:
    return [each for each in sources.walk(folder) if _is_test(sources, each)]


def _is_test(sources: Sources, path: str) -> bool:
    return path.endswith(SUFFIXES) and sources.is_test(path)


def _set_up(sources: Sources, cwd: str) -> list[str]:
    """The files that a runner's settings name, and so may load before any test."""
    found: list[str] = []
    for folder in sources.above(f"{cwd}/."):
        settings = [each for each in sources.listing(folder) if SETTINGS.fullmatch(posixpath.basename(each))]
        texts = [*map(sources.text, (*settings, *sources.listing(folder, ".mocharc*")))]
        texts += (str(manifest(sources, folder).get(key, "")) for key in ("jest", "mocha", "ava"))
        found += (each for each in settings if each.endswith(SUFFIXES))
        found += (each for name in named_paths("".join(texts)) for each in files_at(sources, resolve(folder, name)))
    return [each for each in found if each.endswith(SUFFIXES)]


@asked_once
def _loads(sources: Sources, path: str, is_script: bool) -> Loads:
    if not path.endswith(SUFFIXES):
        return Loads(opaque=path.endswith((".node", ".wasm", ".mdx", ".html")))
    found, own = imports_of(sources, path), package_of(sources, path)
    loads = _resolved(sources, found.names, path)
    if not (is_script or sources.is_test(path)):
        return loads._replace(opaque=loads.opaque or found.computed)
    strings = [name for name in found.named if name not in found.names]
    named = [resolve(posixpath.dirname(path), name) for name in strings]
    named += (resolve(own or sources.root, name) for name in strings if not name.startswith(".."))
    others = {package_of(sources, f"{each}/.") for each in named if own and not inside(each, own)}
    return Loads(
        [*loads.paths, *(each for name in named for each in files_at(sources, name))],
        [*loads.folders, *(each for each in others if each and each != sources.root)],
        loads.opaque or found.computed or found.outside,
    )


def _resolved(sources: Sources, names: Iterable[str], path: str) -> Loads:
    paths: list[str] = []
    folders: list[str] = []
    opaque = False
    for name in names:
        is_local = name.startswith((".", "/"))
        found = files_at(sources, resolve(posixpath.dirname(path), name)) if is_local else aliased(sources, name, path)
        paths += found
        if is_local or found:
            opaque |= not found or any(BUILT.search(relative(each, sources.root)) for each in found)
        elif (inner := _package_folders(sources, name, path)) is None:
            opaque = True
        else:
            folders += inner
    return Loads(paths, folders, opaque)


def _package_folders(sources: Sources, name: str, path: str) -> list[str] | None:
    """The folders of this repository that a package stands for. None if it is no package that we know."""
    package = package_name(name)
    if package in BUILT_IN or name.startswith(("node:", "bun:", "npm:", "jsr:", "https:")):
        return []

    def find() -> list[str] | None:
        above = sources.above(path)
        own = {str(manifest(sources, each).get("name")): each for each in above} | members(sources, path)
        versions = [str(found[package]) for each in above if package in (found := declared(sources, each))]
        if package not in own:
            return [] if versions and not versions[0].startswith(("file:", "link:", "workspace:")) else None
        closure = Closure([own[package]], lambda each: Loads(needs(sources, each)))
        closure.has("")
        return sorted(closure.seen)

    return sources.once(("package", package, package_of(sources, path)), find)
