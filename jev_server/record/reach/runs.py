"""Whether one run can have reached one file.

What the command and the paths show is asked first, since it holds without files to read. Then the run's language is
asked. Every step may say that it does not know, and only a sure no is ever held against the agent.
"""

import posixpath
from functools import cache, lru_cache
from importlib import import_module
from typing import Protocol, cast
from weakref import WeakKeyDictionary

from jev_server.model.checks import Check, Run
from jev_server.model.commands import UNKNOWN
from jev_server.model.paths import inside, is_absolute, resolve
from jev_server.model.secrets import clip
from jev_server.model.text import Pattern
from jev_server.model.world import Files
from jev_server.programs.runners.commands import CLIENTS
from jev_server.programs.runners.families import Family, family_of_check, family_of_file
from jev_server.record.evidence import Evidence
from jev_server.record.freshness import is_gone
from jev_server.record.reach.filters import selects
from jev_server.record.reach.graph import LEFT_OUT, UNKNOWN_REACH, Reach
from jev_server.record.reach.packages import expand, is_script_task
from jev_server.record.reach.programs import was_not_rebuilt
from jev_server.record.reach.sources import Sources, TooMuch
from jev_server.record.trees import tree_of

READERS: dict[Family | None, str] = {
    **{family: family for family in ("python", "javascript", "go", "rust", "jvm", "dotnet", "swift")},
    "c": "cmake",
}
MANIFESTS: dict[Family | None, str] = {
    "javascript": "package.json",
    "python": "pyproject.toml",
    "go": "go.mod",
    "rust": "Cargo.toml",
}
# Named so, a file holds tests that no other file loads.
TEST_FILE = Pattern(
    r"test_(?!util|helper|base|common|support)\w+\.py|.*_test\.(?:py|go)|.*\.(?:test|spec)\.[cm]?[jt]sx?"
)
TEST_FOLDER = Pattern(r"/test(?:s|ing)?/")
# Tools load these by name, and no import leads to them.
TOOL_SETTINGS = Pattern(
    r".*/(?:[^/]*\.config\.[^/]*|\.[^/]*|(?:setup|noxfile|conf|manage)\.py|Package\.swift|(?:migrations|__mocks__)/.*)"
)
END_TO_END = Pattern(r"e2e|end.to.end|integration|acceptance|smoke|system|playwright|cypress|selenium")
MIGRATES = Pattern(r"(?<!\S)(?:db[:_ ](?:migrate|seed|rollback|push)|migrate|makemigrations|alembic)(?![\w./-])")
DATABASE_CODE = Pattern(r"migrat|seed|schema|alembic|model|entit|database|/db\b")
FOR_BROWSERS = (".tsx", ".jsx", ".vue", ".svelte", ".astro")
OTHER_TREE = Reach(False, "ran in another work tree", slip=True)
OTHER_LANGUAGE = Reach(False, "runs code in another language")
ONLY_MIGRATES = Reach(False, "only migrates the database")
NOT_REBUILT = Reach(False, "ran a build that is older than the change", slip=True)

_sources: WeakKeyDictionary[Evidence, dict[str, Sources]] = WeakKeyDictionary()


class Reader(Protocol):
    """What each language's module offers."""

    def reach(self, sources: Sources, run: Run, path: str) -> Reach:
        """For a run in this language, and any file."""

    def command(self, sources: Sources, path: str) -> tuple[str, str] | None:
        """A folder, and the narrowest test command there that would reach the file."""


@cache
def reader_of(family: Family | None) -> Reader | None:
    return cast(Reader, import_module(f"{__package__}.{READERS[family]}")) if family in READERS else None


def sources_of(evidence: Evidence, files: Files | None, path: str) -> Sources | None:
    """One for each event and work tree, so that its questions share one budget."""
    root = tree_of(evidence.session, path) or evidence.session.root
    if not files:
        return None
    known = _sources.setdefault(evidence, {})
    return known.get(root) or known.setdefault(root, Sources(files, root, evidence.owed))


