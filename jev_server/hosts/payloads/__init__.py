"""What a hook's payload means, as wire events. `dialects` says which reader takes which of a host's events."""
