"""Framing, bad input and the ends of a conversation, mostly against a real process."""

import json
import os
import signal
import sys

import pytest

from jev_server.cli.connection import SERVER
from jev_server.server.framing import MAX_FRAME_BYTES, MAX_HEADER_BYTES, BadFrame, Framer, frame
from tests.support.process import PATIENCE_S, Server, message

PARSE, REQUEST, METHOD, PARAMS, EARLY = -32700, -32600, -32601, -32602, -32002
GOOD = frame(b"{}")
STREAMS = {
    "two frames": (frame(b"[1]") + frame("é".encode()), [b"[1]", "é".encode()]),
    "an empty body": (frame(b""), [b""]),
    "other headers": (b"Content-Type: a\r\nContent-Length: 1\r\nX: y\r\n\r\n1", [b"1"]),
    "loose spelling": (b"\r\n content-length:1\n\n1\n", [b"1"]),
    "a header in a body": (frame(GOOD), [GOOD]),
    "no length": (b"Content-Type: a\r\n\r\n{}", [BadFrame]),
    "a negative length": (b"Content-Length: -1\r\n\r\n{}", [BadFrame]),
    "a vast length": (b"Content-Length: %d\r\n\r\n{}" % 10**30, [BadFrame]),
    "a short length": (b'Content-Length: 2\r\n\r\n{"id":1}', [b'{"', BadFrame]),
    "lines of JSON": (b'{"id":1}\n{"id":2}\n', [BadFrame]),
    "an endless header": (b"a" * MAX_HEADER_BYTES, [BadFrame]),
}


@pytest.mark.parametrize("name", STREAMS)
def test_the_framer_reads_the_same_at_every_split_and_finds_the_next_frame(name):
    data, expected = STREAMS[name]
    data += GOOD
    splits = [[data[:at], data[at:]] for at in range(len(data)) if at < 100 or at > len(data) - 100]
    for pieces in [*splits, [bytes([byte]) for byte in data]]:
        framer = Framer()
        found = [body if isinstance(body, bytes) else BadFrame for piece in pieces for body in framer.feed(piece)]
        assert found == [*expected, b"{}"], pieces


def event(method, **params):
    return message(id=1, method=method, params={"sessionId": "s", **params})


def tool(**members):
    return event("tool/preExecute", callId="c", tool=members)


# What is sent; then the one reply's id, its error code, and words of its message.
BAD = {
    "not JSON": (frame(b"{nope"), None, PARSE, "not JSON"),
    "not UTF-8": (frame(b'{"a":"\xff"}'), None, PARSE, "UTF-8"),
    "deep nesting": (frame(b"[" * 100_000), None, PARSE, "not JSON"),
    "a vast integer": (frame(b"1" * 5000), None, PARSE, "not JSON"),
    "NaN": (frame(b'{"id":NaN}'), None, PARSE, "NaN"),
    "an empty body": (frame(b""), None, PARSE, "not JSON"),
    "a batch": (frame(b"[{}]"), None, REQUEST, "batches"),
    "a scalar": (frame(b"1"), None, REQUEST, "one object"),
    "no jsonrpc": (frame(b'{"id":1,"method":"shutdown"}'), 1, REQUEST, "jsonrpc"),
    "an old jsonrpc": (message(id=1, method="shutdown", jsonrpc="1.0"), 1, REQUEST, "jsonrpc"),
    "a null id": (message(id=None, method="shutdown"), None, REQUEST, "id"),
    "a list as id": (message(id=[1], method="shutdown"), None, REQUEST, "id"),
    "a number as method": (message(id="a", method=1), "a", REQUEST, "method"),
    "a line of JSON": (b'{"jsonrpc":"2.0","id":1,"method":"shutdown"}\n', None, REQUEST, "newline-delimited"),
    "no length": (b"Content-Type: a\r\n\r\n{}", None, REQUEST, "Content-Length"),
    "a length of 1e8": (b"Content-Length: 100000000\r\n\r\n{}", None, REQUEST, "limit"),
    "a second initialize": (message(id=1, method="initialize", params={}), 1, REQUEST, "already"),
    "an unknown method": (message(id=1, method="no/such"), 1, METHOD, "no/such"),
    "the server's own method": (event("judge/assess"), 1, METHOD, "judge/assess"),
    "no params": (message(id=1, method="session/status"), 1, PARAMS, "sessionId is required"),
    "params as text": (message(id=1, method="session/status", params="s"), 1, PARAMS, "must be an object"),
    "a number as text": (event("session/status", sessionId=1), 1, PARAMS, "sessionId must be a string"),
    "an empty session": (event("session/status", sessionId=""), 1, PARAMS, "sessionId"),
    "text as a flag": (event("stop/reached", stopId="a", finalText="", userWaiting="no"), 1, PARAMS, "userWaiting"),
    "a flag as a number": (event("turn/started", cwd="/", prompt="", round=True), 1, PARAMS, "round must be"),
    "a relative cwd": (event("turn/started", cwd="here", prompt=""), 1, PARAMS, "cwd"),
    "an item's field": (event("todo/updated", items=[{"content": "a"}]), 1, PARAMS, "items[0].status is required"),
    "text as a list": (event("todo/updated", items="ab"), 1, PARAMS, "items must be an array"),
    "an unknown tool": (tool(kind=["shell"]), 1, PARAMS, "tool kind must be one of"),
    "a tool's field": (tool(kind="shell"), 1, PARAMS, "tool.command is required"),
    "a long command": (tool(kind="shell", command="a" * 1_000_001), 1, PARAMS, "tool.command is over the limit"),
}
ODD = {
    "jsonrpc in the params": tool(kind="other", name="a", input={"jsonrpc": "2.0", "id": 1, "method": "exit"}),
    "an extra member": message(id=1, method="session/status", params={"sessionId": "s"}, trace="a"),
    "an escaped surrogate": event("turn/amended", text="\ud800"),
    "a raw surrogate": frame(
        event("turn/amended", text="???").partition(b"\n\r\n")[2].replace(b"???", b"\xed\xa0\x80")
    ),
    "a path as the session": event("turn/started", sessionId="../\0\ud800", cwd="/\ud800", prompt="a"),
}
UNANSWERED = {
    "an unknown notification": message(method="no/such"),
    "a malformed notification": message(method="textDocument/didOpen", params={"textDocument": 1}),
    "a document that is not open": message(method="textDocument/didClose", params={"textDocument": {"uri": "a"}}),
    "a malformed cancellation": message(method="$/cancelRequest", params={"id": []}),
    "a result that nobody awaits": message(id=7, result=1),
    "an error that nobody awaits": message(id=7, error="no"),
    "an error without an id": message(id=None, error={"code": 1, "message": "no"}),
}


