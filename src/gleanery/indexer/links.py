"""Find the links between a corpus's pages, turn them round by target, and rank the pages."""

from functools import lru_cache
from itertools import pairwise
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from gleanery.graph.links import NO_CREDIT, Numbers
from gleanery.graph.rank import Scores, inflow, settle
from gleanery.indexer.corpus import Corpus
from gleanery.indexer.tasks import Partition, Tasks
from gleanery.parse.cache import CacheLocation, ParseCache
from gleanery.parse.summary import link_table
from gleanery.records import Trait
from gleanery.runners.batches import even_batches

LINKS_PER_BYTE = 1 / 8
"""Sizes a partition of links by the build's task size."""
ANCHORS_PER_PAGE = 16


class LinkGraph(NamedTuple):
    """A graph is parallel arrays, with an element for each link."""

    sources: Numbers
    targets: Numbers
    anchors: NDArray[np.uint32]
    """A hash of the anchor, or 0 where it says nothing of its target."""

    def where(self, which: NDArray[np.bool_] | NDArray[np.intp] | slice) -> "LinkGraph":
        return LinkGraph(self.sources[which], self.targets[which], self.anchors[which])


class Inlinks(NamedTuple):
    """These links lead to one range of pages."""

    first: int
    end: int
    links: LinkGraph
    shares: Scores
    """Of its source's rank, that each link hands on."""


class _Numbering(NamedTuple):
    sorted_keys: NDArray[np.int64]
    numbers: Numbers


class _Pages(NamedTuple):
    cache: ParseCache
    numbering: Partition[_Numbering]
    numbers: Numbers
    places: list[CacheLocation]


def find_links(corpus: Corpus, tasks: Tasks) -> LinkGraph:
    """Those that count as a recommendation, in the order of their sources."""
    keys, numbers = np.fromiter(corpus.by_key, np.int64), np.fromiter(corpus.by_key.values(), np.int32)
    numbering = tasks.share(_Numbering(keys[order := keys.argsort()], numbers[order]))
    # LinkGraph are a small part of a page, so a task takes more pages.
    jobs = [
        _Pages(corpus.cache, numbering, np.array(batch, np.int32), [corpus.places[page] for page in batch])
        for batch in even_batches(corpus.as_stored(range(len(corpus))), corpus.weight, 2 * tasks.task_bytes)
    ]
    links = joined(tasks.map(_links_of, jobs))
    return links.where(links.sources.argsort(kind="stable"))


def joined(parts: list[LinkGraph]) -> LinkGraph:
    empty = LinkGraph(np.zeros(0, np.int32), np.zeros(0, np.int32), np.zeros(0, np.uint32))
    return LinkGraph(*map(np.concatenate, zip(empty, *parts, strict=True)))


def reverse(count: int, links: LinkGraph, shares: Scores, tasks: Tasks) -> list[Partition[Inlinks]]:
    """Partition the links by target, into ranges of pages with about as many links each."""
    in_links = np.bincount(links.targets, minlength=count).cumsum()
    pieces = int(len(shares) / (tasks.task_bytes * LINKS_PER_BYTE)) + 1
    bounds = np.unique([0, *in_links.searchsorted(np.arange(1, pieces) * len(shares) / pieces), count]).tolist()
    ranges = ((first, end, (links.targets >= first) & (links.targets < end)) for first, end in pairwise(bounds))
    return [tasks.share(Inlinks(first, end, links.where(inside), shares[inside])) for first, end, inside in ranges]


def rank(count: int, partitions: list[Partition[Inlinks]], tasks: Tasks) -> Scores:
    """Each round of PageRank is one map over the partitions."""
    try:
        return settle(count, lambda rank: np.concatenate(tasks.runner.map(_inflow, [(p, rank) for p in partitions])))
    finally:
        _edges.cache_clear()


def most_used_anchors(partitions: list[Partition[Inlinks]], tasks: Tasks) -> LinkGraph:
    """One link for each of a page's commonest anchors, in the order of their targets."""
    return joined(tasks.map(_most_used_anchors, partitions))


def _links_of(job: _Pages) -> LinkGraph:
    keys, numbers = job.numbering.load()
    tables = [job.cache.links(place) for place in job.places]
    table = link_table(b"".join(tables))
    sources = job.numbers.repeat([len(packed) // table.itemsize for packed in tables])
    places = keys.searchsorted(table["key"]).clip(max=len(keys) - 1)
    anchors = np.where(table["traits"] & Trait.NEXT.value, 0, table["anchor"])
    counts = (keys[places] == table["key"]) & (table["traits"] & NO_CREDIT == 0)
    return LinkGraph(sources, numbers[places], anchors).where(counts)


def _inflow(job: tuple[Partition[Inlinks], Scores]) -> Scores:
    partition, rank = job
    return inflow(rank, *_edges(partition))


@lru_cache(8)
def _edges(partition: Partition[Inlinks]) -> tuple[NDArray[np.intp], NDArray[np.intp], Scores, int]:
    first, end, links, shares = partition.load()
    return links.sources.astype(np.intp), (links.targets - first).astype(np.intp), shares, end - first


def _most_used_anchors(partition: Partition[Inlinks]) -> LinkGraph:
    links = partition.load().links
    links = links.where(links.anchors != 0)
    pairs, first, uses = np.unique(
        links.targets.astype(np.int64) << 32 | links.anchors, return_index=True, return_counts=True
    )
    targets = pairs >> 32
    place_by_use = np.empty(len(pairs), np.intp)
    place_by_use[np.lexsort((-uses, targets))] = np.arange(len(pairs))
    return links.where(first[place_by_use - targets.searchsorted(targets) < ANCHORS_PER_PAGE])
