"""Choose the proxy for a request: the one in the settings, or else the one that the environment names."""

from contextlib import suppress
from ipaddress import ip_address, ip_network
from urllib.request import getproxies_environment, proxy_bypass_environment  # type: ignore[attr-defined]

from yarl import URL

from gleanery.errors import UsageError


class Proxies:
    """`HTTP_PROXY`, `HTTPS_PROXY`, `ALL_PROXY` and `NO_PROXY` count as they do for curl, in either case."""

    def __init__(self, setting: str) -> None:
        self._named = {"all": setting} if setting else getproxies_environment()
        self._direct_ranges = []
        for entry in self._named.get("no", "").split(","):
            with suppress(ValueError):
                self._direct_ranges.append(ip_network(entry.strip(), strict=False))

    def choose(self, url: URL) -> str | None:
        name = url.scheme if url.scheme in self._named else "all"
        if not (proxy := self._named.get(name)) or self._goes_direct(url):
            return None
        if "://" not in proxy:
            return f"http://{proxy}"
        if not proxy.lower().startswith(("http://", "https://")):
            raise UsageError(
                f"{name.upper()}_PROXY names a {proxy.partition(':')[0]} proxy, and only HTTP proxies work. "
                "Unset it, or set network.proxy."
            )
        return proxy

    def _goes_direct(self, url: URL) -> bool:
        with suppress(ValueError):
            if any(ip_address(url.raw_host or "") in direct for direct in self._direct_ranges):
                return True
        return bool(proxy_bypass_environment(f"{url.raw_host}:{url.port}", self._named))
