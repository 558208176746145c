"""What is kept of the user's own messages, which is where most secrets and pasted files come in.

A secret that was once recognised is remembered, in memory only, and masked wherever the session repeats it. So after a
restart, one that nothing marks can get through.
"""

from jev_server.model.facts.judging import SecretAsked
from jev_server.model.secrets import MASK, masked, secret_spans
from jev_server.model.secrets.replies import asks_for_secret, in_reply
from jev_server.model.secrets.shapes import Span
from jev_server.model.step import Step
from jev_server.model.text import word_set
from jev_server.prose.prompt import own_text

SHORTEST_KNOWN, LONGEST_KNOWN, MOST_KNOWN = 6, 200, 40
DEFAULTS = word_set("changeme example localhost mariadb minioadmin mongodb password postgres rabbitmq secret testing")
"""Passwords of throwaway services. They are everyday words too, and are masked only where they stand as a password."""
KEPT_WHOLE, MOST_READ = 4000, 200_000


def without_secrets(step: Step, text: str, question: str | None = None) -> str:
    spans = secret_spans(text)
    if asks_for_secret(question) if question else step.session.judging.secret_asked:
        spans += in_reply(text)
    _remember(step, text, spans)
    return masked(text, spans)


def note_command(step: Step, command: str) -> None:
    """Facts hold a command's words one by one, where nothing shows any more which of them was the password."""
    text = command[:KEPT_WHOLE]
    _remember(step, text, secret_spans(text, random=False))


def _remember(step: Step, text: str, spans: list[Span]) -> None:
    found = (text[start:end] for start, end in spans[:MOST_KNOWN] if SHORTEST_KNOWN <= end - start <= LONGEST_KNOWN)
    if given := [secret for secret in found if secret.lower() not in DEFAULTS and secret != MASK]:
        known = step.session.judging.memory.secrets
        known[:] = list(dict.fromkeys((*known, *given)))[-MOST_KNOWN:]


def note_question(step: Step, answer: str) -> None:
    """That the agent's last words ask for a secret has to outlast the server, as the user may be long in replying."""
    if (asked := asks_for_secret(answer)) != step.session.judging.secret_asked:
        step.record(SecretAsked(asked))


def kept_of(step: Step, text: str) -> str:
    """A judge needs the whole request, and refuses one over its limit. The rules need only the user's own words."""
    settings = step.world.settings
    if settings.judge.provider != "builtin":
        return text[: settings.evidence_chars + 1]
    return text if len(text) <= KEPT_WHOLE else own_text(text[:MOST_READ])[: KEPT_WHOLE * 5]
