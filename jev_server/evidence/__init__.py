"""What the record proves."""
