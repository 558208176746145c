"""Reach in C and C++ under CMake. Its lists are programs, so only a file that none names is surely left out."""

import posixpath
import re
import shlex

from jev_server.model.checks import Run
from jev_server.model.paths import relative, stem
from jev_server.model.text import Pattern
from jev_server.record.reach.graph import UNKNOWN_REACH, Reach
from jev_server.record.reach.sources import Sources

NOT_LISTED = Reach(False, "does not build it, since no CMakeLists.txt names it", slip=True)
# It gathers files by a pattern, or puts their names together.
GATHERS = Pattern(r"\bglob(?:_recurse)?\b[^)]*\*(?:\.c\w*|\.\*)?[\s\")]|aux_source_directory|(?:\w\$\{\w+\}|\}\w+)\.c")


def reach(sources: Sources, run: Run, path: str) -> Reach:
    top = _top(sources, path)
    if not top or run.check.runner not in ("ctest", "cmake") or not path.endswith((".c", ".cc", ".cpp", ".cxx")):
        return UNKNOWN_REACH
    name = stem(path).lower()
    nearest_first = [f"{folder}/CMakeLists.txt" for folder in sources.above(path)]
    if any(_may_name(sources.text(each).lower(), name) for each in nearest_first):
        return UNKNOWN_REACH
    lists = (each for each in sources.walk(top) if each.endswith(("CMakeLists.txt", ".cmake", ".inc", ".am")))
    if any(_may_name(sources.text(each).lower(), name) for each in lists if "/CMakeFiles/" not in each):
        return UNKNOWN_REACH
    code = (each for each in sources.walk(top) if each.endswith((".c", ".cc", ".cpp", ".h", ".hpp")) and each != path)
    return UNKNOWN_REACH if any(f'{posixpath.basename(path)}"' in sources.text(each) for each in code) else NOT_LISTED


def command(sources: Sources, path: str) -> tuple[str, str] | None:
    top = _top(sources, path)
    built = [posixpath.dirname(each) for each in sources.listing(top, "*/CTestTestfile.cmake")] if top else []
    if not top or not built:
        return None
    folder = shlex.quote(relative(built[0], top))
    return top, f"cmake --build {folder} && ctest --test-dir {folder}"


def _top(sources: Sources, path: str) -> str | None:
    return next((each for each in reversed(sources.above(path)) if sources.is_file(f"{each}/CMakeLists.txt")), None)


def _may_name(text: str, name: str) -> bool:
    return bool(re.search(rf"(?<![\w-]){re.escape(name)}\b", text) or GATHERS.search(text))
