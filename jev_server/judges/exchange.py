"""JSON over HTTP for one judgment: one deadline, a few retries, a capped reply, and no redirects."""

import asyncio
import json
import ssl
import time
from collections.abc import AsyncIterator, Mapping
from contextlib import asynccontextmanager, suppress
from email.utils import parsedate_to_datetime
from functools import cache
from typing import Any

import httpx
from attrs import frozen
from socksio import SOCKSError

from jev_server import __version__
from jev_server.judges.endpoints import Endpoint
from jev_server.judges.errors import BAD_KEY, NO_QUOTA, JudgeError, malformed, too_slow
from jev_server.judges.proxies import proxy_for

REPLY_BYTES = 2_000_000
BACKOFF = (0.5, 1.0)
"""Seconds before each retry, where the server names no wait."""

TOO_LONG = "found the material too long: lower evidenceChars"
# Looked up by status, then by its first digit. The body is never quoted: it may echo the material or the key.
STATUSES = {
    3: "redirects elsewhere, which is not followed: check judge.baseUrl",
    4: "refused the request: check judge.model",
    401: "did not accept the key: check {key}",
    402: "wants payment: check the account's credit",
    403: "denied access: check {key}",
    404: "has no such path or model: check judge.baseUrl and judge.model",
    408: "timed out",
    413: TOO_LONG,
    429: "is limiting the rate of requests",
    5: "failed",
    501: "does not offer this API: check judge.provider and judge.model",
    503: "is busy",
    529: "is overloaded",
}
OVERFLOW_MARKS = (b"max_tokens_exceeded", b"context_length_exceeded", b"exceed_context_size", b"maximum context length")


class Refused(JudgeError):
    """The server did not take the request in this form."""


class Transient(JudgeError):
    """The same request may work later."""

    def __init__(self, message: str, wait: float | None = None, status: int | None = None) -> None:
        super().__init__(message)
        self.wait, self.status = wait, status


@frozen
class Exchange:
    endpoint: Endpoint
    client: httpx.AsyncClient
    deadline: float
    """On the event loop's clock."""

    async def post(self, path: str, body: object, *, trying: bool = False) -> dict[str, Any]:
        """`trying`: the request has a part that not every server knows, and some answer that with a 500."""
        url = self.endpoint.base.copy_with(path=path)
        # A lone surrogate has no UTF-8 form.
        content = json.dumps(body, ensure_ascii=False).encode("utf-8", "replace")
        for backoff in BACKOFF:
            try:
                return await self._attempt(url, content)
            except Transient as failure:
                if trying and failure.status == 500:
                    raise Refused(str(failure)) from None
                wait = backoff if failure.wait is None else failure.wait
                if asyncio.get_running_loop().time() + wait >= self.deadline:
                    raise
            await asyncio.sleep(wait)
        return await self._attempt(url, content)

    async def _attempt(self, url: httpx.URL, content: bytes) -> dict[str, Any]:
        body = bytearray()
        try:
            async with self.client.stream("POST", url, content=content) as response:
                async for chunk in response.aiter_raw():
                    body += chunk
                    if len(body) > REPLY_BYTES:
                        raise malformed("it is too large")
        except (httpx.HTTPError, SOCKSError) as error:
            raise Transient(f"the connection to {url.host} failed ({type(error).__name__})") from None
        if not response.is_success:
            raise self._failure(response, bytes(body))
        with suppress(ValueError, RecursionError):
            if isinstance(reply := json.loads(body), dict):
                return reply
        raise malformed("it is not a JSON object")

    def _failure(self, response: httpx.Response, body: bytes) -> JudgeError:
        status = response.status_code
        cause = _cause(status, body)
        meaning = cause or STATUSES.get(status) or STATUSES.get(status // 100, "failed")
        if status == 401 and not self.endpoint.key:
            meaning = "needs a key: set {key}"
        message = f"{self.endpoint.base.host} (HTTP {status}) {meaning.format(key=self.endpoint.key_name)}"
        if cause:
            return JudgeError(message)
        if status in (408, 429) or (status >= 500 and status != 501):
            return Transient(message, retry_after(response.headers), status)
        return Refused(message) if status in (400, 422, 501) else JudgeError(message)


def _cause(status: int, body: bytes) -> str | None:
    """What vendors say in the body, under a status that means something else. Asking again does not mend it."""
    text = body[:4000].decode(errors="replace")
    if status == 403 and text.lstrip().startswith("<"):
        return "has a firewall that blocked the request"
    if status not in (400, 403, 429):
        return None
    if any(mark in body for mark in OVERFLOW_MARKS):
        return TOO_LONG
    if NO_QUOTA.search(text):
        return "says that the quota or credit is used up: check the account"
    return STATUSES[401] if BAD_KEY.search(text) else None


@asynccontextmanager
async def connect(endpoint: Endpoint, timeout_ms: int, environment: Mapping[str, str]) -> AsyncIterator[Exchange]:
    deadline = asyncio.get_running_loop().time() + timeout_ms / 1000
    try:
        async with asyncio.timeout_at(deadline), await asyncio.to_thread(_client, endpoint, environment) as client:
            yield Exchange(endpoint, client, deadline)
    except TimeoutError:
        raise too_slow(endpoint.base.host, timeout_ms) from None


def retry_after(headers: httpx.Headers) -> float | None:
    """The seconds that the server asks for, in any of the three ways to say so."""
    for name, unit in (("retry-after-ms", 0.001), ("retry-after", 1)):
        with suppress(KeyError, ValueError):
            if (wait := float(headers[name]) * unit) >= 0:
                return wait
    with suppress(KeyError, ValueError, OverflowError):
        return max(0, parsedate_to_datetime(headers["retry-after"]).timestamp() - time.time())
    return None


def _client(endpoint: Endpoint, environment: Mapping[str, str]) -> httpx.AsyncClient:
    """Run off the event loop: the first call imports the transport and reads the certificates."""
    # An uncompressed reply is one whose size the cap really bounds.
    headers = {"content-type": "application/json", "accept-encoding": "identity"}
    headers["user-agent"] = f"jev-server/{__version__}"
    if endpoint.key:
        headers["authorization"] = f"Bearer {endpoint.key}"
    try:
        # What is meant for this machine must not leave it through a proxy.
        proxy = None if endpoint.local else proxy_for(endpoint.base, environment)
        trusted = _certificates(environment.get("SSL_CERT_FILE") or None, environment.get("SSL_CERT_DIR") or None)
        return httpx.AsyncClient(headers=headers, verify=trusted, proxy=proxy, trust_env=False, timeout=None)
    except (ImportError, OSError, ValueError, httpx.InvalidURL):
        raise JudgeError("the environment's proxy or SSL_CERT_FILE setting cannot be used") from None


@cache
def _certificates(file: str | None, folder: str | None) -> ssl.SSLContext:
    if file or folder:
        return ssl.create_default_context(cafile=file, capath=folder)
    return httpx.create_ssl_context(trust_env=False)
