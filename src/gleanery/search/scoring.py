"""The scores that every match gets: BM25F for its words, and a prior for the page itself."""

from math import log

import numpy as np

from gleanery.index.analysis import Pattern
from gleanery.index.arrays import Floats, Integers, run_bounds
from gleanery.index.catalog import Catalog
from gleanery.index.segment import ZONES, Zone
from gleanery.index.table import Table

_SATURATION = 1.8
_LENGTH_EFFECT = 0.7
_ZONE_WEIGHTS = {Zone.TITLE: 3.0, Zone.TEXT: 1.0, Zone.HEADINGS: 1.5, Zone.DESCRIPTION: 0.7, Zone.ANCHORS: 2.0}

_AUTHORITY = 0.15
_RELEVANCE = 0.2
_FRESHNESS = 0.05
_HALF_LIFE_YEARS = 2
_LIST = 0.6


def rarity(frequency: int, pages: int) -> float:
    """Inverse document frequency, as Lucene has it."""
    return log(1 + (pages - frequency + 0.5) / (frequency + 0.5))


class Scorer:
    """BM25F (Robertson, Zaragoza and Taylor 2004): weigh and sum a word's counts in each zone, then saturate.

    It is the only part of ranking that depends on the collection as a whole.
    """

    def __init__(self, catalog: Catalog) -> None:
        self._catalog = catalog
        lengths = catalog.lengths
        # The mean is over the pages that have the zone, so that one which few have is not held against them.
        means = np.maximum(lengths.sum(axis=0), 1) / np.maximum(np.count_nonzero(lengths, axis=0), 1)
        weights = np.array([_ZONE_WEIGHTS[zone] for zone in Zone])
        self._slot_weights = (weights / (1 - _LENGTH_EFFECT + _LENGTH_EFFECT * lengths / means)).ravel()
        self.prior: Floats = np.prod(list(prior_factors(catalog.table).values()), axis=0, dtype=np.float64)

    def score(self, pattern: Pattern) -> tuple[Integers, Floats, float]:
        """The pages that hold a pattern, how strongly each does from 0 to 1, and the pattern's rarity."""
        slots, counts = self._catalog.postings(pattern)
        pages = slots // ZONES
        firsts = run_bounds(pages)[:-1]
        strengths = np.add.reduceat(self._slot_weights[slots] * counts, firsts)
        return pages[firsts], strengths / (strengths + _SATURATION), rarity(len(firsts), len(self._catalog))


def prior_factors(table: Table, pages: Integers | slice = slice(None)) -> dict[str, Floats]:
    """What a page's score is multiplied by, whatever the query."""
    # Age counts from the newest page, not from today, so that a snapshot always answers alike.
    days = table.days[pages]
    age = _years(table.days.max(initial=0)) - _years(days)
    return {
        "authority": 1 + _AUTHORITY * table.authority[pages],
        "relevance": 1 - _RELEVANCE * (1 - table.relevance[pages]),
        "freshness": 1 + _FRESHNESS * np.where(days > 0, 2 * 0.5 ** (age / _HALF_LIFE_YEARS) - 1, 0),
        "spam": 1 - table.spam[pages],
        "list": np.where(table.is_list[pages], _LIST, 1.0),
    }


def _years(days: Integers) -> Floats:
    return days // 10_000 + days // 100 % 100 / 12
