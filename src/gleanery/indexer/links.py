"""Find the links between a corpus's pages. They stay with the partition of their sources, and are never gathered."""

from collections.abc import Iterator
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from gleanery.graph.links import NO_CREDIT, Numbers
from gleanery.index.arrays import NOWHERE, Numbering
from gleanery.indexer.corpus import Corpus, Mask, Pages
from gleanery.indexer.shared import Shared, SharedNumbering
from gleanery.indexer.tasks import Tasks
from gleanery.parse.summary import link_table
from gleanery.records import Trait
from gleanery.store.files import Store

_PAGES_AT_ONCE = 2000


class LinkGraph(NamedTuple):
    """A graph is parallel arrays, with an element for each link, in the order of their sources."""

    sources: Numbers
    targets: Numbers
    anchors: NDArray[np.uint32]
    """A hash of the anchor, or 0 where it says nothing of its target."""
    positions: Numbers
    """Among all the links of its source."""

    def where(self, which: Mask | NDArray[np.intp]) -> "LinkGraph":
        return LinkGraph(self.sources[which], self.targets[which], self.anchors[which], self.positions[which])


class PartitionedLinks(NamedTuple):
    """There is a `LinkGraph` for each partition."""

    store: Store
    graphs: list[Shared]

    def pairs(self) -> Iterator[tuple[Numbers, Numbers]]:
        """The sources and targets, a partition at a time."""
        return (graph.load(self.store, LinkGraph)[:2] for graph in self.graphs)


def find_links(corpus: Corpus, numbering: SharedNumbering, tasks: Tasks) -> PartitionedLinks:
    tasks.begin("Following links")
    return PartitionedLinks(tasks.store, tasks.map_shared(_links_of, [(part, numbering) for part in corpus.partitions]))


def links_of(pages: Pages, numbering: Numbering) -> LinkGraph:
    """The links that count as a recommendation, and lead to a page that has a number."""
    graphs = []
    for start in range(0, len(pages), _PAGES_AT_ONCE):
        tables = [pages.cache.links(place) for place in pages.places[start : start + _PAGES_AT_ONCE]]
        table = link_table(b"".join(tables))
        degrees = np.array([len(packed) // table.itemsize for packed in tables])
        positions = (np.arange(len(table)) - (degrees.cumsum() - degrees).repeat(degrees)).astype(np.int32)
        sources, targets = pages.numbers[start : start + _PAGES_AT_ONCE].repeat(degrees), numbering.of(table["key"])
        anchors = np.where(table["traits"] & Trait.NEXT.value, 0, table["anchor"])
        counts = (targets != NOWHERE) & (table["traits"] & NO_CREDIT == 0)
        graphs.append(LinkGraph(sources, targets, anchors, positions).where(counts))
    return LinkGraph(*map(np.concatenate, zip(*graphs, strict=True)))


def _links_of(pages: Pages, numbering: SharedNumbering) -> LinkGraph:
    return links_of(pages, numbering.load(pages.store))
