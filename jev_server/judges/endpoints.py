"""Where a judgment is sent, and with whose key."""

import ipaddress
import os
from collections.abc import Mapping

import httpx
from attrs import field, frozen

from jev_server.judges.errors import JudgeError

# A vendor's host gets that vendor's key and no other, whichever provider speaks to it.
VENDOR_KEYS = {
    "api.typesafe.ai": "TYPESAFE_API_KEY",
    "openrouter.ai": "OPENROUTER_API_KEY",
    "ai-gateway.vercel.sh": "AI_GATEWAY_API_KEY",
    "api.openai.com": "OPENAI_API_KEY",
    "api.anthropic.com": "ANTHROPIC_API_KEY",
    "api.deepseek.com": "DEEPSEEK_API_KEY",
    "generativelanguage.googleapis.com": "GEMINI_API_KEY",
}


@frozen
class Endpoint:
    base: httpx.URL
    key_name: str
    """The environment variable that the key is read from."""
    key: str = field(repr=False)
    """Empty if there is none."""

    @property
    def local(self) -> bool:
        try:
            address = ipaddress.ip_address(self.base.host)
        except ValueError:
            return self.base.host == "localhost"
        return address.is_loopback or address.is_unspecified


def locate(base_url: str, key_name: str, environment: Mapping[str, str] = os.environ) -> Endpoint:
    """`key_name` holds the key for a host that is no known vendor's. Such a host may also need none."""
    base = _parse(base_url)
    key_name = VENDOR_KEYS.get(base.host, key_name)
    endpoint = Endpoint(base, key_name, environment.get(key_name, "").strip())
    if not endpoint.key and base.host in VENDOR_KEYS:
        raise JudgeError(f"{base.host} needs a key: set {key_name}")
    if not all("!" <= character <= "~" for character in endpoint.key):
        raise JudgeError(f"{key_name} holds a space or another character that no key has")
    if endpoint.key and base.scheme == "http" and not endpoint.local:
        raise JudgeError(f"{key_name} would travel unencrypted: give judge.baseUrl as https, or unset the key")
    return endpoint


def _parse(base_url: str) -> httpx.URL:
    """The messages do not quote the address, since a wrong one may hold a secret."""
    try:
        base = httpx.URL(base_url.strip())
        valid = base.scheme in ("http", "https") and base.host and 0 <= (base.port or 0) <= 65535
    except (httpx.InvalidURL, ValueError):
        valid = False
    if not valid:
        raise JudgeError("judge.baseUrl must be an address that starts with http:// or https://")
    if base.userinfo or base.query or base.fragment:
        raise JudgeError("judge.baseUrl may not hold a user name, a password, a query or a fragment")
    return base
