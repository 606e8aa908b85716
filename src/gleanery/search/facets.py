"""The matches are counted by facet here, and the facets that best divide them are put first."""

import numpy as np
from msgspec import Struct
from msgspec.structs import replace

from gleanery.index.arrays import Integers, bounds
from gleanery.index.labels import LabelList
from gleanery.queries import Count, Range
from gleanery.search.plan import MatchSet
from gleanery.search.retrieval import Retrieved
from gleanery.search.shard import Collection, Shard
from gleanery.words import fold

_MAX_FACETS = 40
_ALWAYS_LISTED = 10
_WIDESPREAD = 0.1
"""Past the first few, a facet is listed only if this share of the matches have it. Most belong to other sites."""
_BUILT_IN_WORTH = {"site": 0.5, "lang": 0.25, "year": 0.25, "filetype": 0.25}
"""Every page has these, but people choose by what a page is about."""
_AT_A_GLANCE = 8
"""How many values of a facet a person takes in."""
_ONE_LINE = 30
"""A value of more characters than this is more a note than a choice."""


class FacetCounts(Struct, frozen=True):
    """Facet counts are the `facets` and `ranges` of some results."""

    facets: dict[str, list[Count]] = {}
    ranges: dict[str, Range] = {}


def count_facets(collection: Collection, found: Retrieved, limit: int) -> FacetCounts:
    """The commonest values of each facet, and any that is chosen. Filtered facets come first, then the most useful."""
    labels, known = collection.overview.labels, collection.overview.facets
    held, counts = _count(collection, found.selection)
    ends = held.searchsorted(labels.bounds)
    spans = _worth_listing(labels, found, ends, counts)
    # One number orders the labels of a facet by count, and then by value.
    keys = held - counts * len(labels.values)
    for start, end in spans.values():
        keys[start:end].sort()
    negated, ranked = np.divmod(keys, len(labels.values) or 1)
    values, ranked_counts = labels.value_array.take(ranked), -negated

    facets: dict[str, list[Count]] = {chosen.name: [] for chosen in found.selection.filters}
    present, ranges = [], {}
    for name, (start, end) in spans.items():
        if known[name].is_numeric:
            numbers = labels.numbers[held[start:end]]
            ranges[name] = Range(float(numbers.min()), float(numbers.max()))
        if name in facets or not known[name].is_identifier:
            shown = slice(start, min(end, start + limit))
            present.append((name, list(map(Count, values[shown].tolist(), ranked_counts[shown].tolist()))))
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
    labels, wanted = collection.overview.labels, fold(containing)
    (held, counts), facet = _count(collection, found.selection), labels.facets[name]
    own = slice(*held.searchsorted((facet.start, facet.stop)))
    values = map(Count, map(labels.values.__getitem__, held[own].tolist()), counts[own].tolist())
    return sorted((count for count in values if wanted in fold(count.value)), key=lambda count: -count.count)


def tally(shard: Shard, selection: MatchSet) -> tuple[Integers, Integers]:
    """The labels that occur, and their counts. A facet's own filter does not narrow it, so its others stay open."""
    labels, sets = shard.reader.overview.labels, shard.reader.label_sets
    counts = sets.count(shard.selector.count_by_set(selection))
    for name in {chosen.name for chosen in selection.filters}:
        others, own = [chosen for chosen in selection.filters if chosen.name != name], labels.facets[name]
        unfiltered = sets.count(shard.selector.count_by_set(replace(selection, filters=others)))
        counts[own.start : own.stop] = unfiltered[own.start : own.stop]
    held = counts.nonzero()[0]
    return held, counts.take(held)


def _count(collection: Collection, selection: MatchSet) -> tuple[Integers, Integers]:
    """The `tally` of all the shards together."""
    tallies = collection.ask(tally, selection)
    if len(tallies) == 1:
        return tallies[0]
    counts = np.zeros(len(collection.overview.labels.values), np.int64)
    for held, more in tallies:
        counts[held] += more
    held = counts.nonzero()[0]
    return held, counts[held]


def _worth_listing(labels: LabelList, found: Retrieved, ends: Integers, counts: Integers) -> dict[str, list[int]]:
    """The facets that the matches use most, or that are filtered, and where the counts of each start and end."""
    before = bounds(counts).take(ends)
    uses, edges = (before[1:] - before[:-1]).tolist(), ends.tolist()
    least = min(sorted(uses)[-_ALWAYS_LISTED:][0], _WIDESPREAD * found.total) if uses else 0
    filtered = {chosen.name for chosen in found.selection.filters}
    return {
        name: edges[number : number + 2]
        for number, name in enumerate(labels.facets)
        if uses[number] and (uses[number] >= least or name in filtered)
    }


def _usefulness(name: str, counts: list[Count], total: int) -> float:
    """In proportion to the matches that a searcher can expect to rule out, by choosing their page's value."""
    ruled_out = sum([each.count * (total - each.count) for each in counts[:_AT_A_GLANCE]])
    length = len(counts[0].value) if counts and name != "site" else 0
    return ruled_out * _BUILT_IN_WORTH.get(name, 1) * (_ONE_LINE / max(length, _ONE_LINE)) ** 2
