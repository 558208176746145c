"""Agent hosts: hook dialects, transcripts and installation."""
