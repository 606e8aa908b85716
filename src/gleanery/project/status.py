"""Gather the state of a project from its crawl database and its snapshot."""

from collections import Counter
from collections.abc import Iterable

from msgspec import Struct

from gleanery.crawl.progress import Ending
from gleanery.crawl.status import HOSTS_SHOWN, HostStatus, ProgressSample, SeedFate, crawl_status, seed_fates
from gleanery.imports.inventory import saved_reports
from gleanery.imports.report import ImportReport
from gleanery.indexer.report import Report
from gleanery.store import archive
from gleanery.store.files import Store
from gleanery.store.folder import Folder
from gleanery.store.snapshots import Snapshots, read_manifest


class Status(Struct, frozen=True):
    """The counts of a project, and what is going wrong in it."""

    fetched: int
    on_topic: int
    """As the last build judged them. Before any build it is the crawl's first guess."""
    harvest_rate: float | None
    """The share of the judged pages that are on topic, or before any build, of the fetched ones."""
    waiting: int
    searchable: int
    skipped: dict[str, int]
    """By reason: URLs that gave no page, and pages that the build left out."""
    hosts: list[HostStatus]
    """Those in trouble first, then the largest."""
    snapshot: str | None
    built_at: float | None
    archive_bytes: int
    progress: tuple[ProgressSample, ...]
    checked_at: float | None
    """When an edge last found that it serves what its origin does."""
    ending: Ending | None = None
    """Why the last crawl ended."""
    seeds: tuple[SeedFate, ...] = ()
    """Those in trouble first."""
    imports: tuple[ImportReport, ...] = ()
    """The last report on each source, newest first."""
    judged: int = 0
    """The pages that the last build weighed against the topics."""
    is_rolled_back: bool = False


def status(folder: Folder, store: Store, seeds: Iterable[str] = ()) -> Status:
    crawl = crawl_status(folder.state)
    hosts = crawl.hosts
    snapshot = (snapshots := Snapshots(folder.snapshots)).current()
    manifest = read_manifest(snapshot) if snapshot else None
    if snapshot and Report.exists(snapshot):
        with Report(snapshot) as report:
            _add_verdicts(hosts, report)
    skipped = Counter(crawl.unrecorded)
    for host in hosts.values():
        skipped.update(host.skipped)
    imports = saved_reports(folder.state)
    for imported in imports:
        skipped.update({reason: named.count for reason, named in imported.skipped.items()})
    fetched, on_topic = sum(h.fetched for h in hosts.values()), sum(h.on_topic for h in hosts.values())
    judged = sum(host.judged for host in hosts.values())
    ranked = sorted(hosts.values(), key=lambda host: (not host.trouble, -host.fetched, -sum(host.skipped.values())))
    return Status(
        fetched,
        on_topic,
        round(on_topic / (judged or fetched), 4) if judged or fetched else None,
        crawl.waiting,
        manifest.pages if manifest else 0,
        dict((+skipped).most_common()),
        ranked[:HOSTS_SHOWN],
        manifest.id if manifest else None,
        manifest.built_at if manifest else None,
        sum(store.sizes(archive.FOLDER).values()),
        crawl.progress,
        folder.checked_at(),
        crawl.ending,
        tuple(sorted(seed_fates(folder.state, seeds), key=lambda fate: not fate.is_in_trouble)),
        tuple(imports),
        judged,
        snapshots.is_held,
    )


def _add_verdicts(hosts: dict[str, HostStatus], report: Report) -> None:
    for host in hosts.values():
        host.on_topic = 0
    for (name, reason), count in report.counts().items():
        host = hosts.setdefault(name, HostStatus(name))
        if reason:
            host.skipped[reason] = host.skipped.get(reason, 0) + count
        host.on_topic += count * (reason in ("", "copy"))
        host.judged += count * (reason in ("", "copy", "off topic"))
