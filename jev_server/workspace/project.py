"""Reads what a project says of itself: `jev.toml`, and its test command."""

import os
from pathlib import Path
from typing import Literal

from attrs import evolve, frozen

from jev_server.model.codec import InvalidInput
from jev_server.model.paths import inside
from jev_server.model.project import Project
from jev_server.model.secrets import clip
from jev_server.model.toml import MAX_BYTES, read_toml
from jev_server.workspace.ci import ci_checks
from jev_server.workspace.test_command import find_test_command

MOST_PROTECTED = 200


@frozen
class ProjectFile:
    """`jev.toml`. It can only tighten."""

    checks: tuple[str, ...] = ()
    protect: tuple[str, ...] = ()
    policy: Literal["balanced", "strict"] = "balanced"


def read_project(cwd: str, root: str) -> Project:
    folders = [Path(cwd), *(folder for folder in Path(cwd).parents if inside(folder.as_posix(), root))]
    command = find_test_command(folders[0]) or find_test_command(Path(root))
    project = Project(root, test_command=command, ci_checks=ci_checks(root))
    path = next((folder / "jev.toml" for folder in folders if os.path.isfile(folder / "jev.toml")), None)
    if not path:
        return project
    try:
        with path.open("rb") as file:
            own, problem = read_toml(file.read(MAX_BYTES + 1), ProjectFile, str(path))
    except (InvalidInput, OSError) as error:
        return evolve(project, problem=clip(str(error), 400))
    project = evolve(project, checks=own.checks, strict=own.policy == "strict", protected=own.protect[:MOST_PROTECTED])
    return evolve(project, problem=problem, folder=path.parent.as_posix())
