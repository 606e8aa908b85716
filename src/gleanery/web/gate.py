"""The gate applies the rules for every request: to which host, how often, and what a browser may do with the answer."""

import logging
import re
from functools import lru_cache
from http import HTTPStatus
from math import ceil
from time import monotonic
from typing import Any, cast

from fastapi import HTTPException, Request
from starlette.middleware.cors import CORSMiddleware
from starlette.types import ASGIApp, Message, Receive, Scope, Send
from uvicorn.middleware.proxy_headers import ProxyHeadersMiddleware

from gleanery import urls
from gleanery.project.searcher import Searcher
from gleanery.serve_options import PUBLIC_RATE_LIMIT, ServeOptions
from gleanery.web.problems import explain
from gleanery.web.rate_limit import RateLimiter
from gleanery.web.tokens import holds_token

_DEFAULT_HEADERS = {
    b"content-security-policy": (
        b"default-src 'none'; script-src 'self'; style-src 'self'; img-src 'self' data:; font-src data:; "
        b"connect-src 'self'; frame-src 'self'; form-action 'self'; base-uri 'none'; frame-ancestors 'none'"
    ),
    b"cache-control": b"private",  # a shared cache cannot tell who holds a token
    b"x-content-type-options": b"nosniff",
    b"referrer-policy": b"same-origin",  # a result's site does not learn what was searched for
}
"""Every reply has these, unless its route gives a value of its own."""
_UNMETERED = ("/healthz", "/static/", "/brand/", "/console/")  # the console meters those whom it refuses
_UNLIMITED = ("snapshots", "write")
"""The tokens of an edge, which asks for all its own visitors, and of a program that feeds documents in."""
_LOOPBACK_NAME = re.compile(r"(?:.+\.)?localhost|127(?:\.\d+){3}|::1")
_PORT = re.compile(r":\d*$")

_log = logging.getLogger(__name__)


class Gate:
    """This ASGI middleware admits or refuses each request. It follows changes to the settings."""

    def __init__(self, app: ASGIApp, searcher: Searcher, loopback_host: str | None) -> None:
        self._app = app
        self._searcher = searcher
        self._loopback_host = loopback_host
        self._limiter = RateLimiter()
        self._configure(searcher.settings.serve)

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        if scope["type"] != "http":
            return await self._app(scope, receive, send)
        if (options := self._searcher.settings.serve) is not self._options:
            self._configure(options)
        return await self._entrance(scope, receive, send)

    def _configure(self, options: ServeOptions) -> None:
        self._options = options
        self._hosts = (self._loopback_host or "", *options.hosts)
        self._origins = [urls.origin(url) if (url := urls.typed(site)) else site for site in options.cors_origins]
        is_public = self._loopback_host is None or bool(options.trusted_proxies)
        self._limit = PUBLIC_RATE_LIMIT * is_public if options.rate_limit is None else options.rate_limit
        # From anywhere else, X-Forwarded-For is the visitor's own claim, by which one could pass for many.
        proxied = cast(ASGIApp, ProxyHeadersMiddleware(cast(Any, self._admit), [*options.trusted_proxies]))
        self._entrance: ASGIApp = proxied if options.trusted_proxies else self._admit
        if self._loopback_host and options.has_untrusted_proxy:
            _log.warning(
                "All visitors behind the proxy count as one, for the rate limit and for sponsors' clicks. "
                "If the proxy writes X-Forwarded-For, list its address in trusted_proxies under [serve]."
            )

    async def _admit(self, scope: Scope, receive: Receive, send: Send) -> None:
        async def send_secured(message: Message) -> None:
            if message["type"] == "http.response.start":
                given = dict(message["headers"])
                defaults = [header for header in _DEFAULT_HEADERS.items() if header[0] not in given]
                message["headers"] = [*message["headers"], *defaults]
            await send(message)

        refusal = self._foreign_host(scope) or (self._limit and self._too_frequent(Request(scope)))
        app = await explain(Request(scope), refusal) if refusal else self._app
        if self._origins and scope["path"].startswith("/api/"):
            app = CORSMiddleware(app, allow_origins=self._origins, allow_headers=["Authorization"])
        return await app(scope, receive, send_secured)

    def _foreign_host(self, scope: Scope) -> HTTPException | None:
        """A web page can point its own name at 127.0.0.1 (DNS rebinding), but the Host header gives it away."""
        if self._loopback_host is None:
            return None
        host = dict(scope["headers"]).get(b"host", b"localhost").decode("latin-1")
        if is_known_host(host, self._hosts):
            return None
        return HTTPException(HTTPStatus.MISDIRECTED_REQUEST, refuse_host(host))

    def _too_frequent(self, request: Request) -> HTTPException | None:
        if request.client is None or request.scope["path"].startswith(_UNMETERED):
            return None
        wait = ceil(self._limiter.wait(request.client.host, self._limit, monotonic()))
        if wait and not ("authorization" in request.headers and any(holds_token(request, each) for each in _UNLIMITED)):
            message = f"The limit is {self._limit} requests a minute. Try again in {wait} s."
            return HTTPException(HTTPStatus.TOO_MANY_REQUESTS, message, {"Retry-After": str(wait)})
        return None


@lru_cache(maxsize=64)
def refuse_host(host: str) -> str:
    """Give the visitor's message. The operator's goes to the log, once for each name."""
    _log.warning("Refused a request for %r. If that is your name, set public_url or allowed_hosts.", host[:100])
    return "This search engine is not served at this address. If you run it, the server's log says how to allow it."


@lru_cache(maxsize=64)
def is_known_host(host: str, listed: tuple[str, ...]) -> bool:
    name = host_name(host)
    return bool(_LOOPBACK_NAME.fullmatch(name)) or name in map(host_name, listed)


def host_name(host: str) -> str:
    return _PORT.sub("", host).strip("[]").lower()
