"""Mine the filters of whole sites, and keep what was found until a site changes."""

from collections import defaultdict
from collections.abc import Collection
from typing import NamedTuple

from msgspec import Raw, Struct, msgpack

from gleanery import urls
from gleanery.facets.findings import SiteFacets
from gleanery.facets.mining import mine
from gleanery.indexer.corpus import Corpus
from gleanery.indexer.selection import Selection
from gleanery.indexer.tasks import Tasks
from gleanery.parse.cache import CacheLocation, ParseCache
from gleanery.runners.batches import even_batches

_CHANGES_WORTH_MINING = 0.02


class MinedSite(Struct, frozen=True, array_like=True):
    """This is what mining found on one host, packed, and how far the host has moved on since."""

    packed: Raw
    pages: int
    has_filters: bool
    changes: int = 0

    def facets(self) -> SiteFacets:
        return msgpack.decode(self.packed, type=SiteFacets)

    def is_due(self, changes: int) -> bool:
        """A site with filters is mined at each change, so that no page lacks its own. Others wait for several."""
        return self.has_filters or self.changes + changes >= _CHANGES_WORTH_MINING * self.pages


class _Site(NamedTuple):
    host: str
    places: list[CacheLocation]
    """Of its pages that have lists or menus."""
    pages: dict[int, str]
    """By URL key: the page that it leads to, through any redirects."""
    originals: dict[str, str]
    """The page that stands for each copy."""

    def weight(self) -> int:
        return sum(place.size for place in self.places)


def mine_sites(
    corpus: Corpus, selection: Selection, hosts: Collection[str] | None, tasks: Tasks
) -> dict[str, MinedSite]:
    """Of these hosts, or else of all, those that have HTML pages."""
    sites = [site for site in _sites(corpus, selection) if hosts is None or site.host in hosts]
    sites.sort(key=_Site.weight, reverse=True)  # a site is mined whole, so the largest start first
    groups = even_batches(sites, _Site.weight, tasks.task_bytes)
    mined = (site for found in tasks.map(_mine, [(corpus.cache, group) for group in groups]) for site in found)
    return {site.host: found for site, found in zip(sites, mined, strict=True)}


def _sites(corpus: Corpus, selection: Selection) -> list[_Site]:
    hosts = [urls.host(url) for url in corpus.urls]
    places = defaultdict(list)
    for page, facts in enumerate(corpus.facts):
        if facts.has_outline:
            places[hosts[page]].append(corpus.places[page])
    pages: defaultdict[str, dict[int, str]] = defaultdict(dict)
    for key, page in corpus.by_key.items():
        pages[hosts[page]][key] = corpus.urls[page]
    originals: defaultdict[str, dict[str, str]] = defaultdict(dict)
    for original, copies in selection.copies.items():
        for copy in copies:
            originals[hosts[copy]][corpus.urls[copy]] = corpus.urls[original]
    return [_Site(host, own, pages[host], originals[host]) for host, own in places.items()]


def _mine(job: tuple[ParseCache, list[_Site]]) -> list[MinedSite]:
    cache, sites = job

    def mine_site(site: _Site) -> MinedSite:
        pages = map(cache.page, site.places)
        found = mine(pages, lambda url: site.pages.get(urls.key(url)), lambda url: site.originals.get(url, url))
        has_filters = bool(found.labels or found.quantities or found.doubtful)
        return MinedSite(Raw(msgpack.encode(found)), len(site.places), has_filters)

    return [mine_site(site) for site in sites]
