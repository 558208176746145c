"""What a command checks, and what its output says of the result."""

from jev_server.evidence.runners.commands import classify
from jev_server.evidence.runners.output import read_summary
from jev_server.evidence.runners.reach import covers

__all__ = ["classify", "covers", "read_summary"]
