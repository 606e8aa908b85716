"""The matches are counted by facet here, and the facets that best divide them are put first."""

from collections import Counter, defaultdict
from itertools import islice

from msgspec import Struct
from msgspec.structs import replace

from gleanery.index.reader import FacetTally, commonest_first
from gleanery.index.table import NUMBER
from gleanery.queries import Count, Range
from gleanery.search.plan import Selection
from gleanery.search.retrieval import Retrieved
from gleanery.search.selecting import selecting, stored_values
from gleanery.search.shard import Collection, Shard
from gleanery.words import fold

_MAX_FACETS = 40
_COUNTED = 2000
"""Of all facets together, only the commonest values are counted out: a rare one divides nothing."""
_COUNTED_OF_ONE = 30_000
_BUILT_IN = frozenset({"site", "lang", "year", "filetype"})
_BUILT_IN_WORTH = 0.25
"""Every page has these, but people choose by what a page is about."""
_AT_A_GLANCE = 8
"""How many values of a facet a person takes in."""


class FacetCounts(Struct, frozen=True):
    """Facet counts are the `facets` and `ranges` of some results."""

    facets: dict[str, list[Count]] = {}
    ranges: dict[str, Range] = {}


class Tally(Struct, frozen=True):
    """A tally is one shard's counts."""

    counts: FacetTally
    chosen: dict[str, list[str]]
    """The filters' values, as pages spell them."""
    is_whole: bool


def count_facets(collection: Collection, found: Retrieved, limit: int) -> FacetCounts:
    """The commonest values of each facet, and any that is chosen. Filtered facets come first, then the most useful."""
    tallies, total = collection.ask(tally, found.selection), found.total
    counts = _summed([each.counts for each in tallies])
    facets: dict[str, list[Count]] = {chosen.name: [] for chosen in found.selection.filters}
    known = collection.metadata.facets
    offered = [name for name in counts if name in facets or not known[name].is_identifier]
    names = sorted(offered, key=lambda name: (name not in facets, -_usefulness(name, counts[name], total), name))
    for name in names[: _MAX_FACETS + len(facets)]:
        facets[name] = list(map(Count, islice(counts[name], limit), counts[name].values()))
    for name in tallies[0].chosen:
        chosen = dict.fromkeys(value for each in tallies for value in each.chosen[name])
        listed = {count.value for count in facets[name]}
        facets[name] += [Count(value, counts.get(name, {}).get(value, 0)) for value in chosen if value not in listed]

    ranges, is_whole = {}, all(each.is_whole for each in tallies)
    for name, facet in known.items():
        if facet.is_numeric and not (is_whole or name in tallies[0].chosen):
            ranges[name] = Range(facet.low, facet.high)
        elif facet.is_numeric and (numbers := list(map(float, filter(NUMBER.fullmatch, counts.get(name, ()))))):
            ranges[name] = Range(min(numbers), max(numbers))
    return FacetCounts(facets, ranges)


def count_values(collection: Collection, found: Retrieved, name: str, containing: str) -> list[Count]:
    """The values of one facet that hold some text, commonest first."""
    counts = _summed([{name: each} for each in collection.ask(tally_facet, found.selection, name)])
    wanted = fold(containing)
    return [Count(value, count) for value, count in counts[name].items() if wanted in fold(value)]


def tally(shard: Shard, selection: Selection) -> Tally:
    reader = shard.reader
    counts, is_whole = reader.count_facets(selecting(reader, selection), _COUNTED)
    chosen: dict[str, list[str]] = {each.name: [] for each in selection.filters}
    for each in selection.filters:
        counts[each.name] = tally_facet(shard, selection, each.name)
        for typed in each.values:
            chosen[each.name] += stored_values(reader, each.name, typed) or [typed]
    return Tally(counts, chosen, is_whole)


def tally_facet(shard: Shard, selection: Selection, name: str) -> dict[str, int]:
    """A facet's own filter does not narrow it, so its other values stay open."""
    others = replace(selection, filters=[chosen for chosen in selection.filters if chosen.name != name])
    return shard.reader.count_facets(selecting(shard.reader, others), _COUNTED_OF_ONE, name)[0].get(name, {})


def _summed(tallies: list[FacetTally]) -> FacetTally:
    if len(tallies) == 1:
        return tallies[0]
    sums: dict[str, Counter[str]] = defaultdict(Counter)
    for counts in tallies:
        for name, values in counts.items():
            sums[name].update(values)
    return {name: commonest_first(own) for name, own in sums.items()}


def _usefulness(name: str, counts: dict[str, int], total: int) -> float:
    """In proportion to the matches that a searcher can expect to rule out, by choosing their page's value."""
    ruled_out = sum([count * (total - count) for count in islice(counts.values(), _AT_A_GLANCE)])
    return ruled_out * (_BUILT_IN_WORTH if name in _BUILT_IN else 1)
