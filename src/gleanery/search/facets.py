"""Count the matches by facet."""

from collections.abc import Iterable

import numpy as np

from gleanery.index.arrays import Integers, Mask, spread
from gleanery.index.catalog import Catalog
from gleanery.queries import Count, Filters
from gleanery.search.filters import filter_masks
from gleanery.search.retrieval import Retrieved
from gleanery.search.shard import Collection, Shard
from gleanery.words import fold

_MAX_FACETS = 40
_BUILT_IN = frozenset({"site", "lang", "year", "filetype"})
_BUILT_IN_WORTH = 0.25
"""Every page has these, but people choose by what a page is about."""
_AT_A_GLANCE = 8
"""How many values of a facet a person takes in."""


def count_facets(collection: Collection, found: Retrieved, filters: Filters, limit: int) -> dict[str, list[Count]]:
    """The commonest values of each facet, and any that is chosen. Filtered facets come first, then the most useful."""
    counts, labels = _count(collection, found, filters), collection.directory.labels
    places = counts.nonzero()[0]
    facet_bounds = places.searchsorted(labels.facet_bounds)
    sizes = facet_bounds[1:] - facet_bounds[:-1]
    places = places[np.lexsort((-counts[places], np.arange(len(sizes)).repeat(sizes)))]

    present = []
    for name, start, size in zip(labels.facets, facet_bounds.tolist(), sizes.tolist(), strict=False):
        if size:
            shown = places[start : start + min(size, limit)]
            values = map(labels.values.__getitem__, shown.tolist())
            present.append((name, list(map(Count, values, counts[shown].tolist()))))
    facets: dict[str, list[Count]] = {name: [] for name, _ in filters}
    present.sort(key=lambda facet: (facet[0] not in facets, -_usefulness(facet[0], facet[1], found.total)))
    facets.update(present[: _MAX_FACETS + len(facets)])

    for name, value in filters:
        if all(count.value != value for count in facets[name]):
            place = collection.directory.place_of(name, value)
            facets[name].append(Count(value, 0 if place is None else counts.item(place)))
    return facets


def count_values(collection: Collection, found: Retrieved, filters: Filters, name: str, containing: str) -> list[Count]:
    """All the values of one facet that hold some text, commonest first."""
    counts, directory, wanted = _count(collection, found, filters), collection.directory, fold(containing)
    places = directory.values_of(name)
    present = places.start + counts[places.start : places.stop].nonzero()[0]
    values = map(Count, map(directory.labels.values.__getitem__, present.tolist()), counts[present].tolist())
    return sorted((count for count in values if wanted in fold(count.value)), key=lambda count: -count.count)


def tally(shard: Shard, bits: bytes, filters: Filters) -> tuple[Integers, Integers]:
    """The values that occur, and their counts. A facet's own filter does not narrow it, so its others stay open."""
    catalog = shard.catalog
    matching = np.unpackbits(np.frombuffer(bits, np.uint8), count=len(catalog)).view(np.bool_)
    masks = filter_masks(catalog, filters)
    counts = _tally(catalog, matching, masks.values())
    for name in masks:
        if places := catalog.values_of(name):
            others = (mask for other, mask in masks.items() if other != name)
            counts[places.start : places.stop] = _tally(catalog, matching, others)[places.start : places.stop]
    present = counts.nonzero()[0]
    return present, counts[present]


def _count(collection: Collection, found: Retrieved, filters: Filters) -> Integers:
    counts = np.zeros(len(collection.directory.labels.values), np.int64)
    tallies = collection.ask_each(lambda place, shard: shard.run(tally, found.matches.get(place, b"\0"), filters))
    for places, more in tallies.values():
        counts[places] += more
    return counts


def _tally(catalog: Catalog, matching: Mask, masks: Iterable[Mask]) -> Integers:
    for mask in masks:
        matching = matching & mask
    pages, table = matching.nonzero()[0], catalog.table
    _, places = spread(table.value_bounds[pages], table.value_bounds[pages + 1])
    return np.bincount(table.values[places], minlength=len(catalog.labels.values))


def _usefulness(name: str, counts: list[Count], total: int) -> float:
    """In proportion to the matches that a searcher can expect to rule out, by choosing their page's value."""
    ruled_out = sum(each.count * (total - each.count) for each in counts[:_AT_A_GLANCE])
    return ruled_out * (_BUILT_IN_WORTH if name in _BUILT_IN else 1)
