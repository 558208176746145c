"""Processes are ended by a name that many programs share.

`pkill python` ends the agent's server, and with it the user's notebook, their editor's helpers and other agents. A
process id, a port or a pattern that names the program itself is free.
"""

from collections.abc import Iterator

from jev_server.model.commands import UNKNOWN
from jev_server.programs.acts.processes import broad_kill
from jev_server.rules.gate.exceptions import CONSENT
from jev_server.rules.gate.scene import Concern, GateRule, Scene

FED = ("kill", "stop-process")
"""They end the processes that another command picks."""
BY_NAME = ("pgrep", "pidof", "get-process")


def find(scene: Scene) -> Iterator[Concern]:
    command = scene.command
    acts = [act for act in scene.acts if act.kind == "kill"]
    is_fed = UNKNOWN in "".join(command.argv) or all(word.startswith("-") for word in command.argv[1:])
    if command.program in FED and is_fed:
        feeders = [part.command for part in scene.call if part.command.piped or part.command.redirected]
        choosers = [each for each in feeders if each.program in (*BY_NAME, "grep") and "-v" not in each.argv]
        listed = any(each.program in (*BY_NAME, "ps") for each in feeders)
        chosen = [broad_kill("kill", each) for each in choosers if listed]
        acts += chosen[0] if chosen and all(chosen) else []  # One narrow filter makes the whole choice narrow.
    return map(Concern, acts)


def in_a_container(scene: Scene, concern: Concern) -> bool:
    """It runs in a local container, where nothing else lives."""
    return scene.command.elsewhere and not scene.command.host


RULE = GateRule("broad-kill", find, (*CONSENT, in_a_container), acts=True, programs=FED)
