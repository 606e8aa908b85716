"""Bring each site's filters up to date, and count them. Sites that an update leaves alone keep what they had."""

from collections import Counter, defaultdict
from collections.abc import Iterable
from typing import NamedTuple, TypeVar

from msgspec.structs import replace

from gleanery.facets.findings import DrillDown
from gleanery.facets.schema import Counts, Tally
from gleanery.facets.slices import added
from gleanery.graph.links import Numbers
from gleanery.indexer.entries import SliceTally
from gleanery.indexer.mining import Mined, MinedSite, mine_sites
from gleanery.indexer.shared import Shared, SharedNumbering
from gleanery.indexer.tasks import Tasks
from gleanery.indexer.workload import Workload

T = TypeVar("T")


class Filters(NamedTuple):
    """This is what mining has found."""

    sites: dict[str, MinedSite]
    """For every host of the snapshot that has HTML pages."""
    by_slice: list[list[Shared]]
    """For each slice of this build's corpus, the pieces that may be about its pages."""
    graphs: dict[str, tuple[DrillDown, ...]]
    """For the hosts that have just been mined."""


def find_filters(work: Workload, kept: Numbers, numbering: SharedNumbering, tasks: Tasks) -> Filters:
    tasks.begin("Mining filters")
    corpus, sites = work.corpus, _of_other_hosts(work, work.baseline.sites if work.baseline else {})
    for host in work.site_changes.keys() & sites.keys():
        sites[host] = replace(sites[host], changes=sites[host].changes + work.site_changes[host])
    mined = mine_sites(corpus, kept, numbering, work.whole_hosts, tasks)
    by_slice = [sites[site.host].pieces if site.host in sites else mined[n] for n, site in enumerate(corpus.slices)]

    graphs: defaultdict[str, tuple[DrillDown, ...]] = defaultdict(tuple)
    for site, pieces in ((corpus.slices[number], pieces) for number, pieces in sorted(mined.items()) if pieces):
        found = [each for piece in pieces for each in piece.load(tasks.store, Mined).facets]
        so_far = sites.get(site.host, MinedSite([], 0, False))
        pages = so_far.pages + int(corpus.columns["has_outline"][site.pages].sum())
        has_filters = so_far.has_filters or any(each.labels or each.quantities or each.doubtful for each in found)
        sites[site.host] = MinedSite(so_far.pieces + pieces, pages, has_filters)
        graphs[site.host] += tuple(step for each in found for step in each.graph)
    return Filters(sites, by_slice, dict(graphs))


def site_tallies(work: Workload, slices: Iterable[SliceTally]) -> dict[str, Tally]:
    """Each host's counts of filter values, for the whole snapshot."""
    earlier = _of_other_hosts(work, work.baseline.tallies if work.baseline else {})
    tallies = dict(earlier)
    for host, present, new in slices:
        if host in earlier and new:
            assigned = _recounted(tallies[host].assigned, new.assigned, present.assigned)
            derived = _recounted(tallies[host].derived, new.derived, present.derived)
            tallies[host] = replace(tallies[host], assigned=assigned, derived=derived)
        else:
            tallies[host] = added(tallies[host], present) if host in tallies else present
    return tallies


def _of_other_hosts(work: Workload, by_host: dict[str, T]) -> dict[str, T]:
    """Than those that this build sees whole."""
    return {host: value for host, value in by_host.items() if host not in (work.whole_hosts or ())}


def _recounted(earlier: Counts, new: Counts, present: Counts) -> Counts:
    """New pages are added, and every value in use is there. Values that have gone are counted until a full build."""
    names = dict(earlier)
    for name, values in present.items():
        names[name] = (Counter(earlier.get(name)) + Counter(new.get(name))) | Counter(values)
    return names
