"""Present the pages of a build to the topic model."""

from collections import defaultdict
from collections.abc import Callable, Collection, Iterator, Sequence
from dataclasses import dataclass
from functools import cached_property

import numpy as np
from numpy.typing import NDArray

from gleanery import urls
from gleanery.records import Page
from gleanery.topic.features import FeatureMatrix, Numbers, TopicFeatures

BATCH = 5000


@dataclass(frozen=True)
class TopicCorpus:
    """A collection's pages, known by their numbers."""

    urls: Sequence[str]
    features: Sequence[TopicFeatures]
    page: Callable[[int], Page]
    """Called for a few pages, or for all if a topic has terms or exclusions."""
    sources: NDArray[np.int32]
    targets: NDArray[np.int32]
    seeds: Collection[int] = ()
    is_imported: Callable[[int], bool] = lambda page: False

    def stack(self, numbers: Numbers) -> FeatureMatrix:
        return FeatureMatrix.stack([self.features[number] for number in numbers.tolist()])

    @cached_property
    def keys(self) -> NDArray[np.int64]:
        return np.array([urls.key(url) for url in self.urls])

    @cached_property
    def sites(self) -> dict[str, Numbers]:
        """The pages of each site, in the order of their keys.

        Keys are hashes, so the first pages make a random sample that changes little as the site grows.
        """
        sites = defaultdict(list)
        for number in np.argsort(self.keys).tolist():
            sites[urls.site(self.urls[number])].append(number)
        return {site: np.array(pages) for site, pages in sites.items()}

    def links_among(self, pages: Numbers) -> tuple[Numbers, Numbers]:
        """The links between some of the pages, which are renumbered in the order given."""
        places, (order, starts) = np.full(len(self.urls), -1, np.intp), self._by_source
        places[pages] = np.arange(len(pages))
        links = np.concatenate([order[:0], *(order[starts[page] : starts[page + 1]] for page in pages.tolist())])
        sources, targets = places[self.sources[links]], places[self.targets[links]]
        return sources[targets >= 0], targets[targets >= 0]

    @cached_property
    def _by_source(self) -> tuple[Numbers, list[int]]:
        """The links in the order of their sources, and where each page's start."""
        order = np.argsort(self.sources, kind="stable")
        return order, np.searchsorted(self.sources[order], np.arange(len(self.urls) + 1)).tolist()


def batches(numbers: Numbers) -> Iterator[Numbers]:
    return (numbers[start : start + BATCH] for start in range(0, len(numbers), BATCH))
