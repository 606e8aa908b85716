"""A query is embedded here, and the pages that are nearest to it are found."""

import numpy as np

from gleanery.embedding import load_embedding
from gleanery.index.arrays import NOTHING, Floats, Integers, best, signs
from gleanery.index.metadata import IndexMetadata
from gleanery.index.vectors import cosines, unit_vectors
from gleanery.search.plan import QueryPlan
from gleanery.search.shard import Collection, Shard
from gleanery.search.tuning import TUNING, Trust

_NEIGHBOURS = 30
_MAX_MATCHES = 10


def trust(metadata: IndexMetadata) -> Trust:
    return TUNING.sentence_model if metadata.config.model else TUNING.static


def embed(metadata: IndexMetadata, plan: QueryPlan) -> Floats | None:
    """The meaning of a query, if the embedding can tell it."""
    vector: Floats | None = None
    if plan.like is not None:
        vector = unit_vectors(metadata.vector_rows(np.array([plan.like])))[0]
    elif plan.marks.words:
        vector = load_embedding(metadata.config.model).embed_query(plan.prose)
    return vector if vector is not None and np.count_nonzero(vector) else None


def nearest(collection: Collection, plan: QueryPlan, meaning: Floats | None) -> tuple[list[int], list[int]]:
    """The nearest pages, and those of them that are so close that they match.

    They are chosen among all pages, before any filter, so that a facet's count is the total that it then gives.
    """
    metadata = collection.metadata
    if meaning is None or not len(metadata) or not plan.seeks_meaning:
        return [], []
    pages, disagreements = map(np.concatenate, zip(*collection.ask(neighbours, meaning), strict=True))
    if not (near := pages[np.lexsort((pages, disagreements))[:_NEIGHBOURS]].tolist()):
        return [], []
    likeness, usual = (
        cosines(metadata.vector_rows(np.array(near)), meaning),
        max(float(metadata.centre[: len(meaning)] @ meaning), 0),
    )
    bar = usual + trust(metadata).very_close * (1 - usual)
    closest = [near[place] for place in best(likeness, _MAX_MATCHES).tolist() if likeness[place] > bar]
    return near, [page for page in closest if metadata.config.model or metadata.entry(page).lang[:2] in ("en", "")]


def neighbours(shard: Shard, meaning: Floats) -> tuple[Integers, Integers]:
    """The pages whose vectors disagree with a meaning in the fewest signs, and those counts."""
    reader, sought = shard.reader, signs(meaning[None]).T
    if not reader.segments:
        return NOTHING, NOTHING
    first, last = reader.segments[0], reader.segments[-1] + 1
    counts = [np.bitwise_count(each.signs ^ sought).sum(axis=0, dtype=np.int16) for each in reader.vectors[first:last]]
    rows = reader.own[reader.starts[first] : reader.starts[last]].nonzero()[0]
    disagreements = np.concatenate(counts).take(rows)
    closest = best(-disagreements, _NEIGHBOURS)
    return reader.starts[first] + rows[closest], disagreements[closest]
