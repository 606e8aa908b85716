"""Make one HTTP request, bounded in size and time. No redirect is followed: each hop must pass the crawl's checks."""

import os
import re
import socket
import time
from collections.abc import Iterable, Mapping
from dataclasses import dataclass
from typing import Self
from urllib.parse import quote_from_bytes

import aiohttp
from yarl import URL

from gleanery import __version__, urls
from gleanery.errors import UsageError
from gleanery.fetch import content_coding
from gleanery.fetch.address_guard import AddressGuard, PrivateAddress
from gleanery.fetch.failure import Failure, Reason
from gleanery.fetch.options import MIB, NetworkOptions
from gleanery.fetch.proxies import Proxies
from gleanery.fetch.resolver import DnsResolver
from gleanery.fetch.sockets import KeptConnections
from gleanery.records import Capture, kept_headers

MAX_HEADER_BYTES = 64 << 10
MAX_HEADERS = 1000
_ASCII = bytes(range(128))
_ACCEPT = "text/html,application/xhtml+xml,*/*;q=0.8"
_MEDIA = re.compile(r"(audio|video|image|font|model)/|application/(zip|wasm|x-tar|x-7z|vnd\.ms-(fontobject|cab))")
_ZIPPED_DOCUMENT = re.compile(r"\.(docx|pptx|xlsx|od[tps]|epub)$", re.IGNORECASE)


@dataclass(frozen=True, slots=True)
class Request:
    """A request names a resolved URL, and says how much of the reply is wanted."""

    url: str
    headers: Mapping[str, str] | None = None
    max_bytes: int | None = None
    """In place of the limit for pages."""
    cut_short: bool = False
    """Keep the start of a body that is too large."""
    any_type: bool = False
    via: str = ""


class Fetcher:
    """The HTTP client. Whatever a server sends, a request gives a `Capture` or a `Failure`."""

    def __init__(self, options: NetworkOptions, seeds: Iterable[str] = (), per_host: int = 1) -> None:
        self.user_agent = f"gleanery/{__version__} (focused search crawler; {options.contact or 'obeys robots.txt'})"
        self._options = options
        self._guard = AddressGuard([*options.allow_private, *map(urls.host, seeds)])
        self._credentials = _credentials(options.headers)
        self._proxies = Proxies(options.proxy)
        self._resolver = DnsResolver()
        self._kept = KeptConnections(per_host)

    async def __aenter__(self) -> Self:
        # Two pools, so that a connection to a trusted host is never lent to another name.
        self._trusted = self._session(socket_factory=None)
        self._guarded = self._session(self._guard.open_socket)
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
            return Failure(Reason.PRIVATE_ADDRESS, str(error))
        except TimeoutError:
            return Failure(Reason.TIMED_OUT, passing=True)
        except aiohttp.ClientHttpProxyError as error:
            return Failure(Reason.PROXY, f"HTTP {error.status}", passing=True, of_host=True)
        except aiohttp.ClientProxyConnectionError:
            return Failure(Reason.PROXY, "it cannot be reached", passing=True, of_host=True)
        except (aiohttp.ClientConnectorDNSError, socket.gaierror):
            return Failure(Reason.UNKNOWN_HOST, "its name does not resolve", passing=True, of_host=True)
        except aiohttp.ClientSSLError as error:
            return Failure(Reason.BAD_CERTIFICATE, str(error.__cause__), passing=True, of_host=True)
        except aiohttp.ClientConnectorError as error:
            cause = os.strerror(error.errno) if error.errno else ""
            return Failure(Reason.CANNOT_CONNECT, cause, passing=True, of_host=True)
        except (aiohttp.ClientPayloadError, content_coding.BadCoding) as error:
            return Failure(Reason.BROKEN_BODY, str(error), passing=True)
        except (aiohttp.InvalidURL, UnicodeError):
            return Failure(Reason.INVALID_URL)
        except (aiohttp.ClientError, aiohttp.http.HttpProcessingError, OSError, ValueError) as error:
            # The error's own text may quote the request's headers.
            return Failure(Reason.BROKEN_CONNECTION, type(error).__name__, passing=True)

    async def _get(self, request: Request) -> Capture | Failure:
        url, origin = URL(request.url, encoded=True), urls.origin(request.url)
        proxy = self._proxies.choose(url)
        session = await self._session_for(url, urls.host(request.url), proxy)
        headers = dict(request.headers or {})
        credentials = self._credentials.get(origin, {})
        for name, value in credentials.items():
            # A site's cookie check comes on top of the operator's login.
            jar = headers.pop("Cookie", "") if name.lower() == "cookie" else ""
            headers[name] = f"{value}; {jar}" if jar else value
        if not self._kept.admit(origin):
            headers["Connection"] = "close"
        async with session.get(url, headers=headers, allow_redirects=False, proxy=proxy) as reply:
            is_media = _MEDIA.match(reply.content_type) and not _ZIPPED_DOCUMENT.search(url.path)
            if is_media and reply.status == 200 and not request.any_type:
                return Failure(Reason.NOT_A_PAGE, reply.content_type)
            limit = request.max_bytes or int(self._options.max_page_mib * MIB)
            declared_too_large = (reply.content_length or 0) > limit and not request.cut_short
            body = b"" if declared_too_large else await _read(reply, limit + 1)
            body = content_coding.decode(body, ",".join(reply.headers.getall("Content-Encoding", ())), limit + 1)
            if declared_too_large or (len(body) > limit and not request.cut_short):
                return Failure(Reason.TOO_LARGE, f"over {limit / MIB:g} MiB")
            kept = kept_headers(
                map(_with_plain_location, reply.raw_headers) if reply.status > 300 else reply.raw_headers
            )
            return Capture(
                request.url, time.time(), reply.status, kept, body[:limit], via=request.via, private=bool(credentials)
            )

    async def _session_for(self, url: URL, host: str, proxy: str | None) -> aiohttp.ClientSession:
        if self._guard.trusts(host):
            return self._trusted
        if not proxy:
            return self._guarded
        # The proxy dials for us, so all that we can check is what the name resolves to here.
        for address in await self._resolver.resolve(url.raw_host or "", url.port or 0):
            self._guard.check(address["host"])
        return self._trusted

    def _session(self, socket_factory: aiohttp.SocketFactoryType | None) -> aiohttp.ClientSession:
        options = self._options
        return aiohttp.ClientSession(
            connector=aiohttp.TCPConnector(limit=0, resolver=self._resolver, socket_factory=socket_factory),
            cookie_jar=aiohttp.DummyCookieJar(),
            headers={"User-Agent": self.user_agent, "Accept": _ACCEPT, "Accept-Encoding": content_coding.OFFERED},
            auto_decompress=False,
            timeout=aiohttp.ClientTimeout(
                total=options.fetch_timeout, sock_connect=options.connect_timeout, sock_read=options.read_timeout
            ),
            max_line_size=MAX_HEADER_BYTES,
            max_field_size=MAX_HEADER_BYTES,
            max_headers=MAX_HEADERS,
        )


def _with_plain_location(header: tuple[bytes, bytes]) -> tuple[bytes, bytes]:
    """Browsers send back a redirect's bytes as they came, whatever their encoding."""
    name, value = header
    return (name, quote_from_bytes(value, _ASCII).encode()) if name.lower() == b"location" else header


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
