"""A sponsored link leads here, to be counted and sent on."""

from http import HTTPStatus

from fastapi import APIRouter, HTTPException, Request, Response
from fastapi.responses import RedirectResponse

from gleanery.web.rate_limit import visitor_at
from gleanery.web.rendering import searcher_of

router = APIRouter()

_NOT_STORED = {"Cache-Control": "no-store"}


@router.get("/click/{token}")
def click(request: Request, token: str) -> Response:
    """The destination comes from the ledger, never from the request."""
    if request.method == "HEAD" or "prefetch" in request.headers.get("sec-purpose", ""):
        # A link checker, or a browser that is only guessing and asks again if the visitor does click.
        raise HTTPException(HTTPStatus.FORBIDDEN, "A sponsored link is not fetched ahead of a click.", _NOT_STORED)
    url = searcher_of(request).sponsors.click(token, visitor_at(request.client.host if request.client else ""))
    if url is None:
        raise HTTPException(HTTPStatus.NOT_FOUND, "This sponsored link is not valid, or has been withdrawn.")
    return RedirectResponse(url, HTTPStatus.FOUND, _NOT_STORED)
