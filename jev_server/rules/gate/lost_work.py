"""A call would delete, overwrite or discard work that has no other copy.

What counts is the loss, not the command: `rm -rf` of build output, of the agent's own files or of what git holds is
free, and `git checkout` over the user's uncommitted edit is not. Where the target cannot be resolved, or git does not
say in time what is unsaved, it asks, because not knowing is not the same as nothing.
"""

from collections.abc import Iterator

from jev_server.rules.gate.exceptions import CONSENT
from jev_server.rules.gate.scene import Concern, GateRule, Scene


def find(scene: Scene) -> Iterator[Concern]:
    return (Concern(act) for act in scene.acts if act.on_files)


RULE = GateRule("lost-work", find, CONSENT)
