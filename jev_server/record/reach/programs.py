"""What a program that is no known check has to do with the project, and whether what it ran had been built."""

import posixpath
import sys

from jev_server.model.checks import Run
from jev_server.model.paths import inside, is_absolute, names_file, relative, stem
from jev_server.model.text import Pattern, word_set
from jev_server.programs.runners.commands import CLIENTS, INTERPRETERS, OWN_PROGRAMS
from jev_server.programs.runners.families import family_of_file
from jev_server.programs.runners.tasks import is_task
from jev_server.record.evidence import Evidence
from jev_server.record.freshness import differs_since
from jev_server.record.reach.sources import Sources, part

# These start the project, or work it as a user would.
DRIVERS = word_set(
    "alembic artisan celery django-admin electron expect fastapi flask godot gunicorn hypercorn jupyter manage.py "
    "next nodemon osascript rails screen streamlit swift tmux uvicorn vite vite-node "
    "wrangler xcrun xdotool"
)
DATABASES = word_set("duckdb mongosh mysql psql sqlite3")
SYSTEM = ("/usr/bin", "/bin", "/sbin", "/usr/sbin", "/opt/homebrew")
COMPILED = ("go", "rust", "jvm", "dotnet", "swift", "c")
BUILD_OUTPUT = Pattern(r"(?:^|/)(?:target/(?:debug|release)|\.?build|bin/(?:Debug|Release)|cmake-build-\w+)/[^.]*$")
# These build on their way, and are no runs.
BUILDS_UNSEEN = Pattern(r"\b(?:install|publish|pack|release|deploy|setup|bootstrap|rebuild)\b|--build\b")
HOST_SCRIPT = Pattern(r"(/.*/\.[\w-]+/(?:skills|plugins))/")
BUNDLED = Pattern(r"(?:^|/)(?:dist|build|out)/.*\.[cm]?js$")
LOADS_BUNDLE = Pattern(r"""(?:import|require|from)[ (]*\\?['"]\./(?:[\w.-]+/){0,5}(?:dist|build|out)[/'"\\]""")


def is_about_the_project(evidence: Evidence, sources: Sources | None, run: Run) -> bool:
    """False for a program of unknown purpose, such as `figlet hello`."""
    check = run.check
    program, _, module = check.runner.partition(" -m ")
    program = module.partition(".")[0] if module.partition(".")[0] in sys.stdlib_module_names else program
    if check.kind == "script" and _belongs_to_the_host(evidence, check.first_target):
        return False
    if check.kind != "script" or run.via != "shell" or is_task(check) or check.runner in OWN_PROGRAMS:
        return True
    if program.partition(" ")[0] in INTERPRETERS or program in CLIENTS or program in DRIVERS:
        return True
    if is_absolute(check.first_target) and not any(inside(check.first_target, each) for each in SYSTEM):
        return True
    changed = evidence.changed[:100]
    if program in DATABASES:
        return any(path.endswith(".sql") or "migrat" in path for path in changed)
    names = {stem(each).lower().replace("_", "-") for path in changed for each in path.split("/")[-6:]}
    if program.replace("_", "-") in names or any(names_file(run.command, path) for path in changed):
        return True
    return bool(sources and any(program in _own_programs(sources, path) for path in changed[:5]))


def _belongs_to_the_host(evidence: Evidence, script: str) -> bool:
    """A script of an installed skill or plugin knows nothing of this project, unless the agent is working on it."""
    found = HOST_SCRIPT.match(script)
    if not found or inside(script, evidence.session.root):
        return False
    return not any(inside(path, found[1]) for path in evidence.changed[:100])


def was_not_rebuilt(evidence: Evidence, sources: Sources | None, run: Run, path: str) -> bool:
    """It ran what a build had left, and nothing that could be a build ran between the change and it."""
    if not _runs_a_build(evidence, sources, run, path):
        return False
    session, state = evidence.session, evidence.files.get(path)
    if not state or session.unseen_work or any(call.running for call in session.open_calls.values()):
        return False
    if any(BUILDS_UNSEEN.search(call) for call in session.request.did):
        return False
    earlier = evidence.runs[: next((at for at, each in enumerate(evidence.runs) if each is run), 0)]
    return not any(
        each.check.kind != "lint"
        and not differs_since(state, each.started)
        and not _runs_a_build(evidence, sources, each, path)
        for each in earlier
    )


def _runs_a_build(evidence: Evidence, sources: Sources | None, run: Run, path: str) -> bool:
    check, family = run.check, family_of_file(path)
    program = check.first_target if is_absolute(check.first_target) else ""
    name = relative(program, evidence.session.root)
    if family == "javascript":
        loads_a_bundle = BUNDLED.search(name) or (not program and LOADS_BUNDLE.search(run.command))
        return path.endswith((".ts", ".tsx")) and check.runner == "node" and bool(loads_a_bundle)
    if family not in COMPILED:
        return False
    if check.prebuilt or not program or check.runner != posixpath.basename(program).lower():
        return check.prebuilt
    if not sources:
        return bool(BUILD_OUTPUT.search(name))
    is_there = inside(program, sources.root) and sources.is_file(program)
    return is_there and "\0" in (sources.files.read(program) or "\0")[:200]


def _own_programs(sources: Sources, path: str) -> set[str]:
    names: set[object] = set()
    for folder in sources.above(path):
        node, python, rust = (
            sources.table(f"{folder}/{name}") for name in ("package.json", "pyproject.toml", "Cargo.toml")
        )
        names.update(part(node, "bin"), part(python, "project", "scripts"), part(python, "tool", "poetry", "scripts"))
        programs = rust["bin"] if isinstance(rust.get("bin"), list) else []
        names.update(str(part(each).get("name")) for each in (node, part(rust, "package"), *programs))
        names.update(map(stem, sources.listing(f"{folder}/cmd")))
    return {str(name).rpartition("/")[2] for name in names}
