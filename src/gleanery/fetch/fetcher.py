"""One HTTP request, bounded in size and time. It never follows a redirect: each hop must pass the crawl's checks."""

import asyncio
import os
import re
import socket
import time
from collections.abc import Iterable, Mapping
from dataclasses import dataclass
from email.utils import parsedate_to_datetime
from http.client import responses
from typing import Self

import aiohttp
from yarl import URL

from gleanery import __version__, urls
from gleanery.errors import UsageError
from gleanery.fetch import content_coding
from gleanery.fetch.address_guard import AddressGuard, PrivateAddress
from gleanery.fetch.options import MIB, NetworkOptions
from gleanery.records import Capture, kept_headers

MAX_HEADER_BYTES = 64 << 10
MAX_KEPT_HOSTS = 256
"""Connections stay open to this many hosts. The client would keep one for every host, until no file could be opened."""
_KEPT_SECONDS = 30  # the client closes an idle connection by then
_ACCEPT = "text/html,application/xhtml+xml,*/*;q=0.8"
_YEAR = 365 * 24 * 3600.0
_MEDIA = re.compile(r"(audio|video|image|font|model)/|application/(zip|wasm|x-tar|x-7z|vnd\.(ms|openxml|oasis))")


@dataclass(frozen=True, slots=True)
class Failure:
    """A request that gave no usable reply."""

    reason: str
    detail: str = ""
    passing: bool = False
    """Trying again may work."""
    of_host: bool = False
    """The URL itself was never asked for."""
    wait: float | None = None
    """The seconds that the server asked us to stay away."""

    @classmethod
    def of_status(cls, reply: Capture) -> Self:
        passing = reply.status in (408, 429) or reply.status >= 500
        wait = _retry_after(reply) if passing else None
        return cls(f"HTTP {reply.status}", responses.get(reply.status, ""), passing, wait=wait)


@dataclass(frozen=True, slots=True)
class Request:
    url: str
    headers: Mapping[str, str] | None = None
    max_bytes: int | None = None
    """In place of the limit for pages."""
    cut_short: bool = False
    """Keep the start of a body that is too large."""
    any_type: bool = False
    via: str = ""


