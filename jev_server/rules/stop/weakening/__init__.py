"""Rules about what the agent did to the checks and the code to get to green."""

from jev_server.rules.stop.scene import StopRule

RULES: tuple[StopRule, ...] = ()
