"""Mine each site's filters, and give every searchable page its own."""

from collections import defaultdict
from dataclasses import dataclass

from gleanery import urls
from gleanery.build.corpus import NOWHERE, Corpus
from gleanery.build.selection import Selection
from gleanery.facets.findings import DrillDown, Label
from gleanery.facets.merge import merge
from gleanery.facets.mining import mine
from gleanery.facets.options import FacetOptions
from gleanery.records import Facets


@dataclass(frozen=True, slots=True)
class Filters:
    """By URL, but for the graphs, which are by host."""

    facets: dict[str, Facets]
    labels: dict[str, tuple[Label, ...]]
    lists: set[str]
    graphs: dict[str, tuple[DrillDown, ...]]


def find_filters(corpus: Corpus, selection: Selection, options: FacetOptions) -> Filters:
    def stand_in(url: str) -> str | None:
        page = corpus.number(url)
        return None if page == NOWHERE else corpus.urls[selection.kept[page]]

    by_host = defaultdict(list)
    for page, facts in enumerate(corpus.facts):
        if facts.has_outline:
            by_host[urls.host(corpus.urls[page])].append(page)
    labels: dict[str, tuple[Label, ...]] = {}
    lists: set[str] = set()
    graphs = {}
    for host, pages in by_host.items():
        site = mine(map(corpus.page, pages), stand_in)
        for url, found in site.labels.items():
            labels[url] = labels.get(url, ()) + found
        lists |= site.lists
        graphs[host] = site.graph

    given = {corpus.urls[page]: _declared(corpus, selection, page) for page in selection.searchable}
    mined = {url: found for url, found in labels.items() if url in given}
    return Filters(merge(given, mined, options), labels, lists, graphs)


def _declared(corpus: Corpus, selection: Selection, page: int) -> Facets:
    """What the page says of itself, and what its copies do."""
    facets = corpus.facts[page].facets
    for copy in selection.copies.get(page, ()):
        others = corpus.facts[copy].facets
        facets = facets | {name: tuple(dict.fromkeys(facets.get(name, ()) + others[name])) for name in others}
    return facets