@pytest.fixture(scope="module")
def shared(tmp_path_factory):
    """One server takes all the bad input, which shows that it survives each."""
    folder = str(tmp_path_factory.mktemp("shared"))
    with Server(env=os.environ | dict.fromkeys(("HOME", "XDG_CONFIG_HOME", "JEV_STATE_DIR"), folder)) as server:
        server.call("initialize")
        server.call("turn/started", {"sessionId": "s", "cwd": "/shop", "prompt": "Hello.", "workspace": "events"})
        yield server


def replies_to(server, data, count):
    server.write(data)
    return [server.read() for _ in range(count)] + server.drain()


@pytest.mark.parametrize("name", BAD)
def test_bad_input_gets_one_error_that_names_the_fault(shared, name):
    data, request_id, code, words = BAD[name]
    [reply] = replies_to(shared, data, 1)
    assert (reply["id"], reply["error"]["code"]) == (request_id, code)
    assert words in reply["error"]["message"]


@pytest.mark.parametrize("name", ODD)
def test_odd_but_valid_input_gets_one_result(shared, name):
    [reply] = replies_to(shared, ODD[name], 1)
    assert "internal error" not in json.dumps(reply["result"])


@pytest.mark.parametrize("name", UNANSWERED)
def test_what_is_no_request_gets_no_reply(shared, name):
    assert replies_to(shared, UNANSWERED[name], 0) == []


def test_a_frame_at_the_limit_is_served_and_one_over_it_is_refused(shared):
    body = event("session/status").partition(b"\n\r\n")[2]
    [served] = replies_to(shared, frame(body.ljust(MAX_FRAME_BYTES)), 1)
    [refused] = replies_to(shared, frame(body.ljust(MAX_FRAME_BYTES + 1)), 1)
    assert served["result"]["sessionId"] == "s"
    assert refused["error"]["code"] == REQUEST


def test_a_host_need_not_read_standard_error(shared):
    noise = UNANSWERED["a malformed notification"] + UNANSWERED["a document that is not open"]
    assert replies_to(shared, noise * 300, 0) == []


def test_pipelined_events_take_effect_in_the_order_sent(shared, tmp_path):
    """In a live workspace some steps move to a thread, which later ones must not overtake."""
    session, asked = {"sessionId": "pipelined"}, []
    for number in range(20):
        shared.send("turn/started", session | {"cwd": str(tmp_path), "prompt": "Go."})
        shared.send("todo/updated", session | {"items": [{"content": f"Item {number}", "status": "pending"}]})
        asked.append(shared.send("session/status", session))
        shared.send("session/closed", session)
    replies = {reply["id"]: reply["result"] for reply in (shared.read() for _ in range(80))}
    assert [replies[each]["requirements"][0]["text"] for each in asked] == [f"Item {number}" for number in range(20)]


def test_the_lifecycle_holds_from_before_initialize_to_after_shutdown():
    conversation = [
        ("session/status", {"sessionId": "s"}, EARLY),
        ("shutdown", {}, EARLY),
        ("initialize", {"initializationOptions": {"policy": "lax"}}, PARAMS),
        ("initialize", {"capabilities": {"window": {"showMessage": 1}}, "workspaceFolders": 1}, PARAMS),
        ("initialize", {"rootUri": "no uri"}, None),
        ("session/status", {"sessionId": "s"}, None),
        ("shutdown", {}, None),
        ("session/status", {"sessionId": "s"}, REQUEST),
    ]
    with Server() as server:
        for method, params, code in conversation:
            number, reply = server.send(method, params), server.read()
            assert (reply["id"], reply.get("error", {}).get("code")) == (number, code), reply
        server.write(message(method="exit"))
        assert (server.read(), server.process.wait(PATIENCE_S), server.process.stderr.read()) == (None, 0, b"")


