"""Reach in Python, by imports.

A module is looked for from every folder that might be on the path, so too much is found sooner than too little. An
import inside a function counts. It cannot see a framework that loads the project's modules by itself, unless that is
in `LOADERS`.
"""

import ast
import posixpath
import shlex
import sys
from collections.abc import Iterable, Iterator
from contextlib import suppress
from typing import NamedTuple

from jev_server.model.checks import Run
from jev_server.model.paths import inside, is_absolute, lineage, relative, resolve, stem
from jev_server.model.text import Pattern, word_set
from jev_server.programs.runners.managers import PYTHON_LOCKS
from jev_server.record.reach.filters import may_hold, name_filters
from jev_server.record.reach.graph import UNKNOWN_REACH, Closure, Loads, Reach, answer, likeliest_first
from jev_server.record.reach.sources import Sources, asked_once, kept

# Parsing only these statements is many times quicker than parsing the file.
STATEMENT = Pattern(r"(?:from +[\w.]+ +)?import\b(?: *\([^()]*\)|(?:\\\n|[^\n;#])+)", 0)
DOTTED = Pattern(r"""["']([a-z_]\w*(?:\.\w+)+)(?::\w+)?["']""")
COMPUTED = (
    "import_module(",
    "__import__(",
    "exec(",
    "spec_from_",
    "SourceFileLoader",
    "entry_points",
    "sys.executable",
)
LOADERS = word_set(
    "airflow alembic ansible celery django doctest frappe gunicorn homeassistant hydra imp odoo pkg_resources pkgutil "
    "pluggy runpy scrapy sphinx stevedore streamlit uvicorn ctypes cffi"
)
# A test or a script with one of these may run the project in another process.
OUTSIDE = word_set(
    "aiohttp docker grpc http httpx pexpect playwright plumbum pty requests selenium sh socket subprocess "
    "testcontainers urllib urllib3 websocket websockets"
)
STARTS = ("os.system", "os.popen", "os.exec", "create_subprocess", "pytester", "testdir", "script_runner", ".discover(")
MANIFESTS = ("pyproject.toml", "setup.py", "setup.cfg", "pytest.ini", "tox.ini")
# With one of these among its options or settings, pytest loads more than the tests that we find.
COLLECTS_MORE = Pattern(r"--doctest-|pytest11|python_files|DJANGO_SETTINGS|--pyargs|[\s\"']-p\b(?![\s\"',]*no:)")
OWN_PATH = Pattern(r"PYTHONPATH=(?!(?:\.|(?:\./)?src)\s)", 0)
TOX_COMMANDS = Pattern(r"(?m)^commands\w* *=.*(?:\n[ \t].*)*")
HOLDERS = word_set("apps libs packages plugins projects python services src")
TEST_NAME = Pattern(r"test.*\.py|.*_test\.py")


class Imports(NamedTuple):
    modules: tuple[str, ...]
    """As written, with `from a import b` as both `a` and `a.b`."""
    named: tuple[str, ...]
    """Dotted names in strings, as `mock.patch` and settings have."""
    computed: bool
    outside: bool


@kept
def read_imports(text: str) -> Imports:
    modules = tuple(dict.fromkeys(name for statement in _statements(text) for name in _modules(statement)))
    tops = {name.partition(".")[0] for name in modules}
    named = [found[1] for found in DOTTED.finditer(text)]
    if "pytest_plugins" in text:
        named += text.partition("pytest_plugins")[2][:500].replace("'", '"').split('"')[1::2]
    return Imports(
        modules,
        tuple(dict.fromkeys(named))[:50],
        computed=any(sign in text for sign in COMPUTED) or not tops.isdisjoint(LOADERS),
        outside=any(sign in text for sign in STARTS) or not tops.isdisjoint(OUTSIDE),
    )


def inline_loads(code: str) -> tuple[str, ...] | None:
    found = read_imports(code)
    return None if found.computed or found.outside or "sys.path" in code else found.modules


def reach(sources: Sources, run: Run, path: str) -> Reach:
    closure = sources.once(("python", run), lambda: _closure(sources, run))
    return answer(closure.has(path)) if closure else UNKNOWN_REACH


def command(sources: Sources, path: str) -> tuple[str, str] | None:
    project = sources.nearest(path, *MANIFESTS) or sources.root
    test = path if TEST_NAME.fullmatch(posixpath.basename(path)) else _test_of(sources, project, path)
    if not test:
        return None
    launcher = next((f"{words} " for lock, words in PYTHON_LOCKS.items() if sources.nearest(path, lock)), "")
    settings = "".join(sources.text(f"{project}/{name}") for name in MANIFESTS)
    plain = "unittest" in read_imports(sources.text(test)).modules and "pytest" not in settings + sources.text(test)
    runner = "python -m unittest" if plain else "pytest"
    if sources.is_file(f"{project}/manage.py") and "pytest" not in settings:
        return project, f"{launcher}python manage.py test"
    return project, f"{launcher}{runner} {shlex.quote(relative(test, project))}"


def _test_of(sources: Sources, project: str, path: str) -> str | None:
    tests = likeliest_first(_tests_under(sources, project), path)
    for test in tests[:40]:
        found = Closure([test], lambda each: _loads(sources, each, project, False)).has(path)
        if found or (found is None and stem(path) in stem(test)):
            return test
    return None


def _statements(text: str) -> Iterator[ast.stmt]:
    at = text.find("import")
    while at >= 0:
        start = max(text.rfind(mark, max(at - 200, 0), at) for mark in "\n;:") + 1
        found = STATEMENT.match(text[start : at + 5000].lstrip(" \t"))
        with suppress(SyntaxError, ValueError):  # Prose in a docstring.
            yield from ast.parse(found[0]).body if found else ()
        at = text.find("import", max(at + 6, start + (found.end() if found else 0)))


