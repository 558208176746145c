"""What was asked for, and what is still owed."""