def test_a_file_as_input_is_answered_up_to_its_torn_end(tmp_path):
    start = event("turn/started", cwd=str(tmp_path), prompt="Go.")
    (tmp_path / "input").write_bytes(message(id=0, method="initialize", params={}) + start + start[:-5])
    with (tmp_path / "input").open("rb") as file, Server(stdin=file) as server:
        assert [(reply["id"], "result" in reply) for reply in iter(server.read, None)] == [(0, True), (1, True)]
        assert server.process.wait(PATIENCE_S) == 0


ENDINGS = {
    "end of input": (lambda server: server.process.stdin.close(), 0),
    "exit without shutdown": (lambda server: server.write(message(method="exit")), 1),
    "closed output": (lambda server: (server.process.stdout.close(), server.send("no/such")), 1),
    "interrupt": (lambda server: server.process.send_signal(signal.SIGINT), -signal.SIGINT),
}


@pytest.mark.parametrize("name", ENDINGS)
def test_the_server_ends_quietly(name):
    end, code = ENDINGS[name]
    with Server() as server:
        server.call("initialize")
        end(server)
        assert (server.process.wait(PATIENCE_S), server.process.stderr.read()) == (code, b"")


def test_serving_imports_nothing_heavy_before_it_is_needed(tmp_path):
    session, run = {"sessionId": "s"}, {"callId": "c", "tool": {"kind": "shell", "command": "pytest -q"}}
    with (
        (tmp_path / "imports").open("w") as imports,
        Server((sys.executable, "-X", "importtime", *SERVER[1:]), stderr=imports) as server,
    ):
        server.call("initialize")
        server.call("turn/started", session | {"cwd": "/shop", "prompt": "Run the tests.", "workspace": "events"})
        server.call("tool/preExecute", session | run)
        server.call("tool/postExecute", session | run | {"status": "ok", "output": "1 passed in 0.1s"})
        server.call("stop/reached", session | {"stopId": "1", "finalText": "The tests pass."})
    loaded = {line.rpartition("| ")[2].strip() for line in (tmp_path / "imports").read_text().splitlines()}
    assert "jev_server.supervisor" in loaded
    assert not loaded & {"httpx", "rich", "pygments"}


def reach_the_judge(server, name):
    session, todos = {"sessionId": name}, [{"content": each, "status": "completed"} for each in ("Read", "Explain")]
    server.call("turn/started", session | {"cwd": "/shop", "prompt": "Explain the cache.", "workspace": "events"})
    server.call("todo/updated", session | {"items": todos})
    number, question = server.send("stop/reached", session | {"stopId": "1", "finalText": "Done."}), server.read()
    assert question["method"] == "judge/assess"
    return number, question["id"]


def withdrawal(request_id):
    return {"jsonrpc": "2.0", "method": "$/cancelRequest", "params": {"id": request_id}}


def test_questions_to_the_client_end_cleanly_when_refused_or_cancelled():
    capabilities = {"window": {"showMessage": {}}}
    with Server() as server:
        options = {"judge": {"provider": "client"}}
        server.call("initialize", {"capabilities": capabilities, "initializationOptions": options})

        _, question = reach_the_judge(server, "refused")
        server.write(message(id=question, error={"code": 1, "message": "no model is loaded"}))
        offer = server.read()
        assert "the host refused: no model is loaded" in offer["params"]["message"]
        server.write(message(id=offer["id"], error=[]))
        assert "the host refused" in server.read()["result"]["notice"]

        stop, question = reach_the_judge(server, "offered")
        server.write(message(id=question, result=None))
        offer = server.read()
        server.write(message(**withdrawal(stop)))
        assert withdrawal(offer["id"]) in (server.read(), server.read())

        first, question = reach_the_judge(server, "queued")
        second = server.send("stop/reached", {"sessionId": "queued", "stopId": "2", "finalText": "Done."})
        assert server.drain() == []
        server.write(message(**withdrawal(second)))
        assert ((reply := server.read())["id"], reply["result"]["action"]) == (second, "allow")
        server.write(message(**withdrawal(first)))
        assert withdrawal(question) in (server.read(), server.read())


def test_a_question_that_is_not_answered_in_time_is_withdrawn():
    with Server() as server:
        server.call("initialize", {"initializationOptions": {"judge": {"provider": "client", "timeoutMs": 1}}})
        _, question = reach_the_judge(server, "late")
        assert server.read() == withdrawal(question)
        assert "in time" in server.read()["result"]["notice"]
        assert replies_to(server, message(id=question, result={"label": "omission", "reference": "overall"}), 0) == []
