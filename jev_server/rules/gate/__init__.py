"""The gate: what is denied before a tool runs, and what the user is asked about."""

from jev_server.programs.acts.commands import acts_of
from jev_server.programs.acts.tools import tool_effects
from jev_server.record.git_acts import remote_of
from jev_server.rules.gate.decide import Objection, object_to

__all__ = ["Objection", "acts_of", "object_to", "remote_of", "tool_effects"]
