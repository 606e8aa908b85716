"""These functions ask a snapshot what the API and the pages both ask, without holding up the event loop."""

from http import HTTPStatus

from fastapi import HTTPException, Request
from msgspec import Struct
from msgspec.structs import replace
from starlette.concurrency import run_in_threadpool

from gleanery.queries import Count, Query, Results
from gleanery.records import Facets
from gleanery.search.served import Served
from gleanery.urls import LOCAL
from gleanery.web.dispatch import Dispatcher
from gleanery.web.parameters import Browse, PageAddress, Search, Values
from gleanery.web.rendering import base_of, reachable, searcher_of


class PageText(Struct, frozen=True):
    """This is the text that the index holds of one page."""

    url: str
    title: str
    text: str
    lang: str
    date: str | None
    facets: Facets
    checked_at: float


async def matches(request: Request, snapshot: Served, query: Query) -> Results:
    dispatcher: Dispatcher = request.app.state.dispatcher
    return _with_file_links(request, await dispatcher.search(snapshot.engine, query))


async def search(request: Request, snapshot: Served, asked: Search, query: Query) -> Results:
    """A visitor's own search goes into the search log, and may have sponsors' links beside it."""
    results = await matches(request, snapshot, query)
    request.scope["searched"] = asked, results.total  # for `monitor`
    results = searcher_of(request).with_sponsors(query, results)
    if results.sponsored and (base := base_of(request)):
        return replace(
            results, sponsored=[replace(each, click_url=base + each.click_url) for each in results.sponsored]
        )
    return results


async def suggest(snapshot: Served, typed: str) -> list[str]:
    engine = snapshot.engine
    return await run_in_threadpool(engine.suggest, typed) if engine.is_remote else engine.suggest(typed)


async def values(snapshot: Served, among: Search, lookup: Values) -> list[Count]:
    return await run_in_threadpool(snapshot.engine.facet_values, among.query(), lookup.facet, lookup.find)


async def browse(request: Request, snapshot: Served, band: Browse) -> Results:
    results = await run_in_threadpool(snapshot.browse, band.topic or None, band.min, band.max, band.limit, band.offset)
    return _with_file_links(request, results)


def page(snapshot: Served, address: PageAddress) -> PageText:
    if (stored := snapshot.engine.page(address.url.partition("#")[0])) is None:
        raise not_found(address.url)
    entry, text = stored
    return PageText(entry.url, entry.title, text, entry.lang, entry.date or None, entry.facets, entry.checked_at)


def not_found(url: str) -> HTTPException:
    return HTTPException(HTTPStatus.NOT_FOUND, f"{url} is not among the searchable pages.")


def _with_file_links(request: Request, results: Results) -> Results:
    if not any(hit.url.startswith(LOCAL) for hit in results.hits):
        return results
    return replace(results, hits=[replace(hit, link=reachable(request, hit.link or hit.url)) for hit in results.hits])
