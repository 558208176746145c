"""What a command does that may need consent, as far as its own words show."""
