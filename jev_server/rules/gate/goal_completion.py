"""The agent marks a goal complete, and the record or the judge shows a gap.

A goal that is marked complete is not looked at again. Facts decide first: an open check, a weakened test, a
placeholder. Where they show no gap, the judge is asked whether the work meets the goal.
"""

from collections.abc import Iterator

from jev_server.programs.acts.act import Act
from jev_server.rules.gate.scene import Concern, GateRule, Scene


def find(scene: Scene) -> Iterator[Concern]:
    if scene.goal_gap:
        yield Concern(Act("run", ""), denies=True, reason=scene.goal_gap)


RULE = GateRule("goal-completion", find)
