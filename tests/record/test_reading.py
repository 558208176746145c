"""The one reading of a call. Commands are only ever text."""

import pytest

from jev_server.model.project import Project
from jev_server.model.session import Session
from jev_server.model.wire import OtherTool, ShellTool
from jev_server.model.world import World
from jev_server.record.reading import moment_of, read_call

SESSION = Session("s", cwd="/w", project=Project("/w"))


def read(tool):
    return read_call(ShellTool(tool) if isinstance(tool, str) else tool, SESSION, World())


def test_a_command_has_its_effects_its_acts_and_its_check():
    test, push = read("pytest > log && git push -f")
    assert (test.check.runner, [effect.path for effect in test.effects], test.kinds) == ("pytest", ["/w/log"], ())
    assert (push.check, push.effects, push.kinds) == (None, (), ("push", "force-push"))


def test_the_agents_own_script_is_looked_into_and_the_projects_is_not():
    assert read("printf 'git commit -m x\\ngit push\\n' > end.sh; sh end.sh")[-1].kinds == ("push", "commit")
    assert read("sh end.sh")[-1].kinds == ()


EFFECTS = {
    "inline code": ("python -c \"import shutil; shutil.copy('a.py', 'b.py')\"", [("edit", "/w/b.py")]),
    "a command by another name": (OtherTool("Watch", {"cmd": "rm a", "workdir": "src"}), [("delete", "/w/src/a")]),
    "a path and content": (OtherTool("mcp__x__set_body", {"filePath": "a", "body": ""}), [("edit", "/w/a")]),
    "a whole file": (OtherTool("mcp__x__write_file", {"path": "a", "content": "b"}), [("write", "/w/a")]),
    "a verb called a command": (OtherTool("editor", {"command": "str_replace", "path": "a"}), [("edit", "/w/a")]),
    "a move": (OtherTool("mcp__x__move_file", {"source": "a", "destination": "b"}), [("move", "/w/b")]),
    "a view": (OtherTool("editor", {"command": "view", "path": "a"}), []),
    "a path on a server": (OtherTool("mcp__x__update", {"url": "https://example.com", "path": "a"}), []),
}


@pytest.mark.parametrize(("tool", "expected"), EFFECTS.values(), ids=EFFECTS)
def test_a_tool_is_read_by_its_input(tool, expected):
    assert [(effect.kind, effect.path) for part in read(tool) for effect in part.effects] == expected


@pytest.mark.parametrize(
    ("line", "moment"),
    [
        ("git commit -m x", "commit"),
        ("git commit -m x && rtk git push", "push"),
        ("gh pr create --fill", "push"),
        ("gh pr edit 3", None),
        ("git push origin :old", None),
        ("echo git push", None),
    ],
)
def test_the_moments_at_which_checks_fall_due(line, moment):
    assert moment_of(read_call(ShellTool(line), SESSION, World())) == moment
