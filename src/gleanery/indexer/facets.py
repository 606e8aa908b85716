"""Give every searchable page its filters, under names that all sites share."""

from collections import Counter, defaultdict
from dataclasses import dataclass

from msgspec.structs import replace

from gleanery import urls
from gleanery.facets.findings import Label, SiteFacets
from gleanery.facets.options import FacetOptions
from gleanery.facets.schema import Counts, FacetSchema, Tally, tally
from gleanery.indexer.mining import MinedSite, mine_sites
from gleanery.indexer.selection import Selection
from gleanery.indexer.tasks import Tasks
from gleanery.indexer.workload import Workload
from gleanery.records import Entry


@dataclass(frozen=True, slots=True)
class Filters:
    """These are the filters of every host, and the schema that names them."""

    schema: FacetSchema
    sites: dict[str, MinedSite]
    tallies: dict[str, Tally]
    found: dict[str, SiteFacets]
    """Unpacked, for the hosts of this build's pages."""

    def apply(self, entry: Entry) -> Entry:
        return self.schema.apply(entry, self.found[urls.host(entry.url)])

    def labels(self, url: str) -> tuple[Label, ...]:
        return self.schema.labels(url, self.found[urls.host(url)])


def find_filters(
    work: Workload, selection: Selection, entries: list[Entry], options: FacetOptions, tasks: Tasks
) -> Filters:
    sites, tallies = (dict(work.baseline.sites), dict(work.baseline.tallies)) if work.baseline else ({}, {})
    for host in work.whole_hosts or ():
        sites.pop(host, None)
        tallies.pop(host, None)
    for host in work.site_changes.keys() & sites.keys():
        sites[host] = replace(sites[host], changes=sites[host].changes + work.site_changes[host])
    sites |= mine_sites(work.corpus, selection, work.whole_hosts, tasks)
    found = {
        host: sites[host].facets() if host in sites else SiteFacets() for host in {*map(urls.host, work.corpus.urls)}
    }

    by_host = defaultdict(list)
    for entry in entries:
        by_host[urls.host(entry.url)].append(entry)
    served = {verdict.url for verdict in work.served} if tallies else set()
    for host, own in by_host.items():
        present = tally(own, found[host])
        if earlier := tallies.get(host):
            added = tally([entry for entry in own if entry.url not in served], found[host])
            present = replace(
                earlier,
                assigned=_recounted(earlier.assigned, added.assigned, present.assigned),
                derived=_recounted(earlier.derived, added.derived, present.derived),
            )
        tallies[host] = present
    return Filters(FacetSchema(tallies, options), sites, tallies, found)


def _recounted(earlier: Counts, added: Counts, present: Counts) -> Counts:
    """New pages are added, and every value in use is there. Values that have gone are counted until a full build."""
    names = dict(earlier)
    for name, values in present.items():
        names[name] = (Counter(earlier.get(name)) + Counter(added.get(name))) | Counter(values)
    return names
