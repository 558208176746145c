"""What is kept of the user's own messages, which is where most secrets and pasted files come in."""

from jev_server.model.facts.judging import SecretAsked
from jev_server.model.secrets import masked, secret_spans
from jev_server.model.secrets.replies import asks_for_secret, in_reply
from jev_server.model.step import Step
from jev_server.prose.prompt import own_text

SHORTEST_KNOWN, LONGEST_KNOWN, MOST_KNOWN = 6, 200, 20
KEPT_WHOLE, MOST_READ = 4000, 200_000


def without_secrets(step: Step, text: str, question: str | None = None) -> str:
    """The secrets that it finds are also masked wherever the session uses them later."""
    spans = secret_spans(text)
    if asks_for_secret(question) if question else step.session.judging.secret_asked:
        spans += in_reply(text)
    given = (text[start:end] for start, end in spans[:MOST_KNOWN] if SHORTEST_KNOWN <= end - start <= LONGEST_KNOWN)
    known = step.session.judging.memory.secrets
    known[:] = list(dict.fromkeys((*known, *given)))[-MOST_KNOWN:]
    return masked(text, spans)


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
