"""Anchors are what other pages call a page. Each partition counts its own uses, and sends them to their targets."""

from collections import defaultdict
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from gleanery.graph.links import Numbers
from gleanery.indexer.corpus import Partition, places_by_range
from gleanery.indexer.links import LinkGraph
from gleanery.indexer.shared import Shared
from gleanery.store.files import Store

ANCHORS_PER_PAGE = 16


class AnchorUses(NamedTuple):
    """These count the links that have each target and anchor."""

    pairs: NDArray[np.int64]
    """The target's number, and below it the anchor's hash."""
    counts: NDArray[np.int64]
    texts: list[str]


def anchor_uses(part: Partition, links: LinkGraph, firsts: Numbers) -> dict[int, AnchorUses]:
    """Group a partition's anchors by the range that their targets are in. `firsts` holds each range's first page."""
    links = links.where(links.anchors != 0)
    pairs, counts = np.unique(links.targets.astype(np.int64) << 32 | links.anchors, return_counts=True)
    texts = _texts(part, links)
    return {
        number: AnchorUses(pairs[own], counts[own], [texts[anchor] for anchor in (pairs[own] & 0xFFFFFFFF).tolist()])
        for number, own in places_by_range(firsts, pairs >> 32).items()
    }


def commonest_anchors(store: Store, pieces: list[Shared], firsts: Numbers) -> dict[int, dict[int, str]]:
    """By partition and page, the commonest anchors in some `AnchorUses`, one a line."""
    uses = [piece.load(store, AnchorUses) for piece in pieces]
    pairs, first, places = np.unique(np.concatenate([each.pairs for each in uses]), True, True)
    counts, targets = np.bincount(places, np.concatenate([each.counts for each in uses])), pairs >> 32
    place_by_use = np.empty(len(pairs), np.intp)
    place_by_use[np.lexsort((-counts, targets))] = np.arange(len(pairs))
    chosen = place_by_use - targets.searchsorted(targets) < ANCHORS_PER_PAGE

    texts, lines = [text for each in uses for text in each.texts], defaultdict(list)
    for target, place in zip(targets[chosen].tolist(), first[chosen].tolist(), strict=True):
        lines[target].append(texts[place])
    named = np.fromiter(lines, np.int32)
    by_partition = places_by_range(firsts, named).items()
    return {number: {page: "\n".join(lines[page]) for page in named[own].tolist()} for number, own in by_partition}


def _texts(part: Partition, links: LinkGraph) -> dict[int, str]:
    """The anchors' texts, by hash. Only the first page that uses an anchor is read for it."""
    firsts = links.where(np.sort(np.unique(links.anchors, return_index=True)[1]))
    texts, page, written = {}, -1, [""]
    for source, anchor, position in zip(*(firsts[column].tolist() for column in (0, 2, 3)), strict=True):
        if source != page:
            page, written = source, part.cache.anchors(part.places[source - part.first])
        texts[anchor] = written[position].lower()
    return texts
