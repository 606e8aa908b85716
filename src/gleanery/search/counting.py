"""The third stage: count the matches by facet."""

from collections.abc import Iterable

import numpy as np

from gleanery.index.arrays import Integers, Mask, spread
from gleanery.index.catalog import Catalog
from gleanery.queries import Count
from gleanery.search.narrowing import filter_masks, place_of
from gleanery.words import fold

Filters = tuple[tuple[str, str], ...]

_MAX_FACETS = 40
_BUILT_IN = frozenset({"site", "lang", "year", "filetype"})
_BUILT_IN_WORTH = 0.25
"""Every page has these, but people choose by what a page is about."""
_AT_A_GLANCE = 8
"""How many values of a facet a person takes in."""


def count_facets(catalog: Catalog, matches: bytes, filters: Filters, limit: int) -> dict[str, list[Count]]:
    """The commonest values of each facet, and any that is chosen. Filtered facets come first, then the most useful."""
    counts, total = _count(catalog, matches, filters)
    places = counts.nonzero()[0]
    facet_bounds = places.searchsorted(catalog.labels.facet_bounds)
    sizes = facet_bounds[1:] - facet_bounds[:-1]
    places = places[np.lexsort((-counts[places], np.arange(len(sizes)).repeat(sizes)))]

    facets: dict[str, list[Count]] = {name: [] for name, _ in filters}
    useful = []
    for name, start, size in zip(catalog.labels.facets, facet_bounds.tolist(), sizes.tolist(), strict=False):
        if size:
            shown = places[start : start + min(size, limit)]
            values = map(catalog.labels.values.__getitem__, shown.tolist())
            useful.append((name, list(map(Count, values, counts[shown].tolist()))))
    useful.sort(key=lambda facet: (facet[0] not in facets, -_usefulness(*facet, total)))
    facets.update(useful[: _MAX_FACETS + len(facets)])

    for name, value in filters:
        if all(count.value != value for count in facets[name]):
            place = place_of(catalog, name, value)
            facets[name].append(Count(value, 0 if place is None else counts.item(place)))
    return facets


def count_values(catalog: Catalog, matches: bytes, filters: Filters, name: str, containing: str) -> list[Count]:
    """All the values of one facet that hold some text, commonest first."""
    counts, _ = _count(catalog, matches, filters)
    places, wanted = catalog.values_of(name), fold(containing)
    found = places.start + counts[places.start : places.stop].nonzero()[0]
    values = map(Count, map(catalog.labels.values.__getitem__, found.tolist()), counts[found].tolist())
    return sorted((count for count in values if wanted in fold(count.value)), key=lambda count: -count.count)


def _count(catalog: Catalog, matches: bytes, filters: Filters) -> tuple[Integers, int]:
    """Every value's count, and the total. A facet's own filter does not narrow it, so its other values stay open."""
    matching = np.unpackbits(np.frombuffer(matches, np.uint8), count=len(catalog)).view(np.bool_)
    masks = filter_masks(catalog, filters)
    chosen = _narrowed(matching, masks.values())
    counts = _tally(catalog, chosen)
    for name in masks:
        if places := catalog.values_of(name):
            others = _narrowed(matching, (mask for other, mask in masks.items() if other != name))
            counts[places.start : places.stop] = _tally(catalog, others)[places.start : places.stop]
    return counts, len(chosen)


def _narrowed(pages: Mask, masks: Iterable[Mask]) -> Integers:
    for mask in masks:
        pages = pages & mask
    return pages.nonzero()[0]


def _tally(catalog: Catalog, pages: Integers) -> Integers:
    table = catalog.table
    _, places = spread(table.value_bounds[pages], table.value_bounds[pages + 1])
    return np.bincount(table.values[places], minlength=len(catalog.labels.values))


def _usefulness(name: str, counts: list[Count], total: int) -> float:
    """In proportion to the matches that a searcher can expect to rule out, by choosing their page's value."""
    ruled_out = sum(each.count * (total - each.count) for each in counts[:_AT_A_GLANCE])
    return ruled_out * (_BUILT_IN_WORTH if name in _BUILT_IN else 1)
