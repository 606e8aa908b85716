"""`Project` is the public Python API."""

import os
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from functools import cached_property
from pathlib import Path
from typing import TYPE_CHECKING, BinaryIO, Self, TypedDict, Unpack

from msgspec.structs import replace

from gleanery.coverage import DEFAULT_SAMPLER, MAX_PAGES
from gleanery.crawl.options import Reach
from gleanery.errors import UsageError
from gleanery.progress import Watch, silent
from gleanery.project.addresses import address
from gleanery.project.searcher import Searcher
from gleanery.queries import Query, Results
from gleanery.settings import file
from gleanery.settings.schema import Settings, override
from gleanery.store.files import open_store
from gleanery.store.folder import Folder
from gleanery.store.snapshots import Manifest

# The heavy parts are imported by the methods that use them, so that each command starts quickly.
if TYPE_CHECKING:
    from gleanery.coverage.estimate import Coverage
    from gleanery.crawl.progress import Progress
    from gleanery.export.formats import Format
    from gleanery.export.rows import Exported
    from gleanery.indexer.report import Learnt
    from gleanery.indexer.site_links import LinkSummary
    from gleanery.project.corrections import Corrections
    from gleanery.project.daemon.daemon import Daemon
    from gleanery.project.importer import Importable, Importer
    from gleanery.project.indexer import Indexer
    from gleanery.project.status import Status
    from gleanery.project.trial import Trial
    from gleanery.project.why import Explanation
    from gleanery.search.snapshot import Snapshot
    from gleanery.sponsors.agency import Agency
    from gleanery.traffic import Traffic

Filters = Mapping[str, str | Iterable[str]] | Iterable[tuple[str, str]]
"""Values by name, such as `{"level": ["Beginner", "Advanced"]}`, or pairs of a name and a value."""


class CrawlOverrides(TypedDict, total=False):
    """These values hold for one crawl, in place of those in the [crawl] table."""

    max_pages: int | None
    max_time: float | None
    max_depth: int | None
    scope: Reach | None
    strategy: str | None
    delay: float | None
    per_host: int | None


