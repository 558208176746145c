"""The proxy for an address, by a client's environment. httpx reads only this process's, and no ranges in `no_proxy`."""

import ipaddress
from collections.abc import Mapping
from contextlib import suppress
from urllib.request import proxy_bypass_environment  # type: ignore[attr-defined]

import httpx


def proxy_for(url: httpx.URL, environment: Mapping[str, str]) -> str | None:
    def setting(name: str) -> str:
        return environment.get(name, environment.get(name.upper(), "")).strip()

    proxy = setting(f"{url.scheme}_proxy") or setting("all_proxy")
    if not proxy or any(_covers(entry, url) for entry in setting("no_proxy").replace(",", " ").split()):
        return None
    scheme, _, rest = proxy.rpartition("://")
    return f"{ {'': 'http', 'socks': 'socks5'}.get(scheme, scheme) }://{rest}"


def _covers(entry: str, url: httpx.URL) -> bool:
    with suppress(ValueError):
        return ipaddress.ip_address(url.host) in ipaddress.ip_network(entry.replace("[", "").replace("]", ""), False)
    return bool(proxy_bypass_environment(url.netloc.decode(), {"no": entry.removeprefix("*.")}))
