"""Wiring a host to the supervisor, and taking the wiring out again."""
