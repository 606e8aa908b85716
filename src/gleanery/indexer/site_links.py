"""Describe the link graph of a snapshot: its shape, its sites, and the sites that would make good seeds."""

from collections.abc import Iterable
from functools import lru_cache
from pathlib import Path

import numpy as np
from msgspec import Struct

from gleanery import urls
from gleanery.graph.shape import Shape, shape
from gleanery.indexer.report import Report

SITES_KEPT = 1000
_LEAST_SEARCHABLE_SHARE = 0.5


class SiteLinks(Struct, frozen=True):
    """This says how well one site is linked."""

    host: str
    pages: int
    searchable: int
    linking_sites: int
    """Those of other owners whose searchable pages link to it."""
    door: str
    """Its searchable page with the most links from other sites."""
    title: str
    """That page's."""


class LinkSummary(Struct, frozen=True):
    """A summary gives the shape of a snapshot's link graph, and its sites."""

    shape: Shape
    sites: tuple[SiteLinks, ...]
    """Those with searchable pages, the best linked first."""

    def suggested_seeds(self, seeds: Iterable[str]) -> list[SiteLinks]:
        """Sites that others link to, that have largely proved on topic, and that hold no seed."""
        seeded = {urls.host(url).removeprefix("www.") for url in map(urls.typed, seeds) if url}
        return [
            site
            for site in self.sites
            if site.linking_sites
            and site.searchable >= _LEAST_SEARCHABLE_SHARE * site.pages
            and site.host.removeprefix("www.") not in seeded
        ]


@lru_cache(maxsize=1)
def structure(snapshot: Path) -> LinkSummary:
    """Worked out when it is first asked for, so that a build need not pay for it."""
    with Report(snapshot) as report:
        page_hosts, is_searchable = report.hosts()
        sources, targets = report.links()
        # The links are those of the last full build, and some of its pages may have gone.
        held = np.flatnonzero([bool(host) for host in page_hosts])
        stands = np.isin(sources, held) & np.isin(targets, held)
        sources, targets = sources[stands], targets[stands]
        hosts, host_of = np.unique(np.array(page_hosts, object), return_inverse=True)
        owner_of = np.unique(np.array([urls.owner(host) for host in hosts], object), return_inverse=True)[1][host_of]

        vouches = is_searchable[sources] & (owner_of[sources] != owner_of[targets])
        pairs = np.unique(host_of[targets[vouches]] * len(hosts) + owner_of[sources[vouches]])
        linking = np.bincount(pairs // max(len(hosts), 1), minlength=len(hosts))
        pages, searchable = np.bincount(host_of), np.bincount(host_of[is_searchable], minlength=len(hosts))

        best_first = np.lexsort((-np.bincount(targets[vouches], minlength=len(host_of)), ~is_searchable))
        doors = best_first[np.unique(host_of[best_first], return_index=True)[1]]
        ranked = [host for host in np.lexsort((-searchable, -linking)).tolist() if searchable[host]][:SITES_KEPT]
        sites = tuple(
            SiteLinks(hosts[host], int(pages[host]), int(searchable[host]), int(linking[host]), door.url, door.title)
            for host, door in zip(ranked, map(report.page, doors[ranked].tolist()), strict=True)
        )
    return LinkSummary(shape(len(host_of), sources, targets), sites)
