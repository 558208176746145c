"""Reach in Go, by package. A test reaches its own package and all that it imports, whichever functions it calls."""

import posixpath
import shlex
from typing import NamedTuple

from jev_server.model.checks import Run
from jev_server.model.paths import inside, is_absolute, relative, resolve
from jev_server.model.text import Pattern, word_set
from jev_server.record.reach.filters import selects
from jev_server.record.reach.graph import (
    LEFT_OUT,
    NOT_NEEDED,
    ONLY_COMPILED,
    UNKNOWN_REACH,
    Closure,
    Loads,
    Reach,
    answer,
)
from jev_server.record.reach.sources import Sources, asked_once, kept
from jev_server.record.reach.syntax import find, parse, text_of

MODULE = Pattern(r'(?m)^module\s+"?([^\s"]+)', 0)
LOCAL = Pattern(r"(?m)(?:=>|^use|^)[ \t]*(\.\.?(?:/\S*)?)[ \t]*$", 0)
TEST = Pattern(r"(?m)^func ((?:Test|Example|Fuzz|Benchmark)\w*)\(", 0)
OPT_IN = Pattern(r"(?m)^//go:build (integration|e2e|slow|acceptance|functional|manual)$", 0)
OUTSIDE = word_set(
    "os/exec plugin github.com/rogpeppe/go-internal/testscript github.com/testcontainers/testcontainers-go"
)


class Package(NamedTuple):
    code: list[str]
    tests: list[str]


@kept
def read_imports(head: str) -> tuple[str, ...]:
    last = head.rfind("\nimport") + 1
    head = head[: max(head.find("\n)", last) + 2, last + 2000)]  # Generated data may follow, by the megabyte.
    return tuple(text_of(node)[1:-1] for node in find("go", parse("go", head), "(import_spec path: (_) @path)"))


def reach(sources: Sources, run: Run, path: str) -> Reach:
    check, folder = run.check, posixpath.dirname(path)
    if not path.endswith(".go") or not (packages := sources.once(("go", run), lambda: _packages(sources, run))):
        return UNKNOWN_REACH
    if path.endswith("_test.go"):
        compiles = check.kind != "script" and check.runner != "go build" and folder in packages
        return answer(compiles and _is_built(sources, run, path), LEFT_OUT)
    if check.kind != "test":
        return answer(sources.once(("go built", run), lambda: _closure(sources, packages)).has(folder), NOT_NEEDED)
    if folder in packages and _tests(sources, run, folder):
        return Reach(True)
    tests = sources.once(("go tests", run), lambda: [each for one in packages for each in _tests(sources, run, one)])
    found = sources.once(("go tested", run), lambda: _closure(sources, tests)).has(folder) if tests else None
    if found is not False:
        return Reach(found)
    built = sources.once(("go built", run), lambda: _closure(sources, packages)).has(folder)
    return ONLY_COMPILED if built else NOT_NEEDED


def command(sources: Sources, path: str) -> tuple[str, str] | None:
    module, folder = sources.nearest(path, "go.mod"), posixpath.dirname(path)
    if not module:
        return None
    tested = folder if _package(sources, folder).tests else None
    for test in () if tested else (each for each in sources.walk(module, "go.mod") if each.endswith("_test.go")):
        if _closure(sources, [test]).has(folder):
            tested = posixpath.dirname(test)
            break
    tag = OPT_IN.search(sources.text(path)[:1000])
    place = tested and shlex.quote("." if tested == module else f"./{relative(tested, module)}")
    return (module, f"go test {f'-tags {tag[1]} ' if tag else ''}{place}") if place else None


def _packages(sources: Sources, run: Run) -> list[str]:
    """The folders that the run names. Empty if that is not known."""
    check = run.check
    targets = check.targets
    if check.runner == "go run":
        words = [word for word in run.command.partition(" run ")[2].split() if not word.startswith("-")]
        targets = tuple(resolve(check.cwd, word) for word in words[:1])
    folders: list[str] = []
    for target in targets or [check.cwd]:
        folder = target if is_absolute(target) else _folder(sources, target.removesuffix("/..."), check.cwd)
        folder = posixpath.dirname(folder) if folder and folder.endswith(".go") else folder
        if not folder or sources.kind(folder) != "folder":
            return []
        if check.shallow or check.kind == "script":
            folders.append(folder)
        else:
            border = None if sources.nearest(f"{folder}/.", "go.work") else "go.mod"
            folders += (posixpath.dirname(each) for each in sources.walk(folder, border) if each.endswith(".go"))
    return list(dict.fromkeys(folders))


def _package(sources: Sources, folder: str) -> Package:
    paths = sources.listing(folder, "*.go")
    return Package(*([each for each in paths if each.endswith("_test.go") == is_test] for is_test in (False, True)))


def _tests(sources: Sources, run: Run, folder: str) -> list[str]:
    """A package's test files share their helpers, so all of them count if any of its tests runs."""
    tests = _package(sources, folder).tests
    names = (found[1] for each in tests if _is_built(sources, run, each) for found in TEST.finditer(sources.text(each)))
    return tests if "-bench" in run.command or any(selects(run, name) is not False for name in names) else []


def _is_built(sources: Sources, run: Run, path: str) -> bool:
    tag = OPT_IN.search(sources.text(path)[:1000])
    return not tag or tag[1] in run.command


def _closure(sources: Sources, first: list[str]) -> Closure:
    """It holds packages, by their folders, and test files."""

    return Closure(first, lambda node: _loads(sources, node))


@asked_once
def _loads(sources: Sources, node: str) -> Loads:
    is_test = node.endswith("_test.go")
    folder = posixpath.dirname(node) if is_test else node
    paths = [node] if is_test else _package(sources, folder).code
    names = {name for each in paths for name in read_imports(sources.text(each).partition("\nfunc ")[0])}
    folders = sorted(filter(None, (_folder(sources, name, folder) for name in names)))
    helps_tests = is_test or "testing" in names or sources.is_test(f"{folder}/a.go")
    calls_out = is_test and any(sign in sources.text(node) for sign in ("localhost:", "127.0.0.1:"))
    return Loads([folder, *folders], opaque=(helps_tests and bool(names & OUTSIDE)) or calls_out)


def _folder(sources: Sources, name: str, start: str) -> str | None:
    module = sources.nearest(f"{start}/.", "go.mod")
    modules = sources.once(("modules", module), lambda: _modules(sources, module)) if module else {}
    own = max((each for each in modules if inside(name, each)), key=len, default=None)
    return resolve(modules[own], relative(name, own)) if own else None


def _modules(sources: Sources, module: str) -> dict[str, str]:
    """The folders of the modules that it may take from this machine, by name."""
    work = sources.nearest(f"{module}/.", "go.work")
    lists = [(module, "go.mod"), *([(work, "go.work")] if work else [])]
    local = (resolve(top, found[1]) for top, name in lists for found in LOCAL.finditer(sources.text(f"{top}/{name}")))
    return {found[1]: each for each in (module, *local) if (found := MODULE.search(sources.text(f"{each}/go.mod")))}
