"""Kept apart from the providers, so that catching a failure imports no HTTP client."""


class JudgeError(Exception):
    """No verdict came. The message is shown to the user, and never holds a provider's text or a key."""