def _modules(statement: ast.stmt) -> list[str]:
    if isinstance(statement, ast.ImportFrom):
        base = "." * statement.level + (statement.module or "")
        return [base, *(f"{base}{'.' * bool(statement.module)}{each.name}" for each in statement.names)]
    return [each.name for each in statement.names] if isinstance(statement, ast.Import) else []


def _closure(sources: Sources, run: Run) -> Closure | None:
    check = run.check
    if OWN_PATH.search(run.command):
        return None
    if check.loads is not None:
        first = [path for name in check.loads for path in _find(sources, name, check.cwd, check.cwd)]
        if not first and " -m " in check.runner:
            return None
    elif check.first_target.endswith(".py") and check.runner in ("python", "py", "pypy"):
        first = [check.first_target] if sources.is_file(check.first_target) else []
    else:
        first = _tests(sources, run) if check.runner in ("pytest", "unittest") else []
    if not first and check.loads is None:
        return None
    scripts = set(first) if check.loads is None else set()
    return Closure(first, lambda each: _loads(sources, each, check.cwd, each in scripts))


def _tests(sources: Sources, run: Run) -> list[str]:
    """The test files that it runs, with their conftest files. Empty if that is not known."""
    check = run.check
    project = sources.nearest(f"{check.cwd}/.", *MANIFESTS)
    settings = "".join(sources.text(f"{project}/{name}") for name in MANIFESTS) if project else ""
    if COLLECTS_MORE.search(f"{TOX_COMMANDS.sub('', settings)} {run.command}"):
        return []
    tests: list[str] = []
    for target in check.targets or [check.cwd]:
        path = target.partition("::")[0]
        if not is_absolute(path):
            path = next(reversed(_find(sources, path, check.cwd, check.cwd)), "").removesuffix("/__init__.py")
        if not path or not (kind := sources.kind(path)):
            return []
        tests += [path] if kind == "file" else _tests_under(sources, path)
    ignored = [resolve(check.cwd, each) for each in check.excludes]
    names = name_filters(run)
    tests = [each for each in tests if not any(inside(each, folder) for folder in ignored)]
    tests = [each for each in tests if not names or may_hold(names, each + sources.text(each))]
    folders = dict.fromkeys(folder for each in tests for folder in sources.above(each))
    helpers = (f"{folder}/{name}" for folder in folders for name in ("conftest.py", "__init__.py"))
    return [*tests, *filter(sources.is_file, helpers)]


@asked_once
def _tests_under(sources: Sources, folder: str) -> list[str]:
    return [each for each in sources.walk(folder) if TEST_NAME.fullmatch(posixpath.basename(each))]


@asked_once
def _loads(sources: Sources, path: str, cwd: str, is_script: bool) -> Loads:
    text, folder = sources.text(path), posixpath.dirname(path)
    found = sources.once(("imports", path), lambda: read_imports(text))
    paths = {name: _find(sources, name, folder, cwd) for name in (*found.modules, *found.named)}
    strangers = {name.partition(".")[0] for name in found.modules if not paths[name]} - sys.stdlib_module_names
    return Loads(
        [each for files in paths.values() for each in files],
        # `from package import *` loads whatever its `__all__` lists.
        [
            posixpath.dirname(each)
            for name in paths
            if name.endswith("*")
            for each in paths[name][-1:]
            if "__init" in each
        ],
        found.computed
        or (found.outside and (is_script or sources.is_test(path)))
        or ("sys.path" in text and bool(strangers - {"pytest"})),
    )


@asked_once
def _find(sources: Sources, name: str, folder: str, cwd: str) -> list[str]:
    """The files that importing this name runs: each package's `__init__.py`, then the module."""
    parts = name.lstrip(".").split(".")
    if level := len(name) - len(name.lstrip(".")):
        base = resolve(folder, "../" * (level - 1))
        return [*filter(sources.is_file, [f"{base}/__init__.py"]), *_descend(sources, base, parts)]
    roots = [each for each in lineage(folder) if each == folder or inside(each, sources.root)]
    roots = [folder] if parts[0] in sys.stdlib_module_names else [*roots, cwd, *_roots(sources)]
    return [path for root in dict.fromkeys(roots) for path in _descend(sources, root, parts)]


def _descend(sources: Sources, folder: str, parts: Iterable[str]) -> Iterator[str]:
    for name in parts:
        names = sources.names(folder)
        folder = f"{folder}/{name}"
        if f"{folder}.py" in names:
            yield f"{folder}.py"
        if folder not in names:
            return
        yield from filter(sources.is_file, [f"{folder}/__init__.py"])


def _roots(sources: Sources) -> list[str]:
    """The folders that an install or a setting may have put on the path."""

    def find() -> list[str]:
        top = sources.listing(sources.root, "*/")
        inner = (each for folder in top if stem(folder) in HOLDERS for each in sources.listing(folder, "*/"))
        projects = [each for each in (*top, *inner) if any(sources.is_file(f"{each}/{name}") for name in MANIFESTS[:2])]
        changed = (each for path in sources.changed[:50] if path.endswith(".py") for each in sources.above(path))
        plain = [each for each in changed if not sources.is_file(f"{each}/__init__.py")]
        folders = (f"{each}{inner}" for each in (sources.root, *projects) for inner in ("", "/src", "/lib"))
        settings = "".join(sources.text(f"{sources.root}/{name}") for name in MANIFESTS)
        named = [each for each in top if stem(each) in settings and not sources.is_file(f"{each}/__init__.py")]
        return [*dict.fromkeys((*filter(sources.kind, folders), *plain, *named))]

    return sources.once("python roots", find)
