"""Visitors prove their rights with the project's tokens, each of which has a purpose, such as "search"."""

from http import HTTPStatus
from secrets import compare_digest
from urllib.parse import urlsplit

from fastapi import HTTPException, Request, Response

from gleanery.search.served import Served
from gleanery.web.rendering import base_of, redirect, searcher_of

_REMEMBERED_SECONDS = 30 * 24 * 3600
_PROXY_HEADERS = ("forwarded", "x-forwarded-for", "x-real-ip")


def snapshot_for(request: Request) -> Served:
    """The snapshot that answers this request from start to end, if the visitor may see it."""
    snapshot = searcher_of(request).served()
    if snapshot.private and not holds_token(request, "search"):
        message = "This search engine holds private pages. Ask its owner for the token."
        raise HTTPException(HTTPStatus.UNAUTHORIZED, message, {"WWW-Authenticate": "Bearer"})
    return snapshot


def admit_replica(request: Request, private: bool) -> None:
    """Let an edge or a front server at a snapshot's data, or refuse it."""
    options = searcher_of(request).settings.serve
    # A proxy that rewrites the Host header works with no setting, but usually gives itself away.
    is_proxied = options.has_proxy or any(name in request.headers for name in _PROXY_HEADERS)
    is_reachable = request.app.state.loopback_host is None or is_proxied
    wants_token = is_reachable if options.replica_token is None else options.replica_token
    if (private or wants_token) and not holds_token(request, "snapshots"):
        message = "It wants the token that `gleanery token DIR` prints there."
        raise HTTPException(HTTPStatus.UNAUTHORIZED, message, {"WWW-Authenticate": "Bearer"})


def holds_token(request: Request, purpose: str) -> bool:
    """A program sends it as a bearer token, a feed reader in the URL, and a browser in the cookie from `sign_in`."""
    scheme, _, bearer = request.headers.get("authorization", "").partition(" ")
    offered = (
        request.query_params.get("token")
        or (bearer if scheme.lower() == "bearer" else "")
        or request.cookies.get(_cookie_name(request, purpose), "")
    )
    try:
        return compare_digest(offered.strip().encode(), searcher_of(request).token(purpose).encode())
    except OSError:  # in a folder that cannot be written, there may be no such token
        return False


def sign_in(request: Request, purpose: str, path: str = "/") -> Response:
    """Move a right token from the URL into a cookie, so that it is not bookmarked or shared with a link."""
    response = redirect(request, str(request.url.remove_query_params("token").replace(scheme="", netloc="")))
    public = urlsplit(base_of(request))
    if holds_token(request, purpose):
        response.set_cookie(
            _cookie_name(request, purpose),
            searcher_of(request).token(purpose),
            max_age=_REMEMBERED_SECONDS,
            path=public.path + path,
            httponly=True,
            secure=(public.scheme or request.url.scheme) == "https",
        )
    return response


def _cookie_name(request: Request, purpose: str) -> str:
    """Cookies ignore ports, and one machine may run several search engines."""
    return f"gleanery-{purpose}-{request.scope['server'][1]}"