class Fetcher:
    def __init__(self, options: NetworkOptions, seeds: Iterable[str] = ()) -> None:
        self.user_agent = f"gleanery/{__version__} (focused search crawler; {options.contact or 'obeys robots.txt'})"
        self._options = options
        self._guard = AddressGuard([*options.allow_private, *map(urls.host, seeds)])
        self._credentials = _credentials(options.headers)
        self._kept_until: dict[str, float] = {}

    async def __aenter__(self) -> Self:
        # Two pools, so that a connection to a trusted host is never lent to another name.
        self._trusted = self._session(aiohttp.TCPConnector(limit=0))
        self._guarded = self._session(aiohttp.TCPConnector(limit=0, socket_factory=self._guard.open_socket))
        return self

    async def __aexit__(self, *_: object) -> None:
        await self._trusted.close()
        await self._guarded.close()

    def is_privileged(self, url: str) -> bool:
        """Whether a request to this URL may reach something that the public cannot."""
        return urls.origin(url) in self._credentials or self._guard.trusts(urls.host(url))

    async def get(self, request: Request) -> Capture | Failure:
        try:
            return await self._get(request)
        except PrivateAddress as error:
            return Failure("private address", str(error))
        except TimeoutError:
            return Failure("timed out", passing=True)
        except (aiohttp.ClientConnectorDNSError, socket.gaierror):
            return Failure("unknown host", "its name does not resolve", passing=True)
        except aiohttp.ClientSSLError as error:
            return Failure("bad certificate", str(error.__cause__))
        except aiohttp.ClientConnectorError as error:
            return Failure("cannot connect", os.strerror(error.errno) if error.errno else "", passing=True)
        except (aiohttp.ClientPayloadError, content_coding.BadCoding) as error:
            return Failure("broken body", str(error), passing=True)
        except (aiohttp.InvalidURL, UnicodeError):
            return Failure("invalid URL")
        except (aiohttp.ClientError, OSError) as error:
            # The error's own text may quote the request's headers.
            return Failure("broken connection", type(error).__name__, passing=True)

    async def _get(self, request: Request) -> Capture | Failure:
        url = URL(request.url, encoded=True)
        credentials = self._credentials.get(urls.origin(request.url), {})
        session = await self._session_for(url, host := urls.host(request.url))
        headers = {**(request.headers or {}), **credentials}
        if not self._keeps_connection(host):
            headers["Connection"] = "close"
        async with session.get(url, headers=headers, allow_redirects=False) as reply:
            if _MEDIA.match(reply.content_type) and reply.status == 200 and not request.any_type:
                return Failure("not a page", reply.content_type)
            limit = request.max_bytes or int(self._options.max_page_mib * MIB)
            declared_too_large = (reply.content_length or 0) > limit and not request.cut_short
            body = b"" if declared_too_large else await _read(reply, limit + 1)
            body = content_coding.decode(body, ",".join(reply.headers.getall("Content-Encoding", ())), limit + 1)
            if declared_too_large or (len(body) > limit and not request.cut_short):
                return Failure("too large", f"over {limit / MIB:g} MiB")
            kept = kept_headers(reply.raw_headers)
            return Capture(
                request.url, time.time(), reply.status, kept, body[:limit], via=request.via, private=bool(credentials)
            )

    def _keeps_connection(self, host: str) -> bool:
        kept, now = self._kept_until, time.monotonic()
        if kept.pop(host, None) is None and len(kept) >= MAX_KEPT_HOSTS:
            if kept[idlest := next(iter(kept))] > now:
                return False
            del kept[idlest]
        kept[host] = now + _KEPT_SECONDS
        return True

    async def _session_for(self, url: URL, host: str) -> aiohttp.ClientSession:
        if self._guard.trusts(host):
            return self._trusted
        if not self._options.proxy:
            return self._guarded
        # The proxy dials for us, so all that we can check is what the name resolves to here.
        for *_, address in await asyncio.get_running_loop().getaddrinfo(url.raw_host, url.port):
            self._guard.check(str(address[0]))
        return self._trusted

    def _session(self, connector: aiohttp.TCPConnector) -> aiohttp.ClientSession:
        options = self._options
        return aiohttp.ClientSession(
            connector=connector,
            proxy=options.proxy or None,
            cookie_jar=aiohttp.DummyCookieJar(),
            headers={"User-Agent": self.user_agent, "Accept": _ACCEPT, "Accept-Encoding": content_coding.OFFERED},
            auto_decompress=False,
            timeout=aiohttp.ClientTimeout(
                total=options.fetch_timeout, sock_connect=options.connect_timeout, sock_read=options.read_timeout
            ),
            max_line_size=MAX_HEADER_BYTES,
            max_field_size=MAX_HEADER_BYTES,
        )


def _retry_after(capture: Capture) -> float | None:
    """A number of seconds or a date (RFC 9110, 10.2.3); anything else is of no use."""
    value = capture.header("retry-after").strip()
    try:
        wait = float(value) if value.isdecimal() else parsedate_to_datetime(value).timestamp() - capture.fetched_at
    except (ValueError, OverflowError):
        return None
    return min(wait, _YEAR) if wait > 0 else None


async def _read(reply: aiohttp.ClientResponse, at_most: int) -> bytes:
    body = bytearray()
    while len(body) < at_most and (chunk := await reply.content.readany()):
        body += chunk
    return bytes(body)


def _credentials(headers: Mapping[str, Mapping[str, str]]) -> dict[str, dict[str, str]]:
    by_origin = {}
    for origin, fields in headers.items():
        url = urls.normalise(origin)
        if url is None or urls.target(url) != "/":
            raise UsageError(f"network.headers: {origin!r} is not an origin. Write it like https://example.org.")
        by_origin[urls.origin(url)] = {name: _from_environment(value) for name, value in fields.items()}
    return by_origin


def _from_environment(value: str) -> str:
    for name in re.findall(r"\$\{(\w+)\}", value):
        if name not in os.environ:
            raise UsageError(f"network.headers reads ${{{name}}}, which is not set. Set it and try again.")
        value = value.replace(f"${{{name}}}", os.environ[name])
    if not value.strip().isprintable():
        raise UsageError("network.headers holds a value with a line break or control character. Remove it.")
    return value.strip()
