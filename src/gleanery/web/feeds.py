"""What feed readers and browsers' address bars read: Atom (RFC 4287) and OpenSearch."""

from fastapi import APIRouter, Request, Response
from msgspec.structs import replace

from gleanery.web import answers
from gleanery.web.parameters import Search, Typing, parse
from gleanery.web.rendering import as_json, render
from gleanery.web.tokens import snapshot_for

_FEED_ENTRIES = 50

router = APIRouter()


@router.get("/feed")
async def feed(request: Request) -> Response:
    """A search's matches, the most recently new or changed first. The reader remembers which it has seen."""
    snapshot, search = snapshot_for(request), parse(request, Search)
    query = replace(search.query(), order="changed", limit=_FEED_ENTRIES, offset=0)
    hits = (await answers.search(request, snapshot, query)).hits
    updated = hits[0].changed_at if hits else snapshot.built_at
    return render(request, "feed.xml", search=search, hits=hits, updated=updated)


@router.get("/opensearch.xml")
async def opensearch_description(request: Request) -> Response:
    return render(request, "opensearch.xml")


@router.get("/opensearch/suggest")
async def opensearch_suggestions(request: Request) -> Response:
    typed = parse(request, Typing).q
    return as_json([typed, await answers.suggest(snapshot_for(request), typed)])
