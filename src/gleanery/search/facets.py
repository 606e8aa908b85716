"""The matches are counted by facet here, and the facets that best divide them are put first."""

import numpy as np
from msgspec import Struct
from msgspec.structs import replace

from gleanery.index.arrays import Integers
from gleanery.queries import Count, Range
from gleanery.search.plan import MatchSet
from gleanery.search.retrieval import Retrieved
from gleanery.search.shard import Collection, Shard
from gleanery.words import fold

_MAX_FACETS = 40
_BUILT_IN = frozenset({"site", "lang", "year", "filetype"})
_BUILT_IN_WORTH = 0.25
"""Every page has these, but people choose by what a page is about."""
_AT_A_GLANCE = 8
"""How many values of a facet a person takes in."""


class FacetCounts(Struct, frozen=True):
    """Facet counts are the `facets` and `ranges` of some results."""

    facets: dict[str, list[Count]] = {}
    ranges: dict[str, Range] = {}


def count_facets(collection: Collection, found: Retrieved, limit: int) -> FacetCounts:
    """The commonest values of each facet, and any that is chosen. Filtered facets come first, then the most useful."""
    labels, known = collection.metadata.labels, collection.metadata.facets
    held, counts = _count(collection, found.selection)
    order = np.lexsort((-counts, labels.facet_numbers.take(held)))
    ends, ranked, ranked_counts = held.searchsorted(labels.bounds).tolist(), held.take(order), counts.take(order)

    facets: dict[str, list[Count]] = {chosen.name: [] for chosen in found.selection.filters}
    present, ranges = [], {}
    for name, start, end in zip(labels.facets, ends, ends[1:], strict=False):
        if start == end:
            continue
        if known[name].is_numeric:
            numbers = labels.numbers[held[start:end]]
            ranges[name] = Range(float(numbers.min()), float(numbers.max()))
        if name in facets or not known[name].is_identifier:
            shown = slice(start, min(end, start + limit))
            values = map(labels.values.__getitem__, ranked[shown].tolist())
            present.append((name, list(map(Count, values, ranked_counts[shown].tolist()))))
    present.sort(key=lambda facet: (facet[0] not in facets, -_usefulness(facet[0], facet[1], found.total)))
    facets.update(present[: _MAX_FACETS + len(facets)])

    for chosen in found.selection.filters:
        for typed in chosen.values:
            own = labels.meant(chosen.name, typed)
            meant = [Count(labels.values[label], int(counts[held == label].sum())) for label in own]
            facets[chosen.name] += [each for each in meant or [Count(typed, 0)] if each not in facets[chosen.name]]
    return FacetCounts(facets, ranges)


def count_values(collection: Collection, found: Retrieved, name: str, containing: str) -> list[Count]:
    """All the values of one facet that hold some text, commonest first."""
    labels, wanted = collection.metadata.labels, fold(containing)
    (held, counts), facet = _count(collection, found.selection), labels.facets[name]
    own = slice(*held.searchsorted((facet.start, facet.stop)))
    values = map(Count, map(labels.values.__getitem__, held[own].tolist()), counts[own].tolist())
    return sorted((count for count in values if wanted in fold(count.value)), key=lambda count: -count.count)


def tally(shard: Shard, selection: MatchSet) -> tuple[Integers, Integers]:
    """The labels that occur, and their counts. A facet's own filter does not narrow it, so its others stay open."""
    labels = shard.reader.labels
    counts = labels.count(shard.selector.pages(selection))
    for name in {chosen.name for chosen in selection.filters}:
        others, own = [chosen for chosen in selection.filters if chosen.name != name], labels.facets[name]
        unfiltered = labels.count(shard.selector.pages(replace(selection, filters=others)))
        counts[own.start : own.stop] = unfiltered[own.start : own.stop]
    held = counts.nonzero()[0]
    return held, counts.take(held)


def _count(collection: Collection, selection: MatchSet) -> tuple[Integers, Integers]:
    """The `tally` of all the shards together."""
    tallies = collection.ask(tally, selection)
    if len(tallies) == 1:
        return tallies[0]
    counts = np.zeros(len(collection.metadata.labels.values), np.int64)
    for held, more in tallies:
        counts[held] += more
    held = counts.nonzero()[0]
    return held, counts[held]


def _usefulness(name: str, counts: list[Count], total: int) -> float:
    """In proportion to the matches that a searcher can expect to rule out, by choosing their page's value."""
    ruled_out = sum([each.count * (total - each.count) for each in counts[:_AT_A_GLANCE]])
    return ruled_out * (_BUILT_IN_WORTH if name in _BUILT_IN else 1)
