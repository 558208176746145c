"""Another hook has denied the call.

The gate only ever adds objections. It repeats the denial without judging the call, so that a host which takes the last
answer does not lose the first.
"""

from collections.abc import Iterator

from jev_server.programs.acts.act import Act
from jev_server.rules.gate.scene import Concern, GateRule, Scene


def find(scene: Scene) -> Iterator[Concern]:
    if scene.hook_denied:
        yield Concern(Act("run", ""), denies=True, reason="Another hook denied this call.")


RULE = GateRule("other-hook", find)
