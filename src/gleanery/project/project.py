"""The public Python API."""

import os
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from contextlib import suppress
from functools import cached_property
from pathlib import Path
from typing import TYPE_CHECKING, BinaryIO, Self, TypedDict, Unpack

from msgspec.structs import replace

from gleanery.coverage import DEFAULT_SAMPLER, MAX_PAGES
from gleanery.crawl.options import Reach
from gleanery.errors import FormatError, NoSnapshotError, UsageError
from gleanery.fetch.options import MIB
from gleanery.project import export
from gleanery.project.addresses import address
from gleanery.project.following import CurrentSettings, CurrentSnapshot
from gleanery.project.tokens import own_token
from gleanery.queries import Query, Results
from gleanery.settings import file
from gleanery.settings.schema import Settings, override
from gleanery.store.files import open_store
from gleanery.store.folder import Folder
from gleanery.store.snapshots import Manifest, Snapshots, read_manifest

# The heavy parts are imported by the methods that use them, so that each command starts quickly.
if TYPE_CHECKING:
    from gleanery.coverage.estimate import Coverage
    from gleanery.crawl.crawler import Progress
    from gleanery.indexer.report import Learnt
    from gleanery.project.corrections import Corrections
    from gleanery.project.daemon import Daemon
    from gleanery.project.served import Served
    from gleanery.project.snapshot import Snapshot
    from gleanery.project.status import Status
    from gleanery.project.structure import Structure
    from gleanery.project.traffic import Traffic
    from gleanery.project.trial import Trial
    from gleanery.project.why import Explanation
    from gleanery.sponsors.agency import Agency


class CrawlOverrides(TypedDict, total=False):
    """Values for one crawl, in place of those in the [crawl] table."""

    max_pages: int | None
    max_time: float | None
    max_depth: int | None
    scope: Reach | None
    strategy: str | None
    delay: float | None
    per_host: int | None


