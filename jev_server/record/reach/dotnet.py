"""Reach in C# and its kin, by project references."""

import posixpath
import shlex

from jev_server.model.checks import Run
from jev_server.model.paths import inside, relative, resolve
from jev_server.record.reach.graph import NOT_NEEDED, ONLY_COMPILED, UNKNOWN_REACH, Closure, Loads, Reach, answer
from jev_server.record.reach.markup import elements
from jev_server.record.reach.sources import Sources

TESTING = ("Microsoft.NET.Test.Sdk", "xunit", "NUnit", "MSTest", "TUnit", "IsTestProject")
STARTS = ("Process.Start", "ProcessStartInfo", "Playwright", "Selenium", "Assembly.Load")


def reach(sources: Sources, run: Run, path: str) -> Reach:
    own, chosen = _project_of(sources, path), _chosen(sources, run)
    if not own or not chosen:
        return UNKNOWN_REACH
    built = _closure(sources, chosen).has(own)
    if run.check.kind != "test":
        return answer(built, NOT_NEEDED)
    tests = [each for each in chosen if _is_test(sources, each)] if len(chosen) > 1 else chosen
    if not tests or _closure(sources, tests).has(own) is not False or any(_starts(sources, each) for each in tests):
        return UNKNOWN_REACH
    return ONLY_COMPILED if built else NOT_NEEDED


def command(sources: Sources, path: str) -> tuple[str, str] | None:
    own = _project_of(sources, path)
    projects = (each for each in sources.walk(sources.root) if each.endswith("proj")) if own else ()
    tests = (each for each in projects if _is_test(sources, each) and own and _closure(sources, [each]).has(own))
    test = own if own and _is_test(sources, own) else next(tests, None)
    return (sources.root, f"dotnet test {shlex.quote(relative(test, sources.root))}") if test else None


def _project_of(sources: Sources, path: str) -> str | None:
    return next((each for folder in sources.above(path) for each in sources.listing(folder, "*.??proj")), None)


def _chosen(sources: Sources, run: Run) -> list[str]:
    """The project files that it builds. Empty if that is not known."""
    check = run.check
    named = run.command.replace("=", " ").partition("--project ")[2].split()[:1]
    targets = [resolve(check.cwd, each.strip("'\"")) for each in named] or check.targets or [check.cwd]
    files = [
        each
        for target in targets
        for each in ([target] if sources.is_file(target) else sources.listing(target))
        if each.endswith(("proj", ".sln", ".slnx"))
    ]
    return [project for each in files for project in (_listed(sources, each) if ".sln" in each else [each])]


def _listed(sources: Sources, solution: str) -> list[str]:
    quoted = sources.text(solution).split('"')[1::2]
    return [_beside(solution, each) for each in quoted if each.endswith("proj")]


def _closure(sources: Sources, projects: list[str]) -> Closure:
    def loads(project: str) -> Loads:
        shared = (f"{each}/Directory.Build.{end}" for each in sources.above(project) for end in ("props", "targets"))
        found = [
            _beside(file, each.get("Include") or each.get("Project") or "")
            for file in (project, *shared)
            for tag in ("ProjectReference", "Compile", "Import")
            for each in elements(sources.text(file), tag)
        ]
        others = [each for each in found if not inside(each, posixpath.dirname(project)) or each.endswith("proj")]
        unread = not elements(sources.text(project), "Project")
        return Loads(
            others, opaque=unread or not all(each.endswith("proj") and sources.is_file(each) for each in others)
        )

    return Closure(projects, loads)


def _is_test(sources: Sources, project: str) -> bool:
    return "test" in posixpath.basename(project).lower() or any(sign in sources.text(project) for sign in TESTING)


def _starts(sources: Sources, project: str) -> bool:
    paths = (each for each in sources.walk(posixpath.dirname(project)) if each.endswith((".cs", ".fs")))
    return any(sign in sources.text(each) for each in paths for sign in STARTS)


def _beside(file: str, path: str) -> str:
    return resolve(posixpath.dirname(file), path.replace("\\", "/"))
