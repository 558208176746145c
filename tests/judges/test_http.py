"""What both HTTP providers share: statuses, retries, the deadline, addresses and keys."""

import asyncio
import gzip
import socket
import time
from email.utils import formatdate

import httpx
import pytest

from jev_server.judges import exchange
from jev_server.judges.endpoints import locate
from jev_server.judges.errors import JudgeError
from jev_server.judges.providers import consult
from jev_server.judges.proxies import proxy_for
from jev_server.model.judging import Answer
from jev_server.model.wire import JudgeOptions
from tests.judge_server import JudgeServer, Reply, ask, clean_environment, judge_on_loopback, nouls, question, says  # noqa: F401

GOOD = {"jev": nouls(), "chat": says('{"label": "complete", "reference": "none"}')}
COMPLETE = Answer("complete", "none")
ECHO = "words from the provider"
both = pytest.mark.parametrize("provider", GOOD)

# Status, body, what the user is told, attempts.
STATUSES = [
    (400, {"detail": {"error_type": "max_tokens_exceeded"}}, "lower evidenceChars", 1),
    (400, {"error": {"code": "context_length_exceeded", "message": ECHO}}, "lower evidenceChars", 1),
    (400, {"detail": {"error_type": "api_usage_error", "message": ECHO}}, "check judge.model", 1),
    (400, {"detail": ECHO}, "refused the request", 1),
    (401, {"detail": {"error_type": "authentication_error", "message": ECHO}}, "check TYPESAFE_API_KEY", 1),
    (402, {"error": {"message": ECHO, "code": 402}}, "credit", 1),
    (403, {"detail": {"error_type": "authentication_error", "message": ECHO}}, "check TYPESAFE_API_KEY", 1),
    (403, f"\n<!DOCTYPE html>{ECHO}".encode(), "firewall", 1),
    (404, {"error": ECHO}, "judge.baseUrl", 1),
    (408, b"", "timed out", 3),
    (413, b"", "lower evidenceChars", 1),
    (415, {"detail": ECHO}, "refused the request", 1),
    (422, {"detail": [{"loc": ["body"], "msg": ECHO, "type": "missing", "input": ECHO}]}, "refused the request", 1),
    (429, {"message": ECHO}, "rate", 3),
    (500, b"\xff", "failed", 3),
    (501, {"error": ECHO}, "does not offer this API", 1),
    (502, b"<html>", "failed", 3),
    (503, b"", "busy", 3),
    (529, b"", "overloaded", 3),
]


@pytest.mark.parametrize(("status", "body", "told", "attempts"), STATUSES)
async def test_a_status_is_explained_in_our_own_words(judge, environment, status, body, told, attempts):
    environment.setenv("TYPESAFE_API_KEY", "dummy-key")
    with pytest.raises(JudgeError, match=f"HTTP {status}.*{told}") as failure:
        await ask(question(), judge.script("jev", Reply(body, status)))
    assert len(judge.received) == attempts
    assert ECHO not in str(failure.value) and "dummy-key" not in str(failure.value)


@both
@pytest.mark.parametrize(
    "body",
    [b"", b"junk", b"[]", b"null", b"{}", b"\xff\xfe{", b'{"a":', b"[" * 100_000, gzip.compress(b"{}", mtime=0)],
    ids=lambda body: repr(body[:6]),
)
async def test_a_malformed_body_is_no_verdict_and_is_not_asked_for_again(judge, provider, body):
    with pytest.raises(JudgeError, match="unusable"):
        await ask(question(), judge.script(provider, Reply(body)))
    assert len(judge.received) == 1


async def test_an_endless_reply_is_dropped_at_the_cap(judge):
    with pytest.raises(JudgeError, match="too large"):
        await ask(question(), judge.script("jev", Reply(b" " * exchange.REPLY_BYTES, manner="dripping")))


@both
async def test_passing_trouble_is_retried(judge, provider):
    options = judge.script(provider, Reply(b"{", manner="cut"), Reply(status=529), GOOD[provider])
    assert await ask(question(), options) == COMPLETE
    assert judge.received[0].data == judge.received[2].data


async def test_the_servers_wait_replaces_the_backoff(judge, environment):
    environment.setattr(exchange, "BACKOFF", (3600, 3600))
    options = judge.script("jev", Reply(status=429, headers=[("retry-after-ms", 50)]), GOOD["jev"])
    began = time.monotonic()
    assert await ask(question(), options) == COMPLETE
    assert time.monotonic() - began >= 0.05


async def test_a_wait_beyond_the_deadline_fails_at_once(judge):
    with pytest.raises(JudgeError, match="HTTP 429"):
        await ask(question(), judge.script("jev", Reply(status=429, headers=[("retry-after", 60)]), GOOD["jev"]))
    assert len(judge.received) == 1


