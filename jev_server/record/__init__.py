"""What happened: calls, changes to files, and runs."""
