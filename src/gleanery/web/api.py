"""These routes are the JSON API. Each route's docstring is its entry in the API's documentation."""

from time import time

from fastapi import APIRouter, Request, Response
from msgspec import Struct

from gleanery.queries import Count, Results
from gleanery.web import answers
from gleanery.web.openapi import operation
from gleanery.web.parameters import Browse, PageAddress, Search, Typing, Values, parse
from gleanery.web.rendering import as_json, searcher_of
from gleanery.web.tokens import snapshot_for

router = APIRouter()


class Suggestions(Struct, frozen=True):
    """These are ways to finish a search, the best first."""

    suggestions: list[str]


class Health(Struct, frozen=True):
    """This names the snapshot being served, and gives its age in seconds."""

    snapshot: str
    built_at: float
    age: float


@router.get("/api/search", openapi_extra=operation(Results, Search))
async def search(request: Request) -> Response:
    """Search, with snippets and facet counts. A snippet is escaped HTML; every other string is plain text."""
    snapshot, asked = snapshot_for(request), parse(request, Search)
    return as_json(await answers.search(request, snapshot, asked, asked.query()))


@router.get("/api/suggest", openapi_extra=operation(Suggestions, Typing))
async def suggest(request: Request) -> Response:
    """Complete a search that is being typed."""
    return as_json(Suggestions(await answers.suggest(snapshot_for(request), parse(request, Typing).q)))


@router.get("/api/values", openapi_extra=operation(list[Count], Values, Search))
async def values(request: Request) -> Response:
    """List or search one facet's values among the matches of a search."""
    snapshot = snapshot_for(request)
    return as_json(await answers.values(snapshot, parse(request, Search, Values), parse(request, Values, Search)))


@router.get("/api/browse", openapi_extra=operation(Results, Browse))
async def browse(request: Request) -> Response:
    """List the pages in a band of relevance to a topic, best first."""
    return as_json(await answers.browse(request, snapshot_for(request), parse(request, Browse)))


@router.get("/api/page", openapi_extra=operation(answers.PageText, PageAddress))
def page(request: Request) -> Response:
    """Read the stored text of one page."""
    return as_json(answers.page(snapshot_for(request), parse(request, PageAddress)))


@router.get("/healthz", openapi_extra=operation(Health))
async def health(request: Request) -> Response:
    """Answer 200 once a snapshot is loaded, and 503 before. It needs no token."""
    snapshot = searcher_of(request).served()
    return as_json(Health(snapshot.id, snapshot.built_at, time() - snapshot.built_at))