class Project:
    """One search engine, kept in one folder. Its reading methods are safe to call from many threads."""

    def __init__(self, folder: str | os.PathLike[str]) -> None:
        self.folder = Folder(Path(folder))
        if not self.folder.settings.is_file():
            raise UsageError(f"There is no search engine in {folder}. Make one with `gleanery init {folder}`.")
        self._snapshots = Snapshots(self.folder.snapshots)
        self._settings = CurrentSettings(self.folder.settings)
        self._snapshot = CurrentSnapshot(self._snapshots, self._open)
        self._ledger = self.folder.state / "sponsors.sqlite"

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
        from gleanery.project.setup import set_up
        from gleanery.settings.seeds import read_seeds

        listed = read_seeds(Path(seeds_file)) if seeds_file else []
        set_up(Folder(Path(folder)), topics, ontologies, examples, [*seeds, *listed], scope)
        return cls(folder)

    @property
    def settings(self) -> Settings:
        """The file as it is now. While an edit leaves it wrong, the last right version holds."""
        return self._settings.get()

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
        from gleanery.project import writing

        settings = _overridden(file.load(self.folder.settings), overrides)
        return writing.off_the_loop(lambda: writing.crawl(self.folder, settings, refresh, cluster, watch))

    def keeper(self, *, refresh: bool = False, **overrides: Unpack[CrawlOverrides]) -> "Daemon":
        """Something whose `keep` method crawls, builds and revisits until it is stopped."""
        from gleanery.project.daemon import Daemon

        return Daemon(self.folder, lambda: _overridden(self.settings, overrides), refresh)

    def add(self, paths: Iterable[str | os.PathLike[str]], base_url: str | None = None) -> int:
        """Import WARC files, JSON Lines, or HTML and PDF files and their folders. Gives the number of pages."""
        from gleanery.imports.importer import import_paths
        from gleanery.parse.recorder import Recorder
        from gleanery.project import writing

        settings = file.load(self.folder.settings)
        with writing.writing(self.folder, settings) as cache:
            recorder = Recorder(self.folder.archive, cache)
            return import_paths(recorder, [*map(Path, paths)], base_url, int(settings.network.max_page_mib * MIB))

    def build(self, *, model: str | None = None, force: bool = False, cluster: str | None = None) -> Manifest:
        """Turn the archive into a snapshot and publish it. `force` accepts a large loss of pages."""
        from gleanery.project import writing

        settings = file.load(self.folder.settings)
        settings = replace(settings, build=override(settings.build, {"model": model}))
        with writing.writing(self.folder, settings) as cache:
            return writing.off_the_loop(lambda: writing.build(self.folder, settings, cache, force, cluster))

    def roll_back(self) -> Manifest:
        """Serve the snapshot before the current one again."""
        from gleanery.project.writing import share_snapshot

        self.settings.edge.refuse_on_edge()
        with self.folder.writing():
            snapshot = self._snapshots.roll_back()
            share_snapshot(self.folder, self.settings)
            return read_manifest(snapshot)

    def history(self) -> list[Manifest]:
        """The snapshots that are kept, the newest first."""
        return [read_manifest(snapshot) for snapshot in reversed(self._snapshots.published())]

    def snapshot(self) -> "Snapshot":
        """The snapshot being served. Hold on to it to make several calls that agree with one another."""
        if snapshot := self._snapshot.get():
            return snapshot
        root = self.folder.root
        if self.settings.edge.origin:
            raise NoSnapshotError(f"The edge in {root} holds no copy. `gleanery edge --cache 0` fetches one.")
        raise NoSnapshotError(f"Nothing is searchable in {root} yet. Run `gleanery build {root}`.")

    def served(self) -> "Served":
        """What visitors' requests are answered from. An edge with no copy gives a stand-in."""
        return self.snapshot()

    def search(self, query: str | Query = "", *, filters: Iterable[tuple[str, str]] = (), limit: int = 10) -> Results:
        """Give a `Query` for paging, dates, order and the rest."""
        query = query if isinstance(query, Query) else Query(query, tuple(filters), limit)
        return self.with_sponsors(query, self.snapshot().engine.search(query))

    def with_sponsors(self, query: Query, results: Results) -> Results:
        """The same results, and any sponsors' links that go beside them."""
        if not self._ledger.exists():
            return results
        from gleanery.project.sponsoring import with_sponsors

        return with_sponsors(self.sponsors, query, results)

    @cached_property
    def sponsors(self) -> "Agency":
        """Add and remove sponsored results, and report on their clicks."""
        from gleanery.sponsors.agency import Agency

        self.settings.edge.refuse_on_edge()
        return Agency(self._ledger, key=lambda: self.token("sponsors"))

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
        from gleanery.project import coverage, writing

        survey = SamplingPlan(sampler, coverage.choose_sampler(self, sampler, queries, hosts), max_pages, random_seed)
        return writing.off_the_loop(lambda: coverage.measure(self, os.fspath(against), token, survey, watch))

    def browse(self, topic: str | None = None, low: float = 0.0, high: float = 1.0, limit: int = 10) -> Results:
        return self.snapshot().browse(topic, low, high, limit)

    def pages(self) -> Iterator[export.Exported]:
        """Every searchable page, in order of URL."""
        return export.exported(self.snapshot().engine.pages())

    def export(self, output: BinaryIO, format: export.Format = "jsonl") -> None:
        export.write(self.pages(), output, format)

    def status(self) -> "Status":
        from gleanery.project.status import status

        return status(self.folder, open_store(self.folder.root, self.settings.storage))

    def why(self, url: str) -> "Explanation":
        from gleanery.project.why import why

        self.settings.edge.refuse_on_edge()
        return why(self.folder, self._snapshot.get(), address(url))

    def lessons(self) -> "Learnt":
        """What the last build learnt: each topic's expanded terms, and each site's filters."""
        from gleanery.indexer.report import Report

        self.settings.edge.refuse_on_edge()
        with Report(self.snapshot().folder) as report:
            return report.lessons()

    def structure(self) -> "Structure":
        """The shape of the link graph, and its best-linked sites."""
        from gleanery.project.structure import structure

        return structure(self.snapshot().folder)

    @cached_property
    def corrections(self) -> "Corrections":
        """Mark pages, veto words, pin results, and rename or hide filters."""
        from gleanery.project.corrections import Corrections

        self.settings.edge.refuse_on_edge()
        return Corrections(self)

    def traffic(self) -> "Traffic":
        """The counts of what visitors have searched for and requested."""
        from gleanery.project.traffic import Traffic

        return Traffic(self.folder.state)

    def token(self, purpose: str = "search") -> str:
        """A secret that is made when it is first asked for, and that only the folder's owner can read."""
        return own_token(self.folder.state / f"{purpose}.token")

    def is_private(self) -> bool:
        """Whether search wants its token, or will once pages have been fetched with the credentials that are set."""
        with suppress(FormatError, FileNotFoundError):
            if (current := self._snapshots.current()) and read_manifest(current).private:
                return True
        return bool(self.settings.network.headers)

    def _open(self, snapshot: Path) -> "Snapshot":
        """Edges and shard fronts give the snapshot an engine of their own."""
        from gleanery.project.snapshot import Snapshot

        return Snapshot(snapshot)


def _overridden(settings: Settings, overrides: Mapping[str, object]) -> Settings:
    return replace(settings, crawl=override(settings.crawl, overrides))
