"""A command line as ordered steps with their effects."""
