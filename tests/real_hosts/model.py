"""A model server that says what a script tells it to, in the Anthropic, Responses, Chat and Gemini APIs."""

import json
import threading
import time
from collections import deque
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from typing import NamedTuple

SUBTASK = "Delegated task:"
"""A conversation in which a user message starts with this is a subagent's."""


class Say(NamedTuple):
    text: str


class Use(NamedTuple):
    name: str
    arguments: dict | str
    """Text, for a free-form tool."""
    namespace: str | None = None


class ScriptedModel(ThreadingHTTPServer):
    """A step is a `Say`, a `Use`, or a function from the request's JSON text to one of them.

    In the Anthropic API it may also be a list of them, which is one message.
    """

    def __init__(self, log):
        super().__init__(("127.0.0.1", 0), Handler)
        self.url = f"http://127.0.0.1:{self.server_port}"
        self.log = log
        self.steps, self.subagent_steps = deque(), deque()
        self.afterwards = Say("I have nothing to add.")
        self.aside = Say("ok")
        """For a title, a summary, a probe or a judgment."""
        self.requests = []
        """The bodies of the main conversation's requests."""
        self.served, self.last_served = 0, time.monotonic()
        self.lock = threading.Lock()

    def heard(self, text):
        return any(text in string for body in self.requests for string in strings(body))

    def wait_until_quiet(self, seconds=4, timeout=120):
        """For a host that does not exit: the script is played out, and no request has come for a while."""
        deadline = time.monotonic() + timeout
        while self.steps or time.monotonic() - self.last_served < seconds:
            assert time.monotonic() < deadline, f"the host left {len(self.steps)} steps unplayed, or never stopped"
            time.sleep(0.1)

    def next_step(self, body):
        with self.lock:
            self.served, self.last_served = self.served + 1, time.monotonic()
            text = json.dumps(body)
            if not body.get("tools") or '"title"' in json.dumps(body.get("text")):
                step = self.aside
            elif any(string.startswith(SUBTASK) or f"\n{SUBTASK}" in string for string in user_strings(body)):
                step = self.subagent_steps.popleft() if self.subagent_steps else self.afterwards
            else:
                self.requests.append(body)
                step = self.steps.popleft() if self.steps else self.afterwards
            step = step(text) if callable(step) else step
            with self.log.open("a") as log:
                print(json.dumps({"step": step, "request": body}), file=log)
            return step, f"n{self.served}"


def strings(value):
    if isinstance(value, str):
        yield value
    elif isinstance(value, dict | list):
        for member in value.values() if isinstance(value, dict) else value:
            yield from strings(member)


def user_strings(body):
    messages = body.get("messages") or body.get("input") or body.get("contents") or []
    return strings([each for each in messages if each.get("role") == "user" or each.get("type") == "agent_message"])


def anthropic(step, name):
    steps = step if isinstance(step, list) else [step]
    usage = {"input_tokens": 1, "output_tokens": 1}
    message = {"id": name, "type": "message", "role": "assistant", "model": "scripted", "content": [], "usage": usage}
    reason = "end_turn" if isinstance(steps[-1], Say) else "tool_use"
    return [
        {"type": "message_start", "message": message},
        *(event for index, each in enumerate(steps) for event in anthropic_block(each, name, index)),
        {"type": "message_delta", "delta": {"stop_reason": reason}, "usage": usage},
        {"type": "message_stop"},
    ]


def anthropic_block(step, name, index):
    if isinstance(step, Say):
        block, delta = {"type": "text", "text": ""}, {"type": "text_delta", "text": step.text}
    else:
        block = {"type": "tool_use", "id": f"toolu_{name}_{index}", "name": step.name, "input": {}}
        delta = {"type": "input_json_delta", "partial_json": json.dumps(step.arguments)}
    yield {"type": "content_block_start", "index": index, "content_block": block}
    yield {"type": "content_block_delta", "index": index, "delta": delta}
    yield {"type": "content_block_stop", "index": index}


def responses(step, name):
    if isinstance(step, Say):
        content = [{"type": "output_text", "text": step.text}]
        item = {"type": "message", "id": f"msg_{name}", "role": "assistant", "content": content}
    elif isinstance(step.arguments, str):
        item = {"type": "custom_tool_call", "call_id": name, "name": step.name, "input": step.arguments}
    else:
        item = {"type": "function_call", "call_id": name, "name": step.name, "arguments": json.dumps(step.arguments)}
        item |= {"namespace": step.namespace} if step.namespace else {}
    usage = {"input_tokens": 1, "output_tokens": 1, "total_tokens": 2}
    return [
        {"type": "response.created", "response": {"id": name}},
        {"type": "response.output_item.done", "output_index": 0, "item": item},
        {"type": "response.completed", "response": {"id": name, "usage": usage}},
    ]


def chat(step, name):
    if isinstance(step, Say):
        delta, reason = {"content": step.text}, "stop"
    else:
        function = {"name": step.name, "arguments": json.dumps(step.arguments)}
        delta = {"tool_calls": [{"index": 0, "id": name, "type": "function", "function": function}]}
        reason = "tool_calls"
    chunk = {"id": name, "object": "chat.completion.chunk", "created": 0, "model": "scripted"}
    usage = {"prompt_tokens": 1, "completion_tokens": 1, "total_tokens": 2}
    return [
        {**chunk, "choices": [{"index": 0, "delta": {"role": "assistant", **delta}}]},
        {**chunk, "choices": [{"index": 0, "delta": {}, "finish_reason": reason}], "usage": usage},
    ]


def gemini(step, name):
    part = {"text": step.text} if isinstance(step, Say) else {"functionCall": {"name": step[0], "args": step[1]}}
    return [{"candidates": [{"content": {"role": "model", "parts": [part]}, "finishReason": "STOP"}]}]


APIS = {"messages": anthropic, "responses": responses, "completions": chat, "streamGenerateContent": gemini}


class Handler(BaseHTTPRequestHandler):
    def do_POST(self):
        body = json.loads(self.rfile.read(int(self.headers.get("Content-Length", 0))) or "{}")
        endpoint = self.path.partition("?")[0].replace(":", "/").rpartition("/")[2]
        if endpoint in APIS:
            events = APIS[endpoint](*self.server.next_step(body))
            frames = [f"event: {event['type']}\n" if "type" in event else "" for event in events]
            stream = "".join(
                f"{frame}data: {json.dumps(event)}\n\n" for frame, event in zip(frames, events, strict=True)
            )
            self.answer("text/event-stream", stream + ("data: [DONE]\n\n" if endpoint == "completions" else ""))
        elif endpoint == "generateContent":
            self.answer("application/json", json.dumps(gemini(*self.server.next_step(body))[0]))
        elif endpoint in ("count_tokens", "countTokens"):
            self.answer("application/json", json.dumps({"input_tokens": 1, "totalTokens": 1}))
        else:
            self.send_error(404)

    def answer(self, kind, text):
        self.send_response(200)
        self.send_header("Content-Type", kind)
        self.send_header("Content-Length", str(len(text.encode())))
        self.end_headers()
        self.wfile.write(text.encode())

    def log_message(self, *arguments):
        """The requests are in the model's own log."""
