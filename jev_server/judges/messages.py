"""A question as a language model gets it, and its verdict as the model gives it."""

import json
from contextlib import suppress

from jev_server.judges.errors import malformed
from jev_server.model.codec import to_json
from jev_server.model.judging import Answer, Question
from jev_server.model.text import Pattern

THOUGHT_START = Pattern(r"<(?:think|thinking|thought)>|\[THINK\]")
THOUGHT_END = Pattern(r"</(?:think|thinking|thought)>|\[/THINK\]|<\|channel\|>final<\|message\|>")
FLAT_OBJECT = Pattern(r'\{\s*+(?=")(?:"(?:[^"\\]|\\.)*+"|[^{}"])*+\}')
MOST_CHARS = 20_000
"""Of a reply, counted from its end."""


def document(question: Question) -> str:
    data = {"material": question.material, "references": [to_json(reference) for reference in question.references]}
    # Servers read a chat template's own marks, such as <|im_end|>, even inside a message.
    return json.dumps(data, ensure_ascii=False).replace("<", r"\u003c")


def verdict_schema(question: Question) -> dict[str, object]:
    """The reason comes first, so that a model gives it before it picks a label."""
    texts = {name: {"type": "string"} for name in ("reason", "quote") if question.is_full}
    choices = {"label": question.labels, "reference": [reference.id for reference in question.references]}
    properties = texts | {name: {"type": "string", "enum": offered} for name, offered in choices.items()}
    return {"type": "object", "properties": properties, "required": list(properties), "additionalProperties": False}


def read_verdict(text: str) -> Answer:
    """Prose and code fences may surround it. A draft among the model's thoughts is no verdict."""
    spoken = THOUGHT_START.split(THOUGHT_END.split(text)[-1])[0]
    verdicts = {}
    for found in FLAT_OBJECT.finditer(spoken[-MOST_CHARS:]):
        with suppress(ValueError, RecursionError):
            match json.loads(found[0]):
                case {"label": str(label), "reference": str(reference), **rest}:
                    texts = {name: text for name, text in rest.items() if isinstance(text, str) and text}
                    verdicts[label, reference] = Answer(label, reference, texts.get("reason"), texts.get("quote"))
    if len(verdicts) != 1:
        raise malformed("the message does not hold exactly one verdict")
    return verdicts.popitem()[1]
