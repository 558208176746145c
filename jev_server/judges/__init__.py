"""Judges that live outside the process."""
