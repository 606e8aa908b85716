"""The scores that every match gets: BM25F for its words, and a prior for the page itself."""

from math import log

import numpy as np

from gleanery.index.analysis import Pattern
from gleanery.index.arrays import Floats, Integers, run_bounds
from gleanery.index.catalog import Catalog
from gleanery.index.directory import Directory
from gleanery.index.segment import ZONES, Zone
from gleanery.index.table import Table
from gleanery.queries import Intent

_SATURATION = 1.8
_LENGTH_EFFECT = 0.7
_ZONE_WEIGHTS = {Zone.TITLE: 3.0, Zone.TEXT: 1.0, Zone.HEADINGS: 1.5, Zone.DESCRIPTION: 0.7, Zone.ANCHORS: 2.0}

_AUTHORITY = 0.1
_RELEVANCE = 0.2
_FRESHNESS = 0.05
_HALF_LIFE_YEARS = 2
_LIST = 0.6
_FILE, _ITEM = 1.5, 1.15


def rarity(frequency: int, pages: int) -> float:
    """Inverse document frequency, as Lucene has it."""
    return log(1 + (pages - frequency + 0.5) / (frequency + 0.5))


class Scorer:
    """BM25F (Robertson, Zaragoza and Taylor 2004): weigh and sum a word's counts in each zone, then saturate."""

    def __init__(self, catalog: Catalog) -> None:
        self._catalog = catalog
        weights = np.array([_ZONE_WEIGHTS[zone] for zone in Zone])
        relative_lengths = catalog.lengths / np.array(catalog.header.norms.zone_lengths)
        self._slot_weights = (weights / (1 - _LENGTH_EFFECT + _LENGTH_EFFECT * relative_lengths)).ravel()
        factors = prior_factors(catalog, np.arange(len(catalog))).values()
        self.prior: Floats = np.prod(list(factors), axis=0, dtype=np.float64)

    def strengths(self, pattern: Pattern) -> tuple[Integers, Floats]:
        """The pages that hold a pattern, and how strongly each does, from 0 to 1."""
        slots, counts = self._catalog.postings(pattern)
        pages = slots // ZONES
        firsts = run_bounds(pages)[:-1]
        weighed = np.add.reduceat(self._slot_weights[slots] * counts, firsts)
        return pages[firsts], weighed / (weighed + _SATURATION)


def prior_factors(directory: Directory, pages: Integers) -> dict[str, Floats]:
    """What a page's score is multiplied by, whatever the query."""
    table, days = directory.table, directory.table.days[pages]
    # Age counts from the newest page, not from today, so that a snapshot always answers alike.
    age = _years(np.array(directory.header.norms.latest_day)) - _years(days)
    return {
        "authority": 1 + _AUTHORITY * table.authority[pages],
        "relevance": 1 - _RELEVANCE * (1 - table.relevance[pages]),
        "freshness": 1 + _FRESHNESS * np.where(days > 0, 2 * 0.5 ** (age / _HALF_LIFE_YEARS) - 1, 0),
        "spam": 1 - table.spam[pages],
        "list": np.where(table.is_list[pages], _LIST, 1.0),
    }


def intent_factor(table: Table, pages: Integers, intent: Intent) -> Floats:
    """Someone who wants to get something is shown files first, then pages of single items."""
    if intent != "transactional":
        return np.ones(len(pages))
    return np.where(table.is_file[pages], _FILE, np.where(table.has_attributes[pages], _ITEM, 1.0))


def _years(days: Integers) -> Floats:
    return days // 10_000 + days // 100 % 100 / 12
