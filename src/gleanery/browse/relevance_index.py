"""Browse by relevance, over a HERT for one topic or an M-IBAG for several."""

from collections.abc import Mapping
from dataclasses import dataclass, fields
from typing import Any, Self

import numpy as np
from msgspec import Struct
from numpy.typing import NDArray

from gleanery.browse.discovery import Rpag, Rpat, as_forest
from gleanery.browse.hert import Hert
from gleanery.browse.ibag import Ibag
from gleanery.browse.scores import ANY_TOPIC, FULL_SCORE, NONE, Numbers, Scores, score_bounds, score_table
from gleanery.errors import FormatError, QueryError

LEVELS = 32

_FORMAT = 1
_BANDS = 10
_BAND_WIDTH = FULL_SCORE // _BANDS


class BrowsePage(Struct, frozen=True):
    """Holds one page of the results of browsing."""

    total: int
    pages: list[int]
    relevances: list[float]


class Band(Struct, frozen=True):
    """Browsing with these inclusive bounds finds `count` pages."""

    low: float
    high: float
    count: int


@dataclass(frozen=True)
class RelevanceIndex:
    """Finds pages by relevance. Topics are column numbers; with None, a page counts with its best relevance."""

    forest: Numbers
    band_counts: Numbers
    index: Hert | Ibag

    @classmethod
    def build(cls, relevance: NDArray[np.floating], supports: NDArray[np.bool_], parents: NDArray[np.integer]) -> Self:
        """Index the pages that support a topic. The others serve only as steps on a path.

        `relevance` and `supports` have a row for each page and a column for each topic. `parents` holds the page
        on which each was first found, or -1.
        """
        table, forest = score_table(relevance, supports), as_forest(parents)
        band_counts = np.array([_count_bands(scores) for scores in table.T], np.int32)
        if relevance.shape[1] == 1:
            return cls(forest, band_counts, Hert.build(Rpat.build(table[:, 0], forest), LEVELS))
        return cls(forest, band_counts, Ibag.build(Rpag.build(table, forest), LEVELS, multilevel=True))

    @classmethod
    def from_arrays(cls, arrays: Mapping[str, NDArray[Any]]) -> Self:
        """The arrays are used as they are, so they can be memory-mapped."""
        if arrays["format"].tolist() != [_FORMAT]:
            raise FormatError("The snapshot's relevance repository is in another format. Run `gleanery build`.")
        kind = Hert if "range_index" in arrays else Ibag
        index = kind(**{field.name: arrays[field.name] for field in fields(kind)})
        return cls(arrays["forest"], arrays["band_counts"], index)

    def to_arrays(self) -> dict[str, NDArray[Any]]:
        own = {"format": np.array([_FORMAT]), "forest": self.forest, "band_counts": self.band_counts}
        return own | vars(self.index)

    def browse(
        self, topic: int | None = None, low: float = 0.0, high: float = 1.0, limit: int = 10, offset: int = 0
    ) -> BrowsePage:
        """The pages whose relevance is within inclusive bounds: best first, ties by page number."""
        if not 0 <= low <= high <= 1:
            raise QueryError(f"Relevance from {low} to {high} is no band. Give bounds from 0 to 1, the lower first.")
        if limit < 0 or offset < 0:
            raise QueryError(f"Limit and offset are {limit} and {offset}. Give 0 or more for each.")
        bounds = score_bounds(low, high)
        total, pages, scores = self.index.visit(_column(topic), *bounds).best(*bounds, offset + limit)
        return BrowsePage(total, pages[offset:].tolist(), (scores[offset:] / FULL_SCORE).tolist())

    def bands(self, topic: int | None = None) -> list[Band]:
        """Each tenth of the scale, best first."""
        lows = range(0, FULL_SCORE, _BAND_WIDTH)
        highs = [*(low - 1 for low in lows[1:]), FULL_SCORE]
        bands = zip(lows, highs, self.band_counts[_column(topic)].tolist(), strict=True)
        return [Band(low / FULL_SCORE, high / FULL_SCORE, count) for low, high, count in bands][::-1]

    def path(self, page: int) -> list[int]:
        """The pages by which the crawl reached a page, from its seed to the page itself."""
        steps = [page]
        while (page := int(self.forest[page])) != NONE:
            steps.append(page)
        return steps[::-1]


def _column(topic: int | None) -> int:
    return ANY_TOPIC if topic is None else topic


def _count_bands(scores: Scores) -> NDArray[np.intp]:
    return np.bincount(np.minimum(scores[scores != NONE] // _BAND_WIDTH, _BANDS - 1), minlength=_BANDS)
