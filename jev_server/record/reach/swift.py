"""Reach in Swift, by package and by the modules that its files import. Xcode's projects are not read."""

from jev_server.model.checks import Run
from jev_server.model.paths import relative, resolve
from jev_server.model.text import Pattern
from jev_server.record.reach.graph import (
    NOT_NEEDED,
    ONLY_COMPILED,
    UNKNOWN_REACH,
    Closure,
    Loads,
    Reach,
    answer,
    depends,
)
from jev_server.record.reach.sources import Sources

LOCAL_PACKAGE = Pattern(r'\.package\([^)]*?path: *"([^"]+)"', 0)
IMPORT = Pattern(r"(?m)^[ \t]*(?:@\w+(?:\(\w+\))? +|\w+ +)*?import +(?:(?:class|struct|enum|func) +)?(\w+)", 0)
OWN_PLACE = Pattern(r"(?:arget|plugin|macro)\((?:(?!arget\()[\s\S]){0,600}?\bpath:|\.macro\(|\.plugin\(", 0)


def reach(sources: Sources, run: Run, path: str) -> Reach:
    own, here = (sources.nearest(each, "Package.swift") for each in (path, f"{run.check.cwd}/."))
    if not own or not here or not run.check.runner.startswith("swift "):
        return UNKNOWN_REACH
    if not depends([here], lambda each: _needs(sources, each), own):
        return NOT_NEEDED
    if run.check.kind != "test" or own != here:
        return UNKNOWN_REACH
    return answer(_is_tested(sources, own, path), ONLY_COMPILED)


def command(sources: Sources, path: str) -> tuple[str, str] | None:
    own = sources.nearest(path, "Package.swift")
    tested = own and sources.kind(f"{own}/Tests") and _is_tested(sources, own, path) is not False
    return (own, "swift test") if own and tested else None


def _needs(sources: Sources, package: str) -> list[str]:
    return [resolve(package, found[1]) for found in LOCAL_PACKAGE.finditer(sources.text(f"{package}/Package.swift"))]


def _is_tested(sources: Sources, package: str, path: str) -> bool | None:
    """Only for a package in the usual layout, where a module is a folder of `Sources`."""
    parts = relative(path, package).split("/")
    if parts[0] != "Sources" or len(parts) < 3 or OWN_PLACE.search(sources.text(f"{package}/Package.swift")):
        return None

    def loads(folder: str) -> Loads:
        texts = [sources.text(each) for each in sources.walk(folder) if each.endswith(".swift")]
        modules = {f"{package}/Sources/{found[1]}" for text in texts for found in IMPORT.finditer(text)}
        starts = folder.endswith("/Tests") and any("Process(" in text for text in texts)
        return Loads(sorted(filter(sources.kind, modules)), opaque=starts)

    module = parts[1].replace("-", "_")
    return Closure([f"{package}/Tests"], loads).has(f"{package}/Sources/{module}") if module == parts[1] else None
