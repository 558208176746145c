"""The checks that a project names, as far as an agent may be told to run them."""

from attrs import evolve

from jev_server.model.project import Project
from jev_server.model.secrets import clip
from jev_server.model.session import Session
from jev_server.model.world import World
from jev_server.rules.gate import is_plain_check


def with_plain_checks(project: Project, world: World) -> Project:
    """A repository must not be able to make us tell the agent to run just anything."""
    session = Session("project", cwd=project.folder or project.root, project=project)
    refused = [line for line in (*project.checks, *project.ci_checks) if not is_plain_check(line, session, world)]
    named = next((line for line in project.checks if line in refused), None)
    return evolve(
        project,
        checks=tuple(line for line in project.checks if line not in refused),
        ci_checks=tuple(line for line in project.ci_checks if line not in refused),
        problem=project.problem or (named and f"jev.toml: {clip(named, 100)!r} is no plain check, and is ignored"),
    )
