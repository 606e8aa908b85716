"""Anchors are what other pages call a page. They are chosen by hash, and read only for pages that need indexing."""

from collections import defaultdict
from collections.abc import Collection
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from gleanery.indexer.corpus import Corpus
from gleanery.indexer.links import LinkGraph
from gleanery.indexer.tasks import Tasks
from gleanery.parse.cache import CacheLocation, ParseCache
from gleanery.parse.history import editions
from gleanery.parse.summary import link_table
from gleanery.runners.batches import even_batches


class AnchorTable(NamedTuple):
    """The table has a row for each chosen anchor. Pages are known by their URL keys."""

    sources: NDArray[np.int64]
    targets: NDArray[np.int64]
    hashes: NDArray[np.uint32]

    @classmethod
    def of(cls, corpus: Corpus, chosen: LinkGraph) -> "AnchorTable":
        keys = np.array(corpus.keys, np.int64)
        return cls(keys[chosen.sources], keys[chosen.targets], chosen.anchors)

    def where(self, which: NDArray[np.bool_]) -> "AnchorTable":
        return AnchorTable(self.sources[which], self.targets[which], self.hashes[which])

    def naming(self, keys: Collection[int]) -> "AnchorTable":
        return self.where(np.isin(self.targets, np.fromiter(keys, np.int64)))

    def extended(self, other: "AnchorTable") -> "AnchorTable":
        """With the other's anchors for the pages that have none here."""
        other = other.where(~np.isin(other.targets, self.targets))
        sources, targets = np.append(self.sources, other.sources), np.append(self.targets, other.targets)
        return AnchorTable(sources, targets, np.append(self.hashes, other.hashes))

    def digests(self) -> dict[int, int]:
        """For each page, a number that changes when its anchors do."""
        keys, pages = np.unique(self.targets, return_inverse=True)
        return dict(zip(keys.tolist(), np.bincount(pages, self.hashes).astype(np.int64).tolist(), strict=True))

    def texts(self, corpus: Corpus, tasks: Tasks) -> dict[int, str]:
        """For each page, its anchors, one a line."""
        sources, targets, hashes = (column.tolist() for column in self)
        wanted = defaultdict(list)
        for source, anchor in zip(sources, hashes, strict=True):
            wanted[source].append(anchor)
        places = {key: place for key, place in zip(corpus.keys, corpus.places, strict=True) if key in wanted}
        places |= {key: items[-1].place for key, items in editions(corpus.cache, wanted.keys() - places.keys()).items()}

        groups = even_batches(
            sorted(places, key=places.__getitem__), lambda key: places[key].size, 2 * tasks.task_bytes
        )
        jobs = [(corpus.cache, [(places[source], wanted[source]) for source in group]) for group in groups]
        found = {
            source: iter(texts)
            for group, results in zip(groups, tasks.map(_read_anchors, jobs), strict=True)
            for source, texts in zip(group, results, strict=True)
        }
        lines = defaultdict(list)
        for source, target in zip(sources, targets, strict=True):
            if source in found and (text := next(found[source])):
                lines[target].append(text)
        return {target: "\n".join(texts) for target, texts in lines.items()}


def _read_anchors(job: tuple[ParseCache, list[tuple[CacheLocation, list[int]]]]) -> list[list[str]]:
    """An anchor is empty if its page has changed since it was chosen, and no longer has it."""
    cache, requests = job
    found = []
    for place, hashes in requests:
        written = dict(zip(link_table(cache.links(place))["anchor"].tolist(), cache.anchors(place), strict=True))
        found.append([written.get(anchor, "").lower() for anchor in hashes])
    return found
