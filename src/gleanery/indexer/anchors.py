"""Anchors are what other pages call a page. Each partition counts its own uses, and sends them to their targets."""

from collections import defaultdict
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray
from xxhash import xxh32_intdigest

from gleanery.graph.links import Numbers
from gleanery.indexer.corpus import Keys, Partition, places_by_range
from gleanery.indexer.links import LinkGraph
from gleanery.indexer.shared import Shared
from gleanery.parse.cache import Rows
from gleanery.store.files import Store

ANCHORS_PER_PAGE = 16

ANCHOR_LINE = np.dtype([("target", "<i8"), ("anchor", "<u4"), ("first", "<i8"), ("last", "<i8")])
"""One anchor of one page: its URL key, a `line_hash`, and the lowest and highest keys of the pages that give it."""


class AnchorUses(NamedTuple):
    """These count the links that have each target and anchor."""

    pairs: NDArray[np.int64]
    """The target's number, and below it the anchor's hash."""
    counts: NDArray[np.int64]
    texts: list[str]
    first_givers: Keys
    last_givers: Keys


class PageAnchors(NamedTuple):
    """These are the anchors of some pages."""

    texts: dict[int, str]
    """By page, one a line."""
    lines: Rows
    """An `ANCHOR_LINE` for each, whose target is so far the page's number."""


def anchor_uses(part: Partition, links: LinkGraph, firsts: Numbers) -> dict[int, AnchorUses]:
    """Group a partition's anchors by the range that their targets are in. `firsts` holds each range's first page."""
    links = links.where(links.anchors != 0)
    pairs, places = np.unique(links.targets.astype(np.int64) << 32 | links.anchors, return_inverse=True)
    counts, texts, givers = np.bincount(places), _texts(part, links), part.keys[links.sources - part.first]
    lowest, highest = _extremes(places, givers, givers, len(pairs))

    def uses(own: NDArray[np.intp]) -> AnchorUses:
        written = [texts[anchor] for anchor in (pairs[own] & 0xFFFFFFFF).tolist()]
        return AnchorUses(pairs[own], counts[own], written, lowest[own], highest[own])

    return {number: uses(own) for number, own in places_by_range(firsts, pairs >> 32).items()}


def commonest_anchors(store: Store, pieces: list[Shared], firsts: Numbers) -> dict[int, PageAnchors]:
    """By partition, the commonest anchors of each page in some `AnchorUses`."""
    uses = [piece.load(store, AnchorUses) for piece in pieces]
    pairs, first, places = np.unique(np.concatenate([each.pairs for each in uses]), True, True)
    counts, targets = np.bincount(places, np.concatenate([each.counts for each in uses])), pairs >> 32
    place_by_use = np.empty(len(pairs), np.intp)
    place_by_use[np.lexsort((-counts, targets))] = np.arange(len(pairs))
    chosen = place_by_use - targets.searchsorted(targets) < ANCHORS_PER_PAGE

    givers = np.concatenate([(each.first_givers, each.last_givers) for each in uses], axis=1)
    lowest, highest = _extremes(places, givers[0], givers[1], len(pairs))
    every_text = [text for each in uses for text in each.texts]
    texts = [every_text[place] for place in first[chosen].tolist()]
    lines = np.zeros(len(texts), ANCHOR_LINE)
    lines["target"], lines["anchor"] = targets[chosen], np.fromiter(map(line_hash, texts), np.uint32)
    lines["first"], lines["last"] = lowest[chosen], highest[chosen]

    def anchors(own: NDArray[np.intp]) -> PageAnchors:
        by_page = defaultdict(list)
        for page, place in zip(lines["target"][own].tolist(), own.tolist(), strict=True):
            by_page[page].append(texts[place])
        return PageAnchors({page: "\n".join(written) for page, written in by_page.items()}, lines[own])

    return {number: anchors(own) for number, own in places_by_range(firsts, lines["target"]).items()}


def line_hash(anchor: str) -> int:
    return xxh32_intdigest(anchor.encode())


def _extremes(groups: NDArray[np.intp], lows: Keys, highs: Keys, count: int) -> tuple[Keys, Keys]:
    """The least of the `lows` and the greatest of the `highs` in each group."""
    lowest, highest = np.full(count, np.iinfo(np.int64).max), np.full(count, np.iinfo(np.int64).min)
    np.minimum.at(lowest, groups, lows)
    np.maximum.at(highest, groups, highs)
    return lowest, highest


def _texts(part: Partition, links: LinkGraph) -> dict[int, str]:
    """The anchors' texts, by hash. Only the first page that uses an anchor is read for it."""
    firsts = links.where(np.sort(np.unique(links.anchors, return_index=True)[1]))
    texts, page, written = {}, -1, [""]
    for source, anchor, position in zip(*(firsts[column].tolist() for column in (0, 2, 3)), strict=True):
        if source != page:
            page, written = source, part.cache.anchors(part.places[source - part.first])
        texts[anchor] = written[position].lower().replace("\n", " ")
    return texts
