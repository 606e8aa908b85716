"""Which pages a query's conditions, dates and filters allow, as masks over all pages."""

from collections.abc import Iterable

import numpy as np

from gleanery import urls
from gleanery.index.arrays import Mask
from gleanery.index.catalog import Catalog
from gleanery.queries import Query
from gleanery.search.plan import QueryPlan, TextQuery


def permitted(catalog: Catalog, query: Query, plan: QueryPlan) -> Mask:
    """All that is asked of a match besides its words and the facet filters."""
    pages = _meeting_operators(catalog, plan.condition)
    for earlier in plan.within:
        pages &= _meeting_operators(catalog, earlier)
        if earlier.any_of is not None:
            pages &= _any(catalog, map(catalog.holding, earlier.any_of))
    if query.since or query.until:
        first, last = query.since.replace("-", "").ljust(8, "0"), query.until.replace("-", "").ljust(8, "9")
        pages &= (catalog.table.days >= max(int(first), 1)) & (catalog.table.days <= int(last))
    if plan.like is not None:
        pages[catalog.own([plan.like])] = False
    return pages


def filter_masks(catalog: Catalog, filters: Iterable[tuple[str, str]]) -> dict[str, Mask]:
    """For each facet that is filtered, the pages that have any of its chosen values."""
    chosen: dict[str, list[int]] = {}
    for name, value in filters:
        place = catalog.place_of(name, value)
        chosen.setdefault(name, []).extend([] if place is None else [place])
    return {name: catalog.labelled(places) for name, places in chosen.items()}


def _meeting_operators(catalog: Catalog, condition: TextQuery) -> Mask:
    pages = np.ones(len(catalog), np.bool_)
    for phrase in set(condition.all_of):
        pages &= catalog.holding(phrase)
    for pattern in set(condition.none_of):
        pages &= ~catalog.holding(pattern)
    if condition.sites:
        pages &= _any(catalog, (_on_site(catalog, site) for site in condition.sites))
    for site in condition.excluded_sites:
        pages &= ~_on_site(catalog, site)
    return pages


def _on_site(catalog: Catalog, site: str) -> Mask:
    """A site is a host with its subdomains, on any port unless one is given, and perhaps the start of a path."""
    address = urls.normalise(site if "://" in site else f"http://{site.lstrip('.')}")
    if address is None:
        return np.zeros(len(catalog), np.bool_)
    domain, path = "." + urls.host(address).removeprefix("www."), urls.target(address)
    hosts = {}
    for place in catalog.values_of("site"):
        host = catalog.labels.values[place]
        if f".{host}".endswith(domain) or f".{host}".rpartition(":")[0].endswith(domain):
            hosts[place] = host
    if path == "/":
        return catalog.labelled(list(hosts))
    pages = np.zeros(len(catalog), np.bool_)
    for host in hosts.values():
        for scheme in ("http", "https"):
            pages[catalog.under(f"{scheme}://{host}{path}")] = True
    return pages


def _any(catalog: Catalog, masks: Iterable[Mask]) -> Mask:
    pages = np.zeros(len(catalog), np.bool_)
    for mask in masks:
        pages |= mask
    return pages
