"""Read-only views of the user's files and git."""
