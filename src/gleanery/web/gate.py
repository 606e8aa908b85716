"""The rules for every request: to which host, how often, and what a browser may do with the answer."""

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

from gleanery.project.searcher import Searcher
from gleanery.serve_options import PUBLIC_RATE_LIMIT, ServeOptions
from gleanery.web.problems import explain
from gleanery.web.rate_limit import RateLimiter
from gleanery.web.tokens import holds_token

_SECURITY_HEADERS = (
    (
        b"content-security-policy",
        b"default-src 'none'; script-src 'self'; style-src 'self'; img-src 'self'; connect-src 'self'; "
        b"form-action 'self'; base-uri 'none'; frame-ancestors 'none'",
    ),
    (b"cache-control", b"private"),  # a shared cache cannot tell who holds a token
    (b"x-content-type-options", b"nosniff"),
    (b"referrer-policy", b"same-origin"),  # a result's site does not learn what was searched for
)
_UNMETERED = ("/healthz", "/static/", "/console/")  # the console meters those whom it refuses
_LOOPBACK_NAME = re.compile(r"(?:.+\.)?localhost|127(?:\.\d+){3}|::1")
_PORT = re.compile(r":\d*$")


class Gate:
    """ASGI middleware. It follows changes to the settings."""

    def __init__(self, app: ASGIApp, searcher: Searcher, loopback_host: str | None) -> None:
        self._app = app
        self._searcher = searcher
        self._loopback_host = loopback_host
        self._limiter = RateLimiter()
        self._options = searcher.settings.serve
        self._admit_proxied = cast(ASGIApp, ProxyHeadersMiddleware(cast(Any, self._admit), ["127.0.0.1", "::1"]))

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        if scope["type"] != "http":
            return await self._app(scope, receive, send)
        self._options = self._searcher.settings.serve
        # With no proxy, X-Forwarded-For is the visitor's own claim, by which one could pass for many.
        admit = self._admit_proxied if self._options.has_proxy else self._admit
        return await admit(scope, receive, send)

    async def _admit(self, scope: Scope, receive: Receive, send: Send) -> None:
        async def send_secured(message: Message) -> None:
            if message["type"] == "http.response.start":
                message["headers"] = [*message["headers"], *_SECURITY_HEADERS]
            await send(message)

        request, options = Request(scope), self._options
        refusal = self._foreign_host(request, options) or self._too_frequent(request, options)
        app = await explain(request, refusal) if refusal else self._app
        if options.cors_origins and scope["path"].startswith("/api/"):
            app = CORSMiddleware(app, allow_origins=options.cors_origins, allow_headers=["Authorization"])
        return await app(scope, receive, send_secured)

    def _foreign_host(self, request: Request, options: ServeOptions) -> HTTPException | None:
        """A web page can point its own name at 127.0.0.1 (DNS rebinding), but the Host header gives it away."""
        if self._loopback_host is None:
            return None
        host = request.headers.get("host", self._loopback_host)
        if is_known_host(host, (self._loopback_host, *options.allowed_hosts)):
            return None
        message = f"This server does not answer to {host}. To allow it, add it to allowed_hosts under [serve]."
        return HTTPException(HTTPStatus.MISDIRECTED_REQUEST, message)

    def _too_frequent(self, request: Request, options: ServeOptions) -> HTTPException | None:
        limit = options.rate_limit
        if limit is None:
            limit = 0 if self._loopback_host else PUBLIC_RATE_LIMIT
        if not limit or request.client is None or request.scope["path"].startswith(_UNMETERED):
            return None
        wait = ceil(self._limiter.wait(request.client.host, limit, monotonic()))
        # An edge asks on behalf of all its own visitors.
        if wait and not ("authorization" in request.headers and holds_token(request, "snapshots")):
            message = f"The limit is {limit} requests a minute. Try again in {wait} s."
            return HTTPException(HTTPStatus.TOO_MANY_REQUESTS, message, {"Retry-After": str(wait)})
        return None


@lru_cache(maxsize=64)
def is_known_host(host: str, listed: tuple[str, ...]) -> bool:
    name = host_name(host)
    return bool(_LOOPBACK_NAME.fullmatch(name)) or name in map(host_name, listed)


def host_name(host: str) -> str:
    return _PORT.sub("", host).strip("[]").lower()
