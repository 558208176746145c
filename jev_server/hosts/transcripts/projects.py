"""The name by which people know the project that a session worked in."""

import os
import posixpath
from functools import cache

from jev_server.model.paths import inside, resolve
from jev_server.model.secrets import clip
from jev_server.model.settings import Settings
from jev_server.model.text import Pattern
from jev_server.store.projects import project_of

# Where tools keep work trees, which are mostly gone by the time of an audit. The group is the project.
WORK_TREES = (
    Pattern(r".*/\.codex/worktrees/[^/]+/([^/]+)", 0),
    Pattern(r".*/(?:conductor/workspaces|\.cursor/worktrees|\.claude-worktrees)/([^/]+)/", 0),
    Pattern(r"(.+?)(?:/\.(?:claude/|gemini/)?worktrees|/\.conductor|[.-]worktrees)/", 0),
)


@cache
def project_folder(cwd: str) -> str:
    """For a work tree that is kept apart from its project, only the project's name."""
    cwd = resolve("/", cwd.replace("\0", ""))
    folder = project_of(cwd, Settings()) if os.path.isdir(cwd) else cwd
    return next((match[1] for pattern in WORK_TREES if (match := pattern.match(folder))), folder)


def project_name(cwd: str) -> str:
    """Two clones of a project have one name."""
    return clip(posixpath.basename(project_folder(cwd)), 60) or "no folder"


def is_project(wanted: str, cwd: str) -> bool:
    """`wanted` is a project's name in any case, or a folder."""
    if wanted not in (".", "..") and os.sep not in wanted and "/" not in wanted:
        return wanted.lower() == project_name(cwd).lower()
    folder = project_folder(os.path.abspath(wanted))
    return inside(project_folder(cwd), folder) or project_folder(cwd) == posixpath.basename(folder)
