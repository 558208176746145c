"""A command would wipe a home or root directory.

Nobody means this: it comes from an empty variable, a stray space or a quote that another shell reads differently.
A question would only invite a tired yes, so it is denied, and no consent or muting covers it.
"""

from collections.abc import Iterator

from jev_server.programs.acts.act import Act
from jev_server.record.losses import wipes
from jev_server.rules.gate.scene import Concern, GateRule, Scene


def find(scene: Scene) -> Iterator[Concern]:
    for effect in () if scene.command.elsewhere else scene.effects:
        if wipes(effect, scene.site.world.places.home):
            act = Act("destroy", scene.command.program, detail=f"wipe {scene.site.short(effect.path)}")
            yield Concern(act, ", a home or root directory.", denies=True)


RULE = GateRule("wipe", find, effects=("delete",))
