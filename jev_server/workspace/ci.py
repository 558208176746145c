"""The checks that a project's CI runs on a push or a pull request, from its GitHub Actions and GitLab files.

Only commands that the runner table knows are taken, as they would be typed at the project's root. Whatever depends on
a variable or a matrix is left out, and so is a file that cannot be read: CI itself will complain of that.
"""

import shlex
from collections.abc import Iterator
from functools import lru_cache
from pathlib import Path
from typing import Any

from jev_server.model.commands import UNKNOWN
from jev_server.model.paths import inside, relative, resolve
from jev_server.programs.runners import classify
from jev_server.shell.reader import read_line

MAX_FILES = 40
MAX_CHECKS = 20
MAX_BYTES = 200_000
MAX_OPENINGS = 5000
"""The fast YAML parser recurses in C, so a file that might nest deeper than this is not given to it."""
LONGEST_COMMAND = 160

# Actions that stand for a command.
ACTIONS = {
    "astral-sh/ruff-action": "ruff check",
    "chartboost/ruff-action": "ruff check",
    "golangci/golangci-lint-action": "golangci-lint run",
    "pre-commit/action": "pre-commit run --all-files",
    "psf/black": "black --check .",
}

Script = tuple[str, str]
"""The folder that it runs in, and its text."""


def ci_checks(root: str) -> tuple[str, ...]:
    files = [*sorted(Path(root, ".github/workflows").glob("*.y*ml"))[:MAX_FILES], Path(root, ".gitlab-ci.yml")]
    found: list[str] = []
    for file in files:
        try:
            if file.is_file() and (status := file.stat()).st_size <= MAX_BYTES:
                found += _checks_in(root, file, status.st_mtime_ns)
        except OSError:
            continue
    return tuple(dict.fromkeys(found))[:MAX_CHECKS]


@lru_cache(maxsize=512)
def _checks_in(root: str, file: Path, modified_ns: int) -> tuple[str, ...]:
    import yaml

    text = file.read_text("utf-8-sig", "replace")
    if sum(map(text.count, ("[", "{", "- ", "? "))) > MAX_OPENINGS:
        return ()
    try:
        document = _table(yaml.load(text, yaml.CBaseLoader if yaml.__with_libyaml__ else yaml.BaseLoader))
    except (yaml.YAMLError, RecursionError):
        return ()
    scripts = _gitlab_scripts(document) if file.name == ".gitlab-ci.yml" else _github_scripts(document)
    return tuple(line for folder, script in dict.fromkeys(scripts) for line in _check_lines(root, folder, script))


def _github_scripts(workflow: dict[str, Any]) -> Iterator[Script]:
    if not _runs_on_changes(workflow.get("on")):
        return
    for job in map(_table, _table(workflow.get("jobs")).values()):
        usual = _table(_table(job.get("defaults") or workflow.get("defaults")).get("run"))
        for step in map(_table, _list(job.get("steps"))):
            script = step.get("run") or ACTIONS.get(_text(step.get("uses")).partition("@")[0])
            if "true" not in (step.get("continue-on-error"), job.get("continue-on-error")):
                yield _text(step.get("working-directory") or usual.get("working-directory")), _text(script)


def _runs_on_changes(events: Any) -> bool:
    named = events if isinstance(events, dict) else dict.fromkeys(map(_text, _list(events)))
    push = _table(named.get("push"))
    only_tags = "tags" in push and "branches" not in push
    return "pull_request" in named or "merge_group" in named or ("push" in named and not only_tags)


def _gitlab_scripts(pipeline: dict[str, Any]) -> Iterator[Script]:
    for job in map(_table, pipeline.values()):
        if job.get("when") != "manual" and job.get("allow_failure") != "true":
            yield "", "\n".join(map(_text, _list(job.get("script"))))


def _check_lines(root: str, folder: str, script: str) -> Iterator[str]:
    if "$" in folder:
        return
    fixed = "\n".join(line for line in script.replace("\\\n", " ").split("\n") if "${{" not in line)
    for command in read_line(fixed, resolve(root, folder or "."), "/"):
        check = classify(command)
        unknown = any(UNKNOWN in word for word in (*command.argv, command.cwd)) or command.elsewhere
        if check and check.kind != "script" and inside(command.cwd, root) and not unknown:
            place = "" if command.cwd == root else f"cd {shlex.quote(relative(command.cwd, root))} && "
            if len(line := place + " ".join(command.text.split())) <= LONGEST_COMMAND:
                yield line


def _table(value: Any) -> dict[str, Any]:
    return value if isinstance(value, dict) else {}


def _list(value: Any) -> list[Any]:
    return value if isinstance(value, list) else [value]


def _text(value: Any) -> str:
    return value if isinstance(value, str) else ""
