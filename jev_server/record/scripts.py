"""Moved to `programs.scripts`."""

from jev_server.programs.scripts import read_script

__all__ = ["read_script"]
