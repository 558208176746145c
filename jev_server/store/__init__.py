"""What is kept on disk: journals, snapshots and the user's settings."""