@pytest.mark.parametrize(
    ("headers", "seconds"),
    [
        ({"retry-after": "2"}, 2),
        ({"retry-after": "2", "retry-after-ms": "250"}, 0.25),
        ({"retry-after": "2", "retry-after-ms": "soon"}, 2),
        ({"retry-after": formatdate(1030, usegmt=True)}, 30),
        ({"retry-after": formatdate(900, usegmt=True)}, 0),
        ({"retry-after": "-1"}, None),
        ({"retry-after": "nan"}, None),
        ({"retry-after": "soon"}, None),
        ({}, None),
    ],
)
def test_each_way_to_name_a_wait(monkeypatch, headers, seconds):
    monkeypatch.setattr(time, "time", lambda: 1000)
    assert exchange.retry_after(httpx.Headers(headers)) == seconds


@both
@pytest.mark.parametrize("manner", ["silent", "dripping"])
async def test_the_deadline_covers_the_whole_reply(judge, provider, manner):
    with pytest.raises(JudgeError, match="within 100 ms"):
        await ask(question(), judge.script(provider, Reply(manner=manner), timeout_ms=100))


async def test_cancelling_is_no_failure(judge):
    asking = asyncio.create_task(ask(question(), judge.script("jev", Reply(manner="silent"))))
    while not (judge.received or asking.done()):
        await asyncio.sleep(0.005)
    asking.cancel()
    with pytest.raises(asyncio.CancelledError):
        await asking


async def test_a_closed_port_is_named(judge):
    with socket.socket() as closed:
        closed.bind(("127.0.0.1", 0))
        options = JudgeOptions("jev", f"http://127.0.0.1:{closed.getsockname()[1]}", timeout_ms=3000)
        with pytest.raises(JudgeError, match=r"127\.0\.0\.1"):
            await ask(question(), options)


@pytest.mark.parametrize("status", [301, 302, 307, 308])
async def test_a_redirect_is_not_followed(judge, status):
    with JudgeServer() as other, pytest.raises(JudgeError, match="redirects"):
        await ask(question(), judge.script("jev", Reply(status=status, headers=[("location", other.url)])))
    assert not other.received


async def test_loopback_goes_round_the_proxy(judge, environment):
    with JudgeServer() as proxy:
        for name in ("http_proxy", "all_proxy"):
            environment.setenv(name, proxy.url)
        environment.setenv("no_proxy", "")
        assert await ask(question(), judge.script("jev", GOOD["jev"])) == COMPLETE
    assert not proxy.received


async def test_a_missing_certificate_file_is_named(judge, environment, tmp_path):
    environment.setenv("SSL_CERT_FILE", str(tmp_path / "missing.pem"))
    with pytest.raises(JudgeError, match="SSL_CERT_FILE"):
        await ask(question(), judge.script("jev", GOOD["jev"]))


@pytest.mark.parametrize(
    ("provider", "keys", "header"),
    [
        ("jev", {}, None),
        ("jev", {"TYPESAFE_API_KEY": " dummy\r\n", "JEV_CHAT_API_KEY": "other"}, "Bearer dummy"),
        ("chat", {"TYPESAFE_API_KEY": "other", "OPENAI_API_KEY": "other"}, None),
        ("chat", {"JEV_CHAT_API_KEY": "dummy", "OPENAI_API_KEY": "other"}, "Bearer dummy"),
    ],
)
async def test_a_local_server_gets_its_providers_key_or_none(judge, environment, provider, keys, header):
    for name, value in keys.items():
        environment.setenv(name, value)
    await ask(question(), judge.script(provider, GOOD[provider]))
    assert judge.received[0].headers["authorization"] == header


@both
async def test_odd_text_is_sent_and_the_session_id_is_not(judge, provider):
    await ask(question(answer="lone \ud800, NUL \x00, 修复 🙂"), judge.script(provider, GOOD[provider]))
    sent = str(judge.received[0].data)
    assert "修复 🙂" in sent and "private-session" not in sent


@pytest.mark.parametrize(
    ("provider", "given", "path"),
    [
        ("jev", "", "/v1/systemone"),
        ("jev", "/v1/", "/v1/systemone"),
        ("jev", "/typesafe", "/typesafe/v1/systemone"),
        ("jev", "/api/v1/systemone", "/api/v1/systemone"),
        ("chat", "/", "/v1/chat/completions"),
        ("chat", "/v1beta/openai/", "/v1beta/openai/chat/completions"),
        ("chat", "/v1/chat/completions", "/v1/chat/completions"),
    ],
)
async def test_an_address_works_as_people_paste_it(judge, provider, given, path):
    await ask(question(), judge.script(provider, GOOD[provider], base_url=judge.url + given))
    assert judge.received[0].path == path