def reach_of(evidence: Evidence, files: Files | None, run: Run, path: str) -> Reach:
    if not evidence.same_tree(run, path):
        return OTHER_TREE
    session, state, sources = evidence.session, evidence.files.get(path), sources_of(evidence, files, path)
    if tree_of(session, run.check.cwd) not in (tree_of(session, path), None):
        return UNKNOWN_REACH  # It ran on a copy, or on several repositories.
    if UNKNOWN in path or not family_of_file(path) or (state and is_gone(state)) or run.via in ("ci", "hook", "tool"):
        return UNKNOWN_REACH
    if sources and _tests_a_twin(sources, run, path):
        return OTHER_TREE
    if TOOL_SETTINGS.fullmatch(path):
        return UNKNOWN_REACH
    if _only_migrates(evidence, run, path):
        return ONLY_MIGRATES
    try:
        if was_not_rebuilt(evidence, sources, run, path):
            return NOT_REBUILT
        inner = sources.once(("tasks", run), lambda: expand(sources, run)) if sources else [run]
        return _best(run, [(each.check, _of_one(evidence, sources, each, path)) for each in inner])
    except TooMuch:
        return UNKNOWN_REACH


def added_tests(evidence: Evidence, path: str) -> list[str]:
    return [name for note in evidence.notes.get(path, ()) for name in note.added_tests]


def _tests_a_twin(sources: Sources, run: Run, path: str) -> bool:
    """All the tests that it names lie in another checkout, whose own copy of the file lacks the change."""
    places = _places(run.check) if run.check.kind == "test" else []
    if not places or any(inside(each, sources.root) for each in places):
        return False
    other = sources.files.tree_at(places[0])
    if not other or inside(sources.root, other[0]) or not all(inside(each, other[0]) for each in places):
        return False
    twin = sources.files.read(other[0] + path.removeprefix(sources.root))
    return twin is not None and twin != sources.files.read(path)


def _only_migrates(evidence: Evidence, run: Run, path: str) -> bool:
    """Where no database code was changed, the command itself may be what is being tried."""
    if run.check.kind != "script" or "\n" in run.command or not MIGRATES.search(run.command):
        return False

    def is_database_code(path: str) -> bool:
        return bool(DATABASE_CODE.search(path[len(evidence.session.root) :]))

    return not is_database_code(path) and any(map(is_database_code, evidence.changed[:100]))


def _best(run: Run, parts: list[tuple[Check, Reach]]) -> Reach:
    """A task's linters and compilers do not make a file tested."""
    running = [found for check, found in parts if check.kind in ("test", "script")]
    if run.check.kind not in ("test", "script") or not running:
        running = [found for _, found in parts]
    if any(found.reached is not False for found in running):
        return Reach(any(found.reached for found in running) or None)
    built = any(
        found.compiled or (check.kind in ("build", "types") and found.reached is not False) for check, found in parts
    )
    return running[-1]._replace(compiled=built)


def _of_one(evidence: Evidence, sources: Sources | None, run: Run, path: str) -> Reach:
    check, family = run.check, family_of_check(run.check)
    if is_script_task(run) and family != "jvm":
        return UNKNOWN_REACH  # It may run anything.
    if _is_plainly_left_out(run, path):
        return LEFT_OUT
    if family and family != family_of_file(path):
        return _across_languages(sources, run, family, path)
    selection = _by_selection(evidence, sources, run, path) if check.kind == "test" and family else None
    if selection and selection.slip:
        return selection
    reader = reader_of(family or ("c" if check.runner == "cmake" else None)) if sources else None
    is_static = check.kind not in ("test", "script")
    if not sources or not reader or not sources.is_file(path) or (is_static and family == "python"):
        return selection or UNKNOWN_REACH
    # Another test may import it.
    found = reader.reach(sources, run, path)
    return found if found.reached or not selection else selection


