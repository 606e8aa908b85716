"""A prior is what a page's score is multiplied by, whatever the words of the query."""

import numpy as np

from gleanery.editions import AGE_BITS
from gleanery.index.arrays import Floats, Integers, Records
from gleanery.index.overview import Overview
from gleanery.queries import Intent
from gleanery.search.tuning import TUNING


def priors(overview: Overview, columns: Records) -> Floats:
    """For some rows of a table, the product of their `factors` for a query that wants nothing special."""
    products: Floats = np.prod(list(factors(overview, columns, "informational").values()), axis=0, dtype=np.float64)
    return products


def factors(overview: Overview, columns: Records, intent: Intent) -> dict[str, Floats]:
    # Age counts from the newest page, not from today, so that a snapshot always answers alike.
    age = _years(np.array(overview.newest_day)) - _years(columns["day"])
    freshness = np.where(columns["day"] > 0, 2 * 0.5 ** (age / TUNING.half_life_years) - 1, 0)
    own, editions = columns["edition"], overview.editions
    newer_editions = editions.searchsorted(own) - editions.searchsorted(own >> AGE_BITS << AGE_BITS)
    return {
        "authority": 1 + TUNING.authority * columns["authority"],
        "relevance": 1 - TUNING.relevance * (1 - columns["relevance"]),
        "freshness": 1 + TUNING.freshness * freshness,
        "edition": TUNING.oldest_edition + (1 - TUNING.oldest_edition) / (1 + 2 * newer_editions),
        "spam": 1 - columns["spam"],
        "list": np.where(columns["is_list"], TUNING.list_page, 1.0),
        "intent": wanted(columns) if intent == "transactional" else np.ones(len(columns)),
    }


def wanted(columns: Records) -> Floats:
    """Someone who wants to get something is shown files first, then pages of single items."""
    return np.where(columns["is_file"], TUNING.wanted_file, np.where(columns["has_attributes"], TUNING.wanted_item, 1))


def _years(days: Integers) -> Floats:
    return days // 10_000 + days // 100 % 100 / 12
