"""Which runs can have reached which changed files."""
