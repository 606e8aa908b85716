"""A prior is what a page's score is multiplied by, whatever the words of the query."""

from functools import cached_property

import numpy as np

from gleanery.editions import AGE_BITS
from gleanery.index.arrays import Floats, Integers, Records
from gleanery.index.metadata import IndexMetadata
from gleanery.queries import Intent
from gleanery.search.tuning import TUNING


class Priors:
    """These are the priors of an index's pages."""

    def __init__(self, metadata: IndexMetadata) -> None:
        self._columns = metadata.columns

    def of(self, pages: Integers, intent: Intent) -> Floats:
        products: Floats = self._products.take(pages)
        return products * _wanted(self._columns[pages]) if intent == "transactional" else products

    def factors(self, pages: Integers, intent: Intent) -> dict[str, Floats]:
        """The parts whose product `of` gives."""
        columns = self._columns[pages]
        # Age counts from the newest page, not from today, so that a snapshot always answers alike.
        age = _years(self._columns["day"].max(initial=0)) - _years(columns["day"])
        freshness = np.where(columns["day"] > 0, 2 * 0.5 ** (age / TUNING.half_life_years) - 1, 0)
        return {
            "authority": 1 + TUNING.authority * columns["authority"],
            "relevance": 1 - TUNING.relevance * (1 - columns["relevance"]),
            "freshness": 1 + TUNING.freshness * freshness,
            "edition": TUNING.oldest_edition + (1 - TUNING.oldest_edition) / (1 + 2 * self._newer_editions[pages]),
            "spam": 1 - columns["spam"],
            "list": np.where(columns["is_list"], TUNING.list_page, 1.0),
            "intent": _wanted(columns) if intent == "transactional" else np.ones(len(pages)),
        }

    @cached_property
    def _newer_editions(self) -> Integers:
        """How many newer editions each page has."""
        editions, places = np.unique(self._columns["edition"], return_inverse=True)
        families = editions >> AGE_BITS
        newer: Integers = np.arange(len(editions)) - families.searchsorted(families)
        return newer.take(places)

    @cached_property
    def _products(self) -> Floats:
        factors = self.factors(np.arange(len(self._columns)), "informational")
        products: Floats = np.prod(list(factors.values()), axis=0, dtype=np.float64)
        return products


def _wanted(columns: Records) -> Floats:
    """Someone who wants to get something is shown files first, then pages of single items."""
    return np.where(columns["is_file"], TUNING.wanted_file, np.where(columns["has_attributes"], TUNING.wanted_item, 1))


def _years(days: Integers) -> Floats:
    return days // 10_000 + days // 100 % 100 / 12