class Project:
    """A project is one search engine, kept in one folder. Its reading methods are safe to call from many threads."""

    def __init__(self, folder: str | os.PathLike[str], searcher: Searcher | None = None) -> None:
        self.folder = Folder(Path(folder))
        self.searcher = searcher or Searcher(self.folder)

    @classmethod
    def init(
        cls,
        folder: str | os.PathLike[str],
        *,
        topics: Sequence[str] = (),
        ontologies: Sequence[str | Path] = (),
        examples: Sequence[str] = (),
        seeds: Sequence[str] = (),
        seeds_file: str | os.PathLike[str] | None = None,
        scope: Reach | None = None,
    ) -> Self:
        """Make a project, or update one: seeds are added to its seeds, and topics replace its topics."""
        from gleanery.settings.seeds import read_seeds
        from gleanery.settings.setup import set_up

        listed = read_seeds(Path(seeds_file)) if seeds_file else []
        set_up(Folder(Path(folder)), topics, ontologies, examples, [*seeds, *listed], scope)
        return cls(folder)

    @property
    def settings(self) -> Settings:
        """The file as it is now. While an edit leaves it wrong, the last right version holds."""
        return self.searcher.settings

    def revise(self, settings: Settings) -> None:
        """Save changed settings, keeping the file's comments. Topics go by position, and a blank one is removed."""
        from gleanery.settings.revision import revise

        revise(self.folder.settings, settings)

    def try_url(self, url: str, settings: Settings | None = None) -> "Trial":
        """Fetch one page and judge it as a crawl would, by the project's settings or by others."""
        from gleanery.project.trial import try_url

        return try_url(self.folder, settings or self.settings, address(url))

    def crawl(
        self,
        *,
        refresh: bool = False,
        cluster: str | None = None,
        watch: Callable[["Progress"], object] | None = None,
        **overrides: Unpack[CrawlOverrides],
    ) -> "Progress":
        """Crawl, or resume. `refresh` revisits every known page now; `watch` hears of the progress."""
        from gleanery.project.crawling import crawl
        from gleanery.runners.blocking import off_the_loop

        indexer = self._indexer(lambda settings: _overridden(settings, overrides))
        return off_the_loop(lambda: crawl(indexer, refresh, cluster, watch))

    def keeper(
        self, *, refresh: bool = False, cluster: str | None = None, **overrides: Unpack[CrawlOverrides]
    ) -> "Daemon":
        """Make a daemon, whose `keep` method crawls, builds and revisits until it is stopped."""
        from gleanery.project.daemon.daemon import Daemon

        return Daemon(self.folder, lambda: _overridden(self.settings, overrides), refresh, cluster)

    def add(self, paths: "Importable | Iterable[Importable]", base_url: str | None = None) -> int:
        """Import files, folders, or records such as `{"url": ..., "title": ...}`, and give the number of pages."""
        return self.imports.count(paths, base_url)

    @property
    def imports(self) -> "Importer":
        """Import with a report, push and delete documents, and keep uploads."""
        from gleanery.project.importer import Importer

        return Importer(self.folder, file.load(self.folder.settings))

    def build(
        self, *, model: str | None = None, force: bool = False, cluster: str | None = None, watch: Watch = silent
    ) -> Manifest:
        """Turn the archive into a published snapshot. `force` accepts a large loss; `watch` hears of the progress."""
        indexer = self._indexer(lambda settings: replace(settings, build=override(settings.build, {"model": model})))
        return indexer.build(force, cluster, watch)

    def roll_back(self, to: str | None = None) -> Manifest:
        """Serve an earlier snapshot again: the one named, or else the one before the current one."""
        return self._indexer().roll_back(to)

    def history(self) -> list[Manifest]:
        """List the snapshots that are kept, the newest first."""
        return list(reversed(self.searcher.snapshots.manifests().values()))

    def erase(self, url: str) -> list[str]:
        """Remove a page and its copies from the results, the archive and every kept snapshot, and give their URLs."""
        return self._indexer().erase(address(url))

    def snapshot(self) -> "Snapshot":
        """Give the snapshot being served. Hold on to it to make several calls that agree with one another."""
        return self.searcher.snapshot()

    def search(self, query: str | Query = "", *, filters: Filters = (), limit: int = 10, sort: str = "") -> Results:
        """Search the current snapshot. Give a `Query` for paging, dates, order and the rest."""
        return self.searcher.search(
            query if isinstance(query, Query) else Query(query, _pairs(filters), limit, sort=sort)
        )

    @property
    def sponsors(self) -> "Agency":
        """Add and remove sponsored results, and report on their clicks."""
        return self.searcher.sponsors

    def coverage(
        self,
        against: str | os.PathLike[str],
        *,
        sampler: str = DEFAULT_SAMPLER,
        queries: Sequence[str] | Mapping[str, int] = (),
        hosts: Sequence[str] = (),
        token: str = "",
        max_pages: int = MAX_PAGES,
        random_seed: int = 0,
        watch: Callable[[int], object] | None = None,
    ) -> "Coverage":
        """Estimate this engine's size over that of another folder or server. `watch` hears of the pages examined.

        random-search draws from `queries`, or else from the search log, and random-address from `hosts`.
        """
        from gleanery.coverage.estimate import SamplingPlan
        from gleanery.project.coverage import choose_sampler, measure
        from gleanery.runners.blocking import off_the_loop

        survey = SamplingPlan(sampler, choose_sampler(self.folder, sampler, queries, hosts), max_pages, random_seed)
        return off_the_loop(lambda: measure(self.searcher, os.fspath(against), token, survey, watch))

    def browse(self, topic: str | None = None, low: float = 0.0, high: float = 1.0, limit: int = 10) -> Results:
        """List the searchable pages in a band of relevance, best first."""
        return self.snapshot().browse(topic, low, high, limit)

    def pages(self) -> Iterator["Exported"]:
        """Give every searchable page, in order of URL."""
        from gleanery.project.exporter import pages

        return pages(self.searcher)

    def export(
        self,
        output: BinaryIO,
        format: "Format" = "jsonl",
        *,
        markdown: bool = False,
        sections: bool = False,
        since: str | None = None,
    ) -> str:
        """Write the searchable pages, or what changed `since` a snapshot, and give the id of the snapshot written."""
        from gleanery.project.exporter import Export

        export = Export(self.searcher, format, markdown, sections, since)
        export.write(output)
        return export.snapshot_id

    def status(self) -> "Status":
        """Count what was fetched, what waits and what was skipped, and name the hosts in trouble."""
        from gleanery.project.status import status

        return status(self.folder, open_store(self.folder.root, self.settings.storage), self.settings.seeds)

    def why(self, url: str) -> "Explanation":
        """Explain why a page is, or is not, in the results."""
        from gleanery.project.why import why

        return why(self.searcher, address(url))

    def lessons(self) -> "Learnt":
        """Tell what the last build learnt: each topic's expanded terms, and each site's filters."""
        with self.searcher.report() as report:
            return report.lessons()

    def structure(self) -> "LinkSummary":
        """Describe the shape of the link graph, and its best-linked sites."""
        from gleanery.indexer.site_links import structure

        return structure(self.snapshot().folder)

    @cached_property
    def corrections(self) -> "Corrections":
        """Mark pages, veto words, pin results, and rename or hide filters."""
        from gleanery.project.corrections import Corrections

        return Corrections(self.searcher)

    def traffic(self) -> "Traffic":
        """Open the counts of what visitors have searched for and requested."""
        from gleanery.traffic import Traffic

        return Traffic(self.folder.state)

    def token(self, purpose: str = "search") -> str:
        """Give a secret that is made when it is first asked for, and that only the folder's owner can read."""
        return self.searcher.token(purpose)

    def is_private(self) -> bool:
        """Tell whether search wants its token, or will once pages have been fetched with the credentials set."""
        return self.searcher.is_private()

    def _indexer(self, adjust: Callable[[Settings], Settings] = lambda settings: settings) -> "Indexer":
        """The file is read afresh, so that a wrong edit stops the work and is not passed over."""
        from gleanery.project.indexer import Indexer

        return Indexer(self.folder, adjust(file.load(self.folder.settings)))


def _pairs(filters: Filters) -> tuple[tuple[str, str], ...]:
    named = list(filters.items() if isinstance(filters, Mapping) else filters)
    if any(isinstance(pair, str) or len(pair) != 2 for pair in named):
        raise UsageError('Give filters by name, like {"level": "Beginner"}.')
    return tuple(
        (name, str(value))
        for name, values in named
        for value in (values if isinstance(values, Iterable) and not isinstance(values, str) else [values])
    )


def _overridden(settings: Settings, overrides: Mapping[str, object]) -> Settings:
    return replace(settings, crawl=override(settings.crawl, overrides))
