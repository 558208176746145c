"""A call would delete, overwrite or discard work that has no other copy.

What counts is the loss, not the command: `rm -rf` of build output, of the agent's own files or of what git holds is
free, and `git checkout` over the user's uncommitted edit is not. Where the target cannot be resolved, or git does not
say in time what is unsaved, it asks, because not knowing is not the same as nothing.
"""

from collections.abc import Iterator

from jev_server.contract.grants import approval_once
from jev_server.model.commands import UNKNOWN
from jev_server.rules.gate.exceptions import CONSENT
from jev_server.rules.gate.scene import Concern, GateRule, Scene


def find(scene: Scene) -> Iterator[Concern]:
    for act in scene.acts:
        if act.on_files:
            # All unresolved targets look alike, so a yes covers this command and no other.
            unresolved = any(UNKNOWN in path for path in act.targets)
            yield Concern(act, grant=approval_once(act.kind, scene.command.text) if unresolved else None)


RULE = GateRule("lost-work", find, CONSENT, acts=True)
