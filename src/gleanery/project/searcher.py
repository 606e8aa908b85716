"""The reading half of a project, which is all that the search page and the API need."""

from collections.abc import Callable
from contextlib import suppress
from functools import cached_property, partial
from pathlib import Path
from typing import TYPE_CHECKING

from msgspec.structs import replace

from gleanery.errors import FormatError, NoSnapshotError, UsageError
from gleanery.project.following import CurrentSettings, CurrentSnapshot
from gleanery.project.tokens import own_token
from gleanery.queries import Query, Results
from gleanery.settings.schema import Settings
from gleanery.store.folder import Folder
from gleanery.store.snapshots import Snapshots, read_manifest

# The heavy parts are imported where they are used, so that each command starts quickly.
if TYPE_CHECKING:
    from gleanery.indexer.report import Report
    from gleanery.search.served import Served
    from gleanery.search.snapshot import Snapshot
    from gleanery.sponsors.agency import Agency


class Searcher:
    """Answers from whichever snapshot is current in a folder. It is safe to use from many threads."""

    def __init__(
        self,
        folder: Folder,
        open_snapshot: Callable[[Path], "Snapshot"] | None = None,
        served: Callable[[], "Served"] | None = None,
        *,
        is_front: bool = False,
    ) -> None:
        """Edges open snapshots with engines of their own, and one with no copy gives `served`.

        A front asks any shard servers that the settings list. Others do so only for want of a local index.
        """
        if not folder.settings.is_file():
            raise UsageError(
                f"There is no search engine in {folder.root}. Make one with `gleanery init {folder.root}`."
            )
        self.folder = folder
        self.snapshots = Snapshots(folder.snapshots)
        self.served: Callable[[], Served] = served or self.snapshot
        """Gives what visitors' requests are answered from."""
        self._settings = CurrentSettings(folder.settings)
        self._snapshot = CurrentSnapshot(self.snapshots, open_snapshot or partial(self._open, is_front=is_front))
        self._ledger = folder.state / "sponsors.sqlite"

    @property
    def settings(self) -> Settings:
        """The file as it is now. While an edit leaves it wrong, the last right version holds."""
        return self._settings.get()

    def snapshot(self) -> "Snapshot":
        if snapshot := self._snapshot.get():
            return snapshot
        root = self.folder.root
        if self.settings.edge.origin:
            raise NoSnapshotError(f"The edge in {root} holds no copy. `gleanery edge --cache 0` fetches one.")
        raise NoSnapshotError(f"Nothing is searchable in {root} yet. Run `gleanery build {root}`.")

    def report(self) -> "Report":
        """Open the current build's reasons, which an edge does not have."""
        from gleanery.indexer.report import Report

        self.settings.edge.refuse_on_edge()
        return Report(self.snapshot().folder)

    def search(self, query: Query) -> Results:
        return self.with_sponsors(query, self.served().engine.search(query))

    def with_sponsors(self, query: Query, results: Results) -> Results:
        """Add sponsors' links to a first page of results. Words that the search excludes attract none."""
        if query.offset or not query.limit or not self._ledger.exists():
            return results
        from gleanery.search.syntax import parse

        text = results.correction if results.correction and results.corrected else query.text
        return replace(results, sponsored=self.sponsors.links(parse(text, own_words=frozenset()).prose))

    @cached_property
    def sponsors(self) -> "Agency":
        from gleanery.sponsors.agency import Agency

        self.settings.edge.refuse_on_edge()
        return Agency(self._ledger, key=lambda: self.token("sponsors"))

    def token(self, purpose: str = "search") -> str:
        """Give a secret that is made when it is first asked for, and that only the folder's owner can read."""
        return own_token(self.folder.state / f"{purpose}.token")

    def is_private(self) -> bool:
        """Tell whether search wants its token, or will once pages have been fetched with the credentials set."""
        with suppress(FormatError, FileNotFoundError):
            if (current := self.snapshots.current()) and read_manifest(current).private:
                return True
        return bool(self.settings.network.headers)

    def _open(self, folder: Path, *, is_front: bool) -> "Snapshot":
        from gleanery.search.snapshot import Snapshot

        replicas, is_elsewhere = self.settings.serve.shards, bool(read_manifest(folder).elsewhere)
        if not (is_elsewhere or (is_front and replicas)):
            return Snapshot(folder)
        from gleanery.search.engine import Engine
        from gleanery.search.remote import remote_shards

        shards = remote_shards(replicas or [()], folder.name, self.token("snapshots"))
        return Snapshot(folder, partial(Engine, shards=shards))
