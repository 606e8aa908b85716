"""Detect rings of sites that exist to link to one another."""

from collections import defaultdict
from collections.abc import Callable, Iterable, Sequence
from itertools import combinations

import numpy as np
from numpy.typing import NDArray

from gleanery.spam.findings import SUSPECT, Finding
from gleanery.urls import owner

Numbers = NDArray[np.int32]
Links = tuple[Numbers, Numbers]
"""The sources and the targets of some links."""

_MIN_PARTNERS = 7
_PARTNERS_SAMPLED = 20
_MIN_DENSITY = 0.6
# Sister sites and blogrolls link to one another too, but outsiders link to them, and they link to much else.
_MIN_SHARE_FROM_RING = 0.8
_MIN_SHARE_OF_LINKS = 0.5


def link_farms(hosts: Sequence[str], host_of: Numbers, links: Callable[[], Iterable[Links]]) -> dict[int, Finding]:
    """Find the pages whose links go mostly to a tight ring of domains that hardly anyone else links to.

    `host_of` holds each page's place in `hosts`. `links` gives the links a part at a time, each page's in one part.
    This follows the reciprocal-link test of Wu and Davison (2005), and adds the ring's density and isolation.
    """
    if len(hosts) <= _MIN_PARTNERS:
        return {}
    numbers: dict[str, int] = {}
    owners = np.array([numbers.setdefault(owner(name), len(numbers)) for name in hosts], np.int32)[host_of]
    count = len(numbers)

    def pairs(sources: Numbers, targets: Numbers) -> NDArray[np.int64]:
        return owners[sources].astype(np.int64) * count + owners[targets]

    tails, heads = np.divmod(np.unique(np.concatenate([np.unique(pairs(*part)) for part in links()])), count)
    tails, heads = tails[tails != heads], heads[tails != heads]
    mutual = np.isin(tails * count + heads, heads * count + tails)
    partners: defaultdict[int, set[int]] = defaultdict(set)
    for tail, head in zip(tails[mutual].tolist(), heads[mutual].tolist(), strict=True):
        partners[tail].add(head)

    admirers = np.bincount(heads, minlength=count)
    in_ring = np.zeros(count, bool)
    for site, ring in partners.items():
        isolated = len(ring) >= max(_MIN_PARTNERS, _MIN_SHARE_FROM_RING * admirers[site])
        in_ring[site] = isolated and _density(ring, partners) >= _MIN_DENSITY

    ring_pairs = (tails * count + heads)[mutual & in_ring[tails]]
    findings = {}
    for sources, targets in links() if len(ring_pairs) else ():
        pages, places, degrees = np.unique(sources, return_inverse=True, return_counts=True)
        to_ring = np.bincount(places[np.isin(pairs(sources, targets), ring_pairs)], minlength=len(pages))
        for place in np.flatnonzero(to_ring > _MIN_SHARE_OF_LINKS * degrees).tolist():
            domains = len(partners[owners[pages[place]]]) + 1
            evidence = f"{to_ring[place]} of its {degrees[place]} links go to a ring of {domains} domains"
            findings[pages.item(place)] = Finding("link-farm", SUSPECT, evidence)
    return findings


def _density(ring: set[int], partners: dict[int, set[int]]) -> float:
    """Give the share of pairs among a site's partners that exchange links as well."""
    pairs = list(combinations(sorted(ring)[:_PARTNERS_SAMPLED], 2))
    return sum(second in partners[first] for first, second in pairs) / len(pairs)
