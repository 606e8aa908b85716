"""Embed a query, and find the pages that are nearest to it."""

from typing import NamedTuple

import numpy as np
from msgspec import Struct

from gleanery.embedding import load_embedding
from gleanery.index.arrays import NOTHING, Floats, Integers, best, signs
from gleanery.index.directory import Directory
from gleanery.index.shortlist import Shortlist
from gleanery.search.plan import QueryPlan
from gleanery.search.shard import Collection, Shard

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


class Near(Struct, frozen=True):
    """They are chosen among all pages, before any filter, so that a facet's count is the total that it then gives."""

    pages: Integers
    very_close: Integers


def trust(directory: Directory) -> Trust:
    return _SENTENCE_MODEL if directory.model else _STATIC


def embed(collection: Collection, plan: QueryPlan) -> Floats | None:
    """The meaning of a query, if the embedding can tell it. To the default one, all Chinese or Russian is alike."""
    if plan.like is not None:
        return next((vector for found in collection.ask(vectors, [plan.like]) for vector in found), None)
    model = collection.directory.model
    if plan.sequence and (model or any(unit.isascii() for unit in plan.sequence)):
        vector: Floats = load_embedding(model).embed([plan.prose])[0]
        return vector
    return None


def nearest(collection: Collection, plan: QueryPlan, meaning: Floats | None) -> Near:
    directory = collection.directory
    # Where words already find plenty, the default embedding has nothing to add by a search of its own.
    if meaning is None or not len(directory) or (plan.is_broad and not directory.model):
        return Near(NOTHING, NOTHING)
    pages, disagreements, cosines = map(np.concatenate, zip(*collection.ask(neighbours, meaning), strict=True))
    order = np.lexsort((pages, disagreements))[:_NEIGHBOURS]
    pages, cosines = pages[order], cosines[order]

    usual = max(float(directory.centre @ meaning), 0)
    close = (cosines > usual + trust(directory).very_close * (1 - usual)).nonzero()[0]
    if not len(close):
        return Near(pages, NOTHING)
    closest = pages[close[best(cosines[close], _MAX_MATCHES)]]
    if not directory.model:
        closest = closest[[directory.table.entry(page).lang[:2] in ("en", "") for page in closest]]
    return Near(pages, closest)


def neighbours(shard: Shard, meaning: Floats) -> tuple[Integers, Integers, Floats]:
    """The pages whose vectors disagree with a meaning in the fewest signs, those counts, and their cosines."""
    catalog = shard.catalog
    if not len(catalog):
        return NOTHING, NOTHING, np.zeros(0, np.float32)
    disagreements = np.bitwise_count(catalog.signs ^ signs(meaning[None]).T).sum(axis=0, dtype=np.int16)
    pages = best(-disagreements, _NEIGHBOURS)
    return catalog.numbers[pages], disagreements[pages], Shortlist(catalog, pages).cosines(meaning)


def vectors(shard: Shard, pages: list[int]) -> list[Floats]:
    return list(map(shard.catalog.vector, shard.catalog.own(pages).tolist()))