# `locate` only reads its arguments and the environment: the tests below connect to nothing.
def test_a_vendor_gets_its_own_key_only(environment):
    environment.setenv("TYPESAFE_API_KEY", "for-typesafe")
    with pytest.raises(JudgeError, match="set OPENROUTER_API_KEY"):
        locate("https://OpenRouter.ai/api", "TYPESAFE_API_KEY")
    environment.setenv("OPENROUTER_API_KEY", "for-openrouter")
    endpoint = locate("https://openrouter.ai/api", "TYPESAFE_API_KEY")
    assert endpoint.key == "for-openrouter" and endpoint.key not in repr(endpoint)
    assert locate("https://openrouter.ai.example", "JEV_CHAT_API_KEY").key == ""


@pytest.mark.parametrize(
    ("address", "key", "told"),
    [
        ("localhost:8080", "", "starts with http"),
        ("ftp://judge.example", "", "starts with http"),
        ("http://", "", "starts with http"),
        ("http://localhost:port", "", "starts with http"),
        ("http://localhost:99999", "", "starts with http"),
        ("https://me:hidden@judge.example", "", "may not hold"),
        ("https://judge.example?key=hidden", "", "may not hold"),
        ("http://judge.example", "hidden", "unencrypted"),
        ("http://localhost.example", "hidden", "unencrypted"),
        ("https://judge.example", "hidden\nmore", "no key has"),
        ("https://judge.example", "“hidden”", "no key has"),
    ],
)
def test_a_bad_address_or_key_is_refused_and_not_quoted(environment, address, key, told):
    environment.setenv("JEV_CHAT_API_KEY", key)
    with pytest.raises(JudgeError, match=told) as failure:
        locate(address, "JEV_CHAT_API_KEY")
    assert "hidden" not in str(failure.value)


@pytest.mark.parametrize("host", ["localhost", "127.0.0.2", "[::1]", "0.0.0.0"])
def test_names_for_this_machine(environment, host):
    assert locate(f"http://{host}:8000", "JEV_CHAT_API_KEY").local


PROXY = "socks5://proxy.example:1080"


@pytest.mark.parametrize(
    ("address", "variables", "proxy"),
    [
        ("https://judge.example", {"all_proxy": PROXY, "no_proxy": "fd00::/8,::1, 10.0.0.0/8"}, PROXY),
        ("https://judge.example", {"ALL_PROXY": "socks://proxy.example:1080"}, PROXY),
        (
            "https://judge.example",
            {"HTTPS_PROXY": "proxy.example:3128", "all_proxy": PROXY},
            "http://proxy.example:3128",
        ),
        ("https://judge.example", {"http_proxy": PROXY}, None),
        ("https://a.judge.example", {"all_proxy": PROXY, "NO_PROXY": "*.judge.example"}, None),
        ("https://judge.example", {"all_proxy": PROXY, "no_proxy": "*"}, None),
        ("https://[fd00::7]:8000", {"all_proxy": PROXY, "no_proxy": "fd00::/8"}, None),
        ("https://10.1.2.3", {"all_proxy": PROXY, "no_proxy": "fd00::/8,10.0.0.0/8"}, None),
    ],
)
def test_the_proxy_is_chosen_from_the_clients_environment(address, variables, proxy):
    assert proxy_for(httpx.URL(address), variables) == proxy


async def test_a_socks_proxy_carries_the_request(judge):
    """The proxy joins every connection to the scripted judge, whatever name it is given."""
    names = []

    async def pump(reader, writer):
        while data := await reader.read(65536):
            writer.write(data)
        writer.close()

    async def serve(reader, writer):
        await reader.read(100)
        writer.write(b"\x05\x00")
        names.append((await reader.read(300))[5:-2])
        writer.write(b"\x05\x00\x00\x01" + bytes(6))
        back, onward = await asyncio.open_connection("127.0.0.1", judge.server_port)
        await asyncio.gather(pump(reader, onward), pump(back, writer))

    async with await asyncio.start_server(serve, "127.0.0.1") as proxy:
        variables = {"all_proxy": f"socks5://127.0.0.1:{proxy.sockets[0].getsockname()[1]}", "no_proxy": "fd00::/8"}
        options = judge.script("jev", GOOD["jev"], base_url="http://judge.invalid")
        assert (await consult(question(), options, variables)).answer == COMPLETE
    assert names == [b"judge.invalid"]


@both
async def test_the_key_is_the_clients_and_not_the_servers(judge, environment, provider):
    names = ("TYPESAFE_API_KEY", "JEV_CHAT_API_KEY")
    for name in names:
        environment.setenv(name, "servers")
    await consult(question(), judge.script(provider, GOOD[provider]), dict.fromkeys(names, "clients"))
    assert judge.received[0].headers["authorization"] == "Bearer clients"
