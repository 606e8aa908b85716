"""Ask a snapshot the questions that the API and the pages share, without holding up the event loop."""

from http import HTTPStatus

from fastapi import HTTPException, Request
from msgspec import Struct
from msgspec.structs import replace
from starlette.concurrency import run_in_threadpool

from gleanery.queries import Count, Query, Results
from gleanery.records import Facets
from gleanery.search.served import Served
from gleanery.web.dispatch import Dispatcher
from gleanery.web.parameters import Browse, PageAddress, Search, Values
from gleanery.web.rendering import base_of, searcher_of


class StoredPage(Struct, frozen=True):
    url: str
    title: str
    text: str
    lang: str
    date: str | None
    facets: Facets
    checked_at: float


async def search(request: Request, snapshot: Served, query: Query) -> Results:
    dispatcher: Dispatcher = request.app.state.dispatcher
    results = await dispatcher.search(snapshot.engine, query)
    request.state.searched = query, results.total  # for `monitor`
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


async def browse(snapshot: Served, band: Browse) -> Results:
    return await run_in_threadpool(snapshot.browse, band.topic or None, band.min, band.max, band.limit, band.offset)


def page(snapshot: Served, address: PageAddress) -> StoredPage:
    if (stored := snapshot.engine.page(address.url)) is None:
        raise HTTPException(HTTPStatus.NOT_FOUND, f"{address.url} is not among the searchable pages.")
    entry, text = stored
    return StoredPage(entry.url, entry.title, text, entry.lang, entry.date or None, entry.facets, entry.checked_at)
