"""The pages that searchers see. They take the same parameters as the API."""

from urllib.parse import urlsplit

from fastapi import APIRouter, Request, Response
from starlette.concurrency import run_in_threadpool

from gleanery.queries import Count, Results
from gleanery.web import answers
from gleanery.web.parameters import Browse, PageAddress, Search, Values, parse
from gleanery.web.rendering import base_of, render
from gleanery.web.tokens import sign_in, snapshot_for

router = APIRouter()


@router.get("/")
async def search_page(request: Request) -> Response:
    if "token" in request.query_params:
        return sign_in(request, "search")
    snapshot = snapshot_for(request)
    search, lookup = parse(request, Search), parse(request, Values)
    results = await answers.search(request, snapshot, search.query())
    facets = _worth_showing(results, search)
    if lookup.facet in facets:
        facets[lookup.facet] = await answers.values(snapshot, search, lookup)
    return render(
        request,
        "search.html",
        search=search,
        results=results,
        facets=facets,
        lookup=lookup,
        topics=snapshot.topics,
        built_at=snapshot.built_at,
    )


@router.get("/browse")
async def browse_page(request: Request) -> Response:
    snapshot, browse = snapshot_for(request), parse(request, Browse)
    return render(
        request,
        "browse.html",
        browse=browse,
        search=Search(),
        results=await answers.browse(snapshot, browse),
        topics=snapshot.topics,
        bands=await run_in_threadpool(snapshot.bands, browse.topic or None),
        built_at=snapshot.built_at,
    )


@router.get("/cached")
def cached_page(request: Request) -> Response:
    return render(request, "cached.html", page=answers.page(snapshot_for(request), parse(request, PageAddress)))


@router.get("/embed")
async def embed_page(request: Request) -> Response:
    return render(request, "embed.html", search=parse(request, Search))


@router.get("/robots.txt")
async def robots(request: Request) -> Response:
    """Filters combine without end, and the cached text is other people's: crawlers get the front page and feeds."""
    root = urlsplit(base_of(request)).path
    rules = f"User-agent: *\nAllow: {root}/$\nAllow: {root}/feed\nDisallow: {root}/\n"
    return Response(rules, media_type="text/plain")


def _worth_showing(results: Results, search: Search) -> dict[str, list[Count]]:
    """A facet whose every value is on every result narrows nothing."""
    chosen = {name for name, _ in search.filters()}
    return {
        name: counts
        for name, counts in results.facets.items()
        if name in chosen or any(each.count < results.total for each in counts)
    }
