"""Only a holder of the console's token may use it, on loopback as anywhere."""

from http import HTTPStatus
from ipaddress import ip_address
from math import ceil
from time import monotonic

from fastapi import Request, Response
from starlette.datastructures import MutableHeaders
from starlette.types import ASGIApp, Message, Receive, Scope, Send

from gleanery.events import record
from gleanery.web.console.views import PREFIX
from gleanery.web.gate import host_name, is_known_host, refuse_host
from gleanery.web.rate_limit import RateLimiter
from gleanery.web.rendering import project_of, render
from gleanery.web.tokens import holds_token, sign_in

REFUSALS_A_MINUTE = 60


class ConsoleGuard:
    """This ASGI middleware stands before the routing, so a stranger cannot even learn which pages there are."""

    def __init__(self, app: ASGIApp, bound_host: str) -> None:
        self._app = app
        self._bound_host = bound_host
        self._refusals = RateLimiter()

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        async def send_unstored(message: Message) -> None:
            if message["type"] == "http.response.start":
                MutableHeaders(scope=message).update({"cache-control": "no-store"})
            await send(message)

        await (self._intercept(Request(scope)) or self._app)(scope, receive, send_unstored)

    def _intercept(self, request: Request) -> Response | None:
        if not self._is_our_host(request):
            message = refuse_host(request.headers.get("host", ""))
            return self._refuse(request, HTTPStatus.MISDIRECTED_REQUEST, message)
        if not holds_token(request, "console"):
            message = "That token is wrong." if "token" in request.query_params else ""
            return self._refuse(request, HTTPStatus.UNAUTHORIZED, message, {"WWW-Authenticate": "Bearer"})
        return sign_in(request, "console", path=PREFIX) if "token" in request.query_params else None

    def _is_our_host(self, request: Request) -> bool:
        """Unlike search, the console checks this off loopback too. A numeric address cannot be rebound."""
        host = request.headers.get("host", "")
        try:
            ip_address(host_name(host))
        except ValueError:
            return is_known_host(host, (self._bound_host, *project_of(request).settings.serve.hosts))
        return True

    def _refuse(
        self, request: Request, status: HTTPStatus, message: str, headers: dict[str, str] | None = None
    ) -> Response:
        visitor = request.client.host if request.client else ""
        if wait := ceil(self._refusals.wait(visitor, REFUSALS_A_MINUTE, monotonic())):
            return Response("Too many tries.", HTTPStatus.TOO_MANY_REQUESTS, {"Retry-After": str(wait)}, "text/plain")
        record("console refused", status=status.value)
        response = render(request, "console/sign-in.html", message=message, asks=status == HTTPStatus.UNAUTHORIZED)
        response.status_code = status
        response.headers.update(headers or {})
        return response
