"""A query is embedded here, and the pages that are nearest to it are found."""

from itertools import chain

import numpy as np
from msgspec import Struct

from gleanery.embedding import load_embedding
from gleanery.index.arrays import Floats, best, signs
from gleanery.index.overview import Overview
from gleanery.index.vectors import cosines, unit_vectors
from gleanery.search.plan import QueryPlan
from gleanery.search.shard import Collection, Shard
from gleanery.search.tuning import TUNING, Trust

_NEIGHBOURS = 30
_MAX_MATCHES = 10


class Neighbour(Struct, frozen=True, order=True, array_like=True, gc=False):
    """A neighbour is a page that is near a meaning. The nearest sorts first."""

    disagreements: int
    page: int
    key: int
    likeness: float
    matches: bool
    """It is so close that it need hold none of the words."""


def trust(overview: Overview) -> Trust:
    return TUNING.sentence_model if overview.config.model else TUNING.static


def embed(collection: Collection, plan: QueryPlan) -> Floats | None:
    """The meaning of a query, if the embedding can tell it."""
    vector: Floats | None = None
    if plan.like is not None:
        vector = collection.gather(vector_of, plan.like).get(plan.like)
    elif plan.marks.words:
        vector = load_embedding(collection.overview.config.model).embed_query(plan.prose)
    return vector if vector is not None and np.count_nonzero(vector) else None


def nearest(collection: Collection, plan: QueryPlan, meaning: Floats | None) -> tuple[list[int], list[int]]:
    """The URL keys of the nearest pages, and of those of them that are so close that they match.

    They are chosen among all pages, before any filter, so that a facet's count is the total that it then gives.
    """
    if meaning is None or not plan.seeks_meaning:
        return [], []
    near = sorted(chain.from_iterable(collection.ask(neighbours, meaning)))[:_NEIGHBOURS]
    closest = sorted(near, key=lambda each: -each.likeness)[:_MAX_MATCHES]
    return [each.key for each in near], [each.key for each in closest if each.matches]


def neighbours(shard: Shard, meaning: Floats) -> list[Neighbour]:
    """The pages whose vectors disagree with a meaning in the fewest signs."""
    reader, overview, sought = shard.reader, shard.reader.overview, signs(meaning[None]).T
    if not reader.vectors:
        return []
    counts = [np.bitwise_count(each.signs ^ sought).sum(axis=0, dtype=np.int16) for each in reader.vectors]
    disagreements = np.concatenate(counts).take(own := reader.own.nonzero()[0])
    pages = own.take(closest := best(-disagreements, _NEIGHBOURS))
    likeness = cosines(reader.vector_rows(pages), meaning)
    usual = max(float(overview.centre[: len(meaning)] @ meaning), 0)
    matches = likeness > usual + trust(overview).very_close * (1 - usual)
    for place in () if overview.config.model else matches.nonzero()[0].tolist():
        matches[place] = reader.entry(pages.item(place)).lang[:2] in ("en", "")
    fields = disagreements.take(closest), pages + reader.first, reader.columns["key"][pages], likeness, matches
    return list(map(Neighbour, *(field.tolist() for field in fields)))


def vector_of(shard: Shard, number: int) -> dict[int, Floats]:
    page = shard.reader.own_page(number)
    return {} if page is None else {number: unit_vectors(shard.reader.vector_rows(np.array([page])))[0]}
