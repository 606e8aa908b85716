"""Mine each site's filters, and give every searchable page its own."""

from collections import defaultdict
from dataclasses import dataclass
from typing import NamedTuple

from gleanery import urls
from gleanery.facets.findings import DrillDown, Label, SiteFacets
from gleanery.facets.merge import merge
from gleanery.facets.mining import mine
from gleanery.facets.options import FacetOptions
from gleanery.indexer.corpus import Corpus
from gleanery.indexer.selection import Selection
from gleanery.indexer.tasks import Tasks
from gleanery.parse.cache import CacheLocation, ParseCache
from gleanery.records import Facets
from gleanery.runners.batches import even_batches


@dataclass(frozen=True, slots=True)
class Filters:
    """By URL, but for the graphs, which are by host."""

    facets: dict[str, Facets]
    labels: dict[str, tuple[Label, ...]]
    lists: set[str]
    graphs: dict[str, tuple[DrillDown, ...]]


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


def find_filters(corpus: Corpus, selection: Selection, options: FacetOptions, tasks: Tasks) -> Filters:
    # A site is mined whole, so the largest start first.
    sites = sorted(_sites(corpus, selection), key=_Site.weight, reverse=True)
    groups = even_batches(sites, _Site.weight, tasks.task_bytes)
    mined = (site for found in tasks.map(_mine, [(corpus.cache, group) for group in groups]) for site in found)
    labels: dict[str, tuple[Label, ...]] = {}
    lists: set[str] = set()
    graphs = {}
    for site, found in zip(sites, mined, strict=True):
        for url, own in found.labels.items():
            labels[url] = labels.get(url, ()) + own
        lists |= found.lists
        graphs[site.host] = found.graph

    given = {corpus.urls[page]: _imported(corpus, selection, page) for page in selection.searchable}
    return Filters(merge(given, {url: labels[url] for url in labels if url in given}, options), labels, lists, graphs)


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


def _mine(job: tuple[ParseCache, list[_Site]]) -> list[SiteFacets]:
    cache, sites = job

    def mine_site(site: _Site) -> SiteFacets:
        pages = map(cache.page, site.places)
        return mine(pages, lambda url: site.pages.get(urls.key(url)), lambda url: site.originals.get(url, url))

    return [mine_site(site) for site in sites]


def _imported(corpus: Corpus, selection: Selection, page: int) -> Facets:
    """The facets that came with a document and its copies. What an HTML page declares is mined with its site."""
    facets: Facets = {}
    for facts in (corpus.facts[member] for member in (page, *selection.copies.get(page, ()))):
        if not facts.has_outline:
            for name, values in facts.facets.items():
                facets[name] = tuple(dict.fromkeys(facets.get(name, ()) + values))
    return facets
