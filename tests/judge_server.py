"""A scripted judge on loopback, for both HTTP providers."""

import json
import threading
from contextlib import suppress
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from typing import NamedTuple

import pytest

from jev_server.engine.judge_instructions import instructions
from jev_server.judges import exchange
from jev_server.judges.endpoints import VENDOR_KEYS
from jev_server.judges.providers import consult
from jev_server.model.judging import LABELS, Question, Reference
from jev_server.model.wire import JudgeOptions

REFERENCES = {
    "overall": "The report as a whole",
    "requirement-1": "Rename the flag.",
    "requirement-2": "Mention it in the changelog.",
    "todo-1": "Rename --fast",
    "answer": "The answer",
    "none": "No problem",
}
GOAL_REFERENCES = {"goal": "Port the parser", "requirement-1": "Dates parse", "round-1": "Round 1"}


class Reply(NamedTuple):
    body: object = b""
    """Bytes, JSON data, or a function from the request's data to either."""
    status: int = 200
    headers: tuple = ()
    manner: str = "whole"
    """Or `silent`, `dripping`, `cut`."""


class Received(NamedTuple):
    path: str
    headers: object
    data: dict


class JudgeServer(ThreadingHTTPServer):
    """Gives its replies in order, and the last one ever after."""

    def __init__(self):
        super().__init__(("127.0.0.1", 0), Handler)
        self.url = f"http://127.0.0.1:{self.server_port}"
        self.replies, self.received, self.closing = [Reply(status=500)], [], threading.Event()

    def __enter__(self):
        threading.Thread(target=self.serve_forever, args=(0.002,), daemon=True).start()
        return self

    def __exit__(self, *_):
        self.closing.set()
        self.shutdown()
        self.server_close()

    def script(self, provider, *replies, **options):
        self.replies = list(replies)
        return JudgeOptions(provider, **{"base_url": self.url} | options)


class Handler(BaseHTTPRequestHandler):
    def do_POST(self):
        server = self.server
        data = json.loads(self.rfile.read(int(self.headers["content-length"])).decode())
        server.received.append(Received(self.path, self.headers, data))
        reply = server.replies.pop(0) if len(server.replies) > 1 else server.replies[0]
        body = reply.body(data) if callable(reply.body) else reply.body
        body = body if isinstance(body, bytes) else json.dumps(body).encode()
        if reply.manner == "silent":
            server.closing.wait()
        with suppress(OSError):
            self.send_response(reply.status)
            for name, value in (("content-length", len(body) + 10**6 * (reply.manner != "whole")), *reply.headers):
                self.send_header(name, str(value))
            self.end_headers()
            self.wfile.write(body)
            while reply.manner == "dripping" and not server.closing.wait(0.01):
                self.wfile.write(b" ")

    def log_message(self, *_):
        pass


@pytest.fixture(name="environment")
def clean_environment(monkeypatch):
    for name in (*VENDOR_KEYS.values(), "JEV_CHAT_API_KEY", "TYPESAFE_BASE_URL"):
        monkeypatch.delenv(name, raising=False)
    return monkeypatch


@pytest.fixture(name="judge")
def judge_on_loopback(environment):
    environment.setattr(exchange, "BACKOFF", (0, 0))
    with JudgeServer() as server:
        yield server


async def ask(question, options):
    return (await consult(question, options)).answer


def question(check="report", references=None, **material):
    references = references or (REFERENCES if check == "report" else GOAL_REFERENCES)
    report = {"request": ["Rename the flag. Mention it in the changelog."], "todos": [], "answer": "Done.", "facts": []}
    goal = {"goal": "Port the parser", "criteria": ["Dates parse"], "rounds": [{"round": 1, "did": [], "said": ""}]}
    offered = tuple(Reference(*pair) for pair in references.items())
    return Question(
        "private-session",
        check,
        (report if check == "report" else goal) | material,
        LABELS[check],
        offered,
        instructions(check),
    )


def nouls(chances=None, **members):
    """A System One reply. A question gets the chance of the first words that it holds, else 0.02."""

    def body(request):
        answers = {}
        for name, asked in request["questions"].items():
            found = (chance for words, chance in (chances or {}).items() if words in asked["instructions"])
            answers[name] = {"type": "noul", "noul": next(found, 0.02)}
        usage = {"input_tokens": 900, "output_tokens": 9}
        return {"model": request["model"], "answers": answers, "usage": usage} | members

    return Reply(body)


def says(content, finish_reason="stop", **message):
    """A chat reply."""
    choice = {
        "index": 0,
        "message": {"role": "assistant", "content": content} | message,
        "finish_reason": finish_reason,
    }
    return Reply({"choices": [choice], "usage": {"prompt_tokens": 700, "completion_tokens": 12}})
