"""The gate: what is denied before a tool runs, and what the user is asked about. One file a rule."""

from jev_server.record.reading import moment_of
from jev_server.rules.gate.decide import NEVER_MUTED, RULES, Objection, object_to, trial_for, uphold
from jev_server.rules.gate.plain_checks import is_plain_check

__all__ = ["NEVER_MUTED", "RULES", "Objection", "is_plain_check", "moment_of", "object_to", "trial_for", "uphold"]
