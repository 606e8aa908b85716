"""Detect rings of sites that exist to link to one another."""

from collections import defaultdict
from collections.abc import Sequence
from itertools import combinations

import numpy as np
from numpy.typing import NDArray

from gleanery.spam.findings import SUSPECT, Finding
from gleanery.urls import host, owner

_MIN_PARTNERS = 7
_PARTNERS_SAMPLED = 20
_MIN_DENSITY = 0.6
# Sister sites and blogrolls link to one another too, but outsiders link to them, and they link to much else.
_MIN_SHARE_FROM_RING = 0.8
_MIN_SHARE_OF_LINKS = 0.5


def link_farms(urls: Sequence[str], sources: NDArray[np.int32], targets: NDArray[np.int32]) -> dict[int, Finding]:
    """Find the pages whose links go mostly to a tight ring of domains that hardly anyone else links to.

    This follows the reciprocal-link test of Wu and Davison (2005), and adds the ring's density and isolation.
    """
    hosts = [host(url) for url in urls]
    if len(set(hosts)) <= _MIN_PARTNERS:
        return {}
    numbers: dict[str, int] = {}
    owners = np.fromiter((numbers.setdefault(owner(name), len(numbers)) for name in hosts), np.int32)
    count = len(numbers)

    outward = owners[sources] != owners[targets]
    linking = sources[outward]
    pairs = owners[linking].astype(np.int64) * count + owners[targets[outward]]
    tails, heads = np.divmod(np.unique(pairs), count)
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
    to_ring = np.bincount(linking[np.isin(pairs, ring_pairs)], minlength=len(urls))
    links = np.bincount(sources, minlength=len(urls))
    return {
        page: Finding(
            "link-farm",
            SUSPECT,
            f"{to_ring[page]} of its {links[page]} links go to a ring of {len(partners[owners[page]]) + 1} domains",
        )
        for page in np.flatnonzero(to_ring > _MIN_SHARE_OF_LINKS * links).tolist()
    }


def _density(ring: set[int], partners: dict[int, set[int]]) -> float:
    """Give the share of pairs among a site's partners that exchange links as well."""
    pairs = list(combinations(sorted(ring)[:_PARTNERS_SAMPLED], 2))
    return sum(second in partners[first] for first, second in pairs) / len(pairs)
