"""A giant site is mined and counted in slices. These functions divide findings among slices, and put them together."""

from collections import Counter, defaultdict
from collections.abc import Callable, Iterable, Mapping, Sequence
from typing import TypeVar

from msgspec.structs import replace

from gleanery.facets.findings import Label, Proposal, SiteFacets
from gleanery.facets.schema import Counts, Tally

T = TypeVar("T")

_Labels = dict[str, tuple[Label, ...]]


def divided(found: SiteFacets, slice_of: Callable[[str], int], own: int) -> dict[int, SiteFacets]:
    """What was found about each slice's pages. The graph of lists stays with the slice that was mined."""

    def dealt(by_url: Mapping[str, T]) -> defaultdict[int, dict[str, T]]:
        shares: defaultdict[int, dict[str, T]] = defaultdict(dict)
        for url, value in by_url.items():
            shares[slice_of(url)][url] = value
        return shares

    labels, lists, quantities = dealt(found.labels), dealt(dict.fromkeys(found.lists)), dealt(found.quantities)
    proposed = [(proposal, dealt(proposal.labels)) for proposal in found.doubtful]
    return {
        number: SiteFacets(
            labels[number],
            frozenset(lists[number]),
            found.graph if number == own else (),
            tuple(replace(proposal, labels=shares[number]) for proposal, shares in proposed if number in shares),
            quantities[number],
        )
        for number in sorted({own}.union(labels, lists, quantities, *(shares for _, shares in proposed)))
    }


def merged(pieces: Sequence[SiteFacets]) -> SiteFacets:
    if len(pieces) == 1:
        return pieces[0]
    proposals: defaultdict[str, list[Proposal]] = defaultdict(list)
    for proposal in (proposal for piece in pieces for proposal in piece.doubtful):
        proposals[proposal.name].append(proposal)
    return SiteFacets(
        _united(piece.labels for piece in pieces),
        frozenset(url for piece in pieces for url in piece.lists),
        tuple(step for piece in pieces for step in piece.graph),
        tuple(replace(same[0], labels=_united(each.labels for each in same)) for same in proposals.values()),
        {url: stated for piece in pieces for url, stated in piece.quantities.items()},
    )


def added(one: Tally, other: Tally) -> Tally:
    doubts = one.doubtful + other.doubtful
    doubted = _sum({name: counts} for name, _, counts in doubts)
    reasons = {name: why for name, why, _ in reversed(doubts)}
    return Tally(
        _sum([one.assigned, other.assigned]),
        _sum([one.derived, other.derived]),
        tuple(sorted({*one.listed, *other.listed})),
        tuple((name, reasons[name], counts) for name, counts in doubted.items()),
    )


def _united(parts: Iterable[_Labels]) -> _Labels:
    """An item gets each value once, with the first evidence for it."""
    labels: defaultdict[str, dict[tuple[str, str], Label]] = defaultdict(dict)
    for url, label in ((url, label) for part in parts for url, own in part.items() for label in own):
        labels[url].setdefault((label.name, label.value), label)
    return {url: tuple(own[key] for key in sorted(own)) for url, own in labels.items()}


def _sum(parts: Iterable[Counts]) -> Counts:
    totals: defaultdict[str, Counter[str]] = defaultdict(Counter)
    for name, counts in (item for part in parts for item in part.items()):
        totals[name].update(counts)
    return {name: dict(counts.most_common()) for name, counts in totals.items()}
