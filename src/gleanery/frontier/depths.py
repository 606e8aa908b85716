"""Count the links that lie between a URL and the nearest seed, in whatever order the pages are fetched."""

import re
from collections import deque
from collections.abc import Iterator

import numpy as np
from numpy.typing import NDArray

from gleanery.frontier.crawldb import CrawlDb
from gleanery.frontier.url_record import UrlRecord

TIGHT = 10
"""A limit up to this is meant to shape the crawl. A higher one only guards against traps."""
REMEMBERED_PAGES = 50_000

_PAGING = re.compile(r"\?.*|\d+")


class Depths:
    """Works out the depth of a page's links, and corrects it when a shorter way turns up."""

    def __init__(self, crawldb: CrawlDb, limit: int) -> None:
        self._crawldb = crawldb
        self._is_tight = limit <= TIGHT
        self._seed_sequels: set[int] = set()
        """The later pages of lists that begin at a seed. Depth 0 is for seeds alone, so they have depth 1."""
        self._onward: dict[int, NDArray[np.int64]] = {}

    def below(self, source: UrlRecord) -> int:
        """The depth of a page's ordinary links."""
        return 1 if source.key in self._seed_sequels else source.depth + 1

    def of_next(self, source: UrlRecord, target: UrlRecord) -> int:
        """A list's next page adds no depth. A manual's next chapter does, or a tight limit would hold nothing back."""
        if _PAGING.findall(source.url) == _PAGING.findall(target.url):
            return self.below(source) if self._is_tight else max(source.depth, 1)
        if self.below(source) == 1:
            self._seed_sequels.add(target.key)
        return max(source.depth, 1)

    def shorten(self, source: UrlRecord, links: NDArray[np.int64]) -> Iterator[UrlRecord]:
        """A short cut to a page that was fetched brings nearer all that lies behind it. Gives the URLs that moved."""
        if not self._is_tight or len(self._onward) >= REMEMBERED_PAGES:
            return
        self._onward[source.key] = links
        parents = deque([source])
        while parents:
            parent = parents.popleft()
            depth, keys = self.below(parent), self._onward[parent.key].tolist()
            known = self._crawldb.find(keys)
            for child in (known[key] for key in keys if key in known and known[key].depth > depth):
                self._crawldb.approach(child, depth, child.misses)
                if child.key in self._onward:
                    parents.append(child)
                yield child
