"""These routes give the pages that searchers see. They take the same parameters as the API.

A link to a page may gain parameters on its travels, so an unknown one is named on the page and stops nothing.
"""

import re
from urllib.parse import urlsplit

from fastapi import APIRouter, Request, Response
from msgspec.structs import replace
from starlette.concurrency import run_in_threadpool

from gleanery.fragments import locate
from gleanery.markdown import link_target
from gleanery.queries import MAX_TEXT, Count, Results
from gleanery.search.highlighting import find_marks
from gleanery.web import answers, links
from gleanery.web.page_html import page_html
from gleanery.web.parameters import Bounds, Browse, PageAddress, Search, Typing, Values, parse, unknown
from gleanery.web.rendering import base_of, reachable, redirect, render
from gleanery.web.tokens import sign_in, snapshot_for

_LANGUAGE_TAG = re.compile(r"(?:^|,)\s*([A-Za-z]{2,3}(?:-\w{1,8})*)")
_MOST_LANGUAGES = 8

router = APIRouter()


@router.get("/")
async def search_page(request: Request) -> Response:
    if "token" in request.query_params:
        return sign_in(request, "search")
    snapshot = snapshot_for(request)
    search, lookup = parse(request, Search, strict=False), parse(request, Values, strict=False)
    query = replace(search.query(), languages=search.language or _languages(request))
    results = await answers.search(request, snapshot, search, query)
    facets = filters_to_show(results, search)
    if lookup.facet in facets and not results.partial:
        facets[lookup.facet] = await answers.values(snapshot, search, lookup)
    return render(
        request,
        "search.html",
        search=search,
        results=results,
        facets=facets,
        lookup=lookup,
        ignored=unknown(request, Search, Values),
        topics=snapshot.topics,
        built_at=snapshot.built_at,
    )


@router.get("/range")
async def apply_range(request: Request) -> Response:
    search, bounds = parse(request, Search, Bounds), parse(request, Bounds, Search)
    return redirect(request, f"{links.bounded(search, bounds.facet, bounds.low, bounds.high)}#results")


@router.get("/browse")
async def browse_page(request: Request) -> Response:
    snapshot, browse = snapshot_for(request), parse(request, Browse, strict=False)
    return render(
        request,
        "browse.html",
        browse=browse,
        search=Search(),
        results=await answers.browse(request, snapshot, browse),
        ignored=unknown(request, Browse),
        topics=snapshot.topics,
        bands=await run_in_threadpool(snapshot.bands, browse.topic or None),
        built_at=snapshot.built_at,
    )


@router.get("/cached")
def cached_page(request: Request) -> Response:
    """Show a page's stored text with the words of `q` marked, opened at the place that its link names."""
    snapshot, words = snapshot_for(request), parse(request, Typing, strict=False).q[:MAX_TEXT]
    url, _, fragment = parse(request, PageAddress, strict=False).url.partition("#")
    if (stored := snapshot.engine.structured_page(url)) is None:
        raise answers.not_found(url)
    entry, text, structure = stored
    marks = find_marks(text, words, entry.lang) if words.strip() else []
    place = locate(fragment, text, structure)
    landing = next((start for start, _ in marks if start > len(entry.title)), None) if place is None else place

    def resolve(href: str) -> str | None:
        return (target := link_target(entry.url, href)) and reachable(request, target)

    body = page_html(entry.title, text, structure, marks, landing, resolve)
    return render(request, "cached.html", page=entry, body=body)


@router.get("/embed")
async def embed_page(request: Request) -> Response:
    return render(request, "embed.html", search=parse(request, Search).chosen())


@router.get("/robots.txt")
async def robots(request: Request) -> Response:
    """Filters combine without end, and the cached text is other people's: crawlers get the front page and feeds."""
    root = urlsplit(base_of(request)).path
    rules = f"User-agent: *\nAllow: {root}/$\nAllow: {root}/feed\nDisallow: {root}/\n"
    return Response(rules, media_type="text/plain")


def filters_to_show(results: Results, search: Search) -> dict[str, list[Count]]:
    """A filter that every result passes narrows nothing, and is left out unless it is in use."""
    in_use = {name.removeprefix("-").casefold() for name, _ in search.filters()}
    dividing = {name for name, span in results.ranges.items() if span.low < span.high}
    dividing |= {name for name, counts in results.facets.items() if any(each.count < results.total for each in counts)}
    if "language" in results.facets:
        dividing.discard("lang")  # the same languages, as codes
    return {
        name: results.facets.get(name, [])
        for name in [*results.facets, *results.ranges]
        if name in dividing or name.casefold() in in_use
    }


def _languages(request: Request) -> tuple[str, ...]:
    """Browsers list them best first."""
    return tuple(_LANGUAGE_TAG.findall(request.headers.get("accept-language", "").lower())[:_MOST_LANGUAGES])
