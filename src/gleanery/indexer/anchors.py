"""What other pages call each page. Anchors are chosen by hash, and read only for the pages that need indexing."""

from collections import defaultdict
from collections.abc import Sequence

import numpy as np

from gleanery.indexer.corpus import Corpus
from gleanery.indexer.links import LinkGraph
from gleanery.indexer.tasks import Tasks
from gleanery.parse.cache import CacheLocation, ParseCache
from gleanery.parse.summary import link_table
from gleanery.runners.batches import even_batches


def anchor_digests(count: int, chosen: LinkGraph) -> list[int]:
    """For each page, a number that changes when its anchors do."""
    digests: list[int] = np.bincount(chosen.targets, chosen.anchors, count).astype(np.int64).tolist()
    return digests


def anchor_texts(corpus: Corpus, chosen: LinkGraph, pages: Sequence[int], tasks: Tasks) -> dict[int, str]:
    """The anchors of these pages, one a line."""
    sources, targets, hashes = (column.tolist() for column in chosen.where(np.isin(chosen.targets, pages)))
    wanted = defaultdict(list)
    for source, anchor in zip(sources, hashes, strict=True):
        wanted[source].append(anchor)
    groups = even_batches(corpus.as_stored(wanted), corpus.weight, 2 * tasks.task_bytes)
    jobs = [(corpus.cache, [(corpus.places[source], wanted[source]) for source in group]) for group in groups]
    texts = {
        source: iter(found)
        for group, results in zip(groups, tasks.map(_read_anchors, jobs), strict=True)
        for source, found in zip(group, results, strict=True)
    }
    lines = defaultdict(list)
    for source, target in zip(sources, targets, strict=True):
        lines[target].append(next(texts[source]))
    return {page: "\n".join(lines[page]) for page in pages}


def _read_anchors(job: tuple[ParseCache, list[tuple[CacheLocation, list[int]]]]) -> list[list[str]]:
    cache, requests = job
    found = []
    for place, hashes in requests:
        written = dict(zip(link_table(cache.links(place))["anchor"].tolist(), cache.anchors(place), strict=True))
        found.append([written[anchor].lower() for anchor in hashes])
    return found
