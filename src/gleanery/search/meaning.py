"""Embed a query, and find the pages that are nearest to it."""

from functools import cache
from typing import NamedTuple

import numpy as np

from gleanery.embedding import Embedding, default_embedding
from gleanery.index.arrays import NOTHING, Floats, Integers, best, signs
from gleanery.index.catalog import Catalog
from gleanery.index.shortlist import Shortlist
from gleanery.search.plan import Plan

_NEIGHBOURS = 30
_MAX_MATCHES = 10


class Trust(NamedTuple):
    """How far a kind of embedding is believed."""

    weight: float
    feedback: float
    """The better the first ranking, the more its leaders can teach."""
    very_close: float
    """How near a page must be to match without holding a word: 0 is as near as the mean page, and 1 is identical."""


_STATIC, _SENTENCE_MODEL = Trust(0.8, 1.1, 0.45), Trust(2.5, 2.0, 0.35)


def trust(catalog: Catalog) -> Trust:
    return _SENTENCE_MODEL if catalog.model else _STATIC


def embed(plan: Plan, model: str | None) -> Floats | None:
    """The meaning of a query, if the embedding can tell it. To the default one, all Chinese or Russian is alike."""
    if plan.sequence and (model or any(unit.isascii() for unit in plan.sequence)):
        vector: Floats = _embedding(model).embed([plan.prose])[0]
        return vector
    return None


def nearest(catalog: Catalog, meaning: Floats | None) -> tuple[Integers, Integers]:
    """The pages nearest in meaning, and the few of them that are very close.

    They are chosen among all pages, before any filter, so that a facet's count is the total that choosing it gives.
    """
    if meaning is None or not len(catalog):
        return NOTHING, NOTHING
    disagreement = np.bitwise_count(catalog.signs ^ signs(meaning[None]).T).sum(axis=0, dtype=np.int16)
    pages = best(-disagreement, _NEIGHBOURS)
    cosines, usual = Shortlist(catalog, pages).cosines(meaning), max(float(catalog.centre @ meaning), 0)
    close = (cosines > usual + trust(catalog).very_close * (1 - usual)).nonzero()[0]
    if not len(close):
        return pages, NOTHING
    closest = pages[close[best(cosines[close], _MAX_MATCHES)]]
    if catalog.model:
        return pages, closest
    return pages, closest[[catalog.table.entry(page).lang[:2] in ("en", "") for page in closest]]


@cache
def _embedding(model: str | None) -> Embedding:
    """Loaded by the first search that needs it, and kept from one snapshot to the next."""
    if model is None:
        return default_embedding()
    from gleanery.embedding.sentence import SentenceModel

    return SentenceModel(model)
