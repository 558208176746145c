"""What the gate remembers between calls."""

from attrs import define


@define
class Consent:
    """What was let through, and what was refused."""
