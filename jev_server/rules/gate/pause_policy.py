"""A call does what the user wants to be asked about first.

"Ask me before you delete anything" forbids nothing, and an agent forgets it as easily. What a message asks for does not
answer the pause that the same message sets: "fix it, but ask before you change files" still asks.
"""

from collections.abc import Iterator

from jev_server.contract.constraints import breaches
from jev_server.model.secrets import clip
from jev_server.rules.gate.exceptions import approved, asked_for
from jev_server.rules.gate.scene import Concern, GateRule, Scene


def find(scene: Scene) -> Iterator[Concern]:
    for constraint in scene.session.constraints:
        for act in breaches(constraint, scene.command, scene.acts, scene.site) if constraint.pause else ():
            yield Concern(act, f', and the user said: "{clip(constraint.quote, 200)}"', source=constraint)


def asked_for_since(scene: Scene, concern: Concern) -> bool:
    """A later message than the one that set the pause asks for it."""
    latest = scene.session.request.texts[-1:]
    just_set = concern.source and any(concern.source.quote in text for text in latest)
    return not just_set and asked_for(scene, concern)


RULE = GateRule("pause-policy", find, (approved, asked_for_since), any_command=lambda site: site.session.constraints)
