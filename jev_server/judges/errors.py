"""Kept apart from the providers, so that catching a failure imports no HTTP client."""

from jev_server.model.text import Pattern

BAD_KEY = Pattern(r"api[ _]key[ _](?:is )?(?:not valid|invalid|expired)|(?:invalid|incorrect)[ _](?:x-)?api[ _-]key")
NO_QUOTA = Pattern(
    r"insufficient[ _](?:quota|balance|credit|funds)|credit balance|exceeded your current quota|key limit exceeded"
    r"|(?:usage|spend(?:ing)?|weekly|session|hit your) limit|out of credits"
)


class JudgeError(Exception):
    """No verdict came. The message is shown to the user, and never holds a provider's text or a key."""


class TooSlow(JudgeError):
    """The deadline passed."""


def malformed(fault: str) -> JudgeError:
    return JudgeError(f"the reply is unusable: {fault}")


def too_slow(who: str, timeout_ms: int) -> TooSlow:
    return TooSlow(f"{who} gave no answer within {timeout_ms} ms (judge.timeoutMs)")
