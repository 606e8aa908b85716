"""These routes serve feed readers and browsers' address bars, with paged Atom (RFC 4287, RFC 5005) and OpenSearch."""

from urllib.parse import urlencode

from fastapi import APIRouter, Request, Response
from msgspec.structs import replace

from gleanery.queries import MAX_WINDOW, Hit
from gleanery.search.served import Served
from gleanery.search.stored import require_all
from gleanery.web import answers
from gleanery.web.parameters import Search, Typing, parse
from gleanery.web.rendering import as_json, full_base_of, render
from gleanery.web.tokens import snapshot_for

ENTRIES = 50
_NEWEST = 20

router = APIRouter()


@router.get("/feed")
async def feed(request: Request) -> Response:
    """Give a search's matches, the most recently new or changed first. The reader remembers which it has seen."""
    snapshot, asked = snapshot_for(request), parse(request, Search)
    search = asked.chosen()
    hits, next_offset = await _entries(request, snapshot, search, asked.offset)

    def address(offset: int, token: str | None = request.query_params.get("token")) -> str:
        """A reader of a private feed needs the token on its other pages too."""
        parts = replace(search, offset=offset).query_string(), urlencode({"token": token} if token else {})
        return f"{full_base_of(request)}/feed?{'&'.join(filter(None, parts))}".removesuffix("?")

    relations = {"self": address(asked.offset), "first": address(0)}
    if next_offset:
        relations["next"] = address(next_offset)
    updated = max((hit.changed_at for hit in hits), default=snapshot.built_at)
    return render(
        request, "feed.xml", id=address(0, None), search=search, hits=hits, relations=relations, updated=updated
    )


@router.get("/opensearch.xml")
async def opensearch_description(request: Request) -> Response:
    return render(request, "opensearch.xml")


@router.get("/opensearch/suggest")
async def opensearch_suggestions(request: Request) -> Response:
    typed = parse(request, Typing).q
    return as_json([typed, await answers.suggest(snapshot_for(request), typed)])


async def _entries(request: Request, snapshot: Served, search: Search, offset: int) -> tuple[list[Hit], int | None]:
    """Give one page of a feed, and the offset of the next.

    A first crawl captures pages in no useful order, and most readers read only the first page. So the matches that
    were published last are on that page, whenever they were captured.
    """
    query = replace(search.query(), sort="")
    newest = await answers.matches(request, snapshot, replace(query, order="newest", limit=_NEWEST))
    promoted = {hit.url: hit for hit in newest.hits if hit.date}
    limit = min(ENTRIES + len(promoted), MAX_WINDOW - offset)
    changed = await answers.matches(request, snapshot, replace(query, order="changed", offset=offset, limit=limit))
    require_all(newest)
    require_all(changed)
    hits = [] if offset else [*promoted.values()]
    for hit in changed.hits:
        if hit.url not in promoted:
            if len(hits) == ENTRIES:
                break
            hits.append(hit)
        offset += 1
    hits.sort(key=lambda hit: (int(hit.changed_at), hit.date or "", hit.changed_at), reverse=True)
    return hits, offset if offset < min(changed.total, MAX_WINDOW) else None