def _is_plainly_left_out(run: Run, path: str) -> bool:
    """A linter was given other files, or the file holds tests and the run only used the product from outside."""
    check = run.check
    if check.kind == "lint" and (places := _places(check)) and not any(inside(path, each) for each in places):
        return True
    return bool(TEST_FILE.fullmatch(posixpath.basename(path))) and (run.via == "browser" or check.runner in CLIENTS)


@lru_cache(maxsize=256)
def _places(check: Check) -> list[str]:
    """The files and folders that it is limited to. Empty unless every target is plainly one."""
    places = [target.partition("::")[0] for target in check.targets]
    return places if all(is_absolute(each) and not set(each) & set(f"*?[{{{UNKNOWN}") for each in places) else []


def _by_selection(evidence: Evidence, sources: Sources | None, run: Run, path: str) -> Reach | None:
    """For a file of tests: the run was limited to other files, or to other tests than those that were added."""
    check, name = run.check, posixpath.basename(path)
    added = added_tests(evidence, path)
    # In Python a module of the product may have such a name too.
    if not TEST_FILE.fullmatch(name) or (name.endswith(".py") and not added and not TEST_FOLDER.search(path)):
        return None
    if not _is_among_targets(check, path) or any(resolve(check.cwd, each) == path for each in check.excludes):
        return LEFT_OUT
    text = sources.text(path) if sources and added else None
    added = [each for each in added if text is None or each in text]
    if added and all(selects(run, each, path, text) is False for each in added):
        return Reach(False, f"has a filter that leaves out {clip(added[0], 80)}", slip=True)
    return None


def _is_among_targets(check: Check, path: str) -> bool:
    """True also where it has none."""
    places = _places(check) or ([check.cwd] if check.shallow and not check.targets else [])
    if check.runner == "go test":
        folder = posixpath.dirname(path)
        named = (folder == at or at.endswith(".go") or (inside(folder, at) and not check.shallow) for at in places)
    else:
        # Wrappers may run it from another folder, and many runners match a target as part of a path.
        named = (posixpath.basename(at).lower() in path.lower() for at in places)
    return not places or any(named)


def _across_languages(sources: Sources | None, run: Run, family: Family, path: str) -> Reach:
    check, own = run.check, family_of_file(path)
    if own == "c" or (own == "rust" and _may_be_bound(sources, path)):
        return UNKNOWN_REACH  # Any language may call it.
    if check.kind in ("lint", "types") or (check.kind == "build" and family not in ("jvm", "dotnet", "c")):
        return OTHER_LANGUAGE
    if END_TO_END.search(f"{run.command} {posixpath.basename(check.cwd)}") or check.kind == "build":
        return UNKNOWN_REACH
    if family in ("python", "javascript") and sources and (reader := reader_of(family)):
        found = reader.reach(sources, run, path).reached
        if found is False or not (check.kind == "test" and path.endswith(FOR_BROWSERS)):
            return OTHER_LANGUAGE if found is False else UNKNOWN_REACH
    if check.kind != "test" or family in ("c", "ruby", "php"):
        return UNKNOWN_REACH
    # Tests in one language do start a script in another, but not a part of a web app or a project of its own.
    apart = sources and family not in ("python", "javascript") and _is_a_project_apart(sources, path)
    return OTHER_LANGUAGE if path.endswith(FOR_BROWSERS) or apart else UNKNOWN_REACH


def _is_a_project_apart(sources: Sources, path: str) -> bool:
    manifest = MANIFESTS.get(family_of_file(path))
    return bool(manifest and sources.nearest(path, manifest) not in (None, sources.root))


def _may_be_bound(sources: Sources | None, path: str) -> bool:
    if not sources:
        return True
    texts = "".join(sources.text(f"{folder}/Cargo.toml") for folder in sources.above(path))
    return any(sign in texts for sign in ("cdylib", "staticlib", "[workspace]", "pyo3", "napi", "wasm"))
