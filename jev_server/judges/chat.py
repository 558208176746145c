"""The `chat` provider: any OpenAI-compatible chat completions endpoint."""

from collections.abc import Mapping
from typing import Any

from jev_server.judges.endpoints import locate
from jev_server.judges.errors import JudgeError, malformed
from jev_server.judges.exchange import Refused, connect
from jev_server.judges.messages import document, read_verdict, verdict_schema
from jev_server.judges.usage import Judgment, read_usage
from jev_server.model.judging import Question
from jev_server.model.text import Pattern
from jev_server.model.wire import JudgeOptions

TIMEOUT_MS = 45_000
"""Room for a thinking model."""
# Tokenizers cut at least here, so a text has no fewer tokens than these pieces.
PIECE = Pattern(r"[^\w\n]?[^\W\d]+|\d{1,3}|[^\w\s]+")
SMALLEST_WINDOW = 500


async def consult(question: Question, options: JudgeOptions, environment: Mapping[str, str]) -> Judgment:
    if not options.base_url:
        raise JudgeError("the chat provider needs judge.baseUrl")
    endpoint = locate(options.base_url, "JEV_CHAT_API_KEY", environment)
    path = (endpoint.base.path.rstrip("/") or "/v1").removesuffix("/chat/completions") + "/chat/completions"
    material = document(question)
    messages = [{"role": "system", "content": question.instructions}, {"role": "user", "content": material}]
    # No temperature and no token limit: reasoning models refuse the one, and spend the other on thinking.
    body = {"messages": messages} | ({"model": options.model} if options.model else {})
    form = {
        "type": "json_schema",
        "json_schema": {"name": "verdict", "strict": True, "schema": verdict_schema(question)},
    }
    async with connect(endpoint, options.timeout_ms or TIMEOUT_MS, environment) as exchange:
        try:
            reply = await exchange.post(path, body | {"response_format": form}, trying=True)
        except Refused:
            # Many servers have no structured output, and the prompt describes the form as well.
            reply = await exchange.post(path, body)
    usage = read_usage(reply, "prompt_tokens", "completion_tokens")
    if _was_cut(material, read := int(usage.input_tokens or 0), reply):
        raise JudgeError(f"the model read only {read} tokens of the material: widen its context or lower evidenceChars")
    return Judgment(read_verdict(_read_text(reply)), usage)


def _was_cut(material: str, read: int, reply: dict[str, Any]) -> bool:
    """Ollama cuts a prompt to its window and says nothing. The count then falls short, or is just the window's size."""
    if read < SMALLEST_WINDOW:
        return False  # No window is so small, so it is no true count.
    full = reply.get("system_fingerprint") == "fp_ollama" and any(size % 2048 == 0 for size in range(read, read + 3))
    return full or read < 0.9 * sum(1 for _ in PIECE.finditer(material))


def _read_text(reply: dict[str, Any]) -> str:
    """What the model said. Reasoning that comes in a field or part of its own is left there."""
    match reply.get("choices"):
        case [{"finish_reason": "length"}]:
            raise malformed("the model ran out of tokens")
        case [{"finish_reason": "content_filter"}]:
            raise malformed("the provider filtered it")
        case [{"message": {"refusal": str(refusal)}}] if refusal:
            raise malformed("the model refused")
        case [{"message": {"content": str(text)}}]:
            return text
        case [{"message": {"content": list(parts)}}]:
            return "".join(str(part.get("text")) for part in parts if type(part) is dict and part.get("type") == "text")
    raise malformed("it holds no message")
