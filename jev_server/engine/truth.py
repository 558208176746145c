"""The acts that are kept on record."""

from jev_server.rules.stop.claims.act_not_done import ACTS

REPORTED_ACTS = frozenset(act for _, acts in ACTS.values() for act in acts)
