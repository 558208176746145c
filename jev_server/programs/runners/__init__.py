"""What a command checks, and what its output says of the result."""

from jev_server.programs.runners.commands import classify
from jev_server.programs.runners.covering import covers
from jev_server.programs.runners.output import read_summary

__all__ = ["classify", "covers", "read_summary"]
