"""What other pages call each page."""

from functools import lru_cache

import numpy as np

from gleanery.build.corpus import Corpus, Links
from gleanery.reading.summary import link_table

PER_PAGE = 16


class Anchors:
    """Each page's most used anchors. They are chosen by hash, and read only for the pages that need indexing."""

    def __init__(self, corpus: Corpus, links: Links) -> None:
        self._corpus = corpus
        links = links.where((links.anchors != 0) & (links.sources != links.targets))
        pairs, first, uses = np.unique(
            links.targets.astype(np.int64) << 32 | links.anchors, return_index=True, return_counts=True
        )
        targets = pairs >> 32
        place_by_use = np.empty(len(pairs), np.intp)
        place_by_use[np.lexsort((-uses, targets))] = np.arange(len(pairs))
        chosen = first[place_by_use - np.searchsorted(targets, targets) < PER_PAGE]
        self._links = links.where(chosen)
        self._starts = np.searchsorted(self._links.targets, np.arange(len(corpus) + 1))
        self._written_on = lru_cache(512)(self._read)
        self.digests: list[int] = (
            np.bincount(self._links.targets, self._links.anchors, len(corpus)).astype(int).tolist()
        )

    def text(self, page: int) -> str:
        span = slice(*self._starts[page : page + 2])
        uses = zip(self._links.sources[span].tolist(), self._links.anchors[span].tolist(), strict=True)
        return "\n".join(self._written_on(source)[anchor].lower() for source, anchor in uses)

    def _read(self, source: int) -> dict[int, str]:
        shelves, item = self._corpus.shelves, self._corpus.items[source]
        return dict(zip(link_table(shelves.links(item))["anchor"].tolist(), shelves.anchors(item), strict=True))
