"""The gate: what is denied before a tool runs, and what the user is asked about."""

from jev_server.supervision.gate.acts import acts_of
from jev_server.supervision.gate.decide import Objection, object_to
from jev_server.supervision.gate.history import remote_of
from jev_server.supervision.gate.tools import tool_effects

__all__ = ["Objection", "acts_of", "object_to", "remote_of", "tool_effects"]
