"""Run an edge node, which crawls nothing and serves what its origin publishes."""

import errno
import logging
import shutil
import threading
from collections.abc import Callable, Iterator, Mapping
from contextlib import contextmanager, suppress
from functools import partial
from pathlib import Path

from gleanery import urls
from gleanery.edge.options import EdgeOptions
from gleanery.edge.origin import Server, open_origin
from gleanery.edge.placement import Choice, PlacedEngine, Placer
from gleanery.edge.relay import Relay
from gleanery.edge.sync import Replica
from gleanery.errors import FormatError, GleaneryError, UsageError
from gleanery.project.searcher import Searcher
from gleanery.project.tokens import given_token
from gleanery.queries import Query
from gleanery.search.snapshot import Snapshot
from gleanery.settings import file
from gleanery.settings.schema import Settings, override
from gleanery.store.folder import Folder
from gleanery.store.snapshots import Manifest, Snapshots

_FIRST_RETRY_SECONDS = 0.5

log = logging.getLogger(__name__)


@contextmanager
def open_edge(root: Path, token: str = "", **options: object) -> Iterator["Edge"]:
    """Make or reopen an edge, and be its only writer. `options` are saved in its [edge] table; the token is not."""
    folder, token = Folder(root), given_token(token)
    _check(folder, options)
    root.mkdir(parents=True, exist_ok=True)
    with folder.writing():
        with file.edit(folder.settings) as document:
            given = {name: value for name, value in options.items() if value is not None}
            document.setdefault("edge", {}).update(given)
        yield Edge(folder, token)


class Edge:
    """Keeps a `searcher` supplied with what an origin publishes, as a copy or through a cache of replies."""

    def __init__(self, folder: Folder, token: str) -> None:
        self.folder = folder
        options = file.load(folder.settings).edge
        origin = open_origin(options, token)
        self._placer: Placer | None = None
        self._source: Replica | Relay
        # Whatever the other kind of edge left would go stale, and keep pages that the origin has removed.
        if options.cache and isinstance(origin, Server):
            shutil.rmtree(folder.snapshots, ignore_errors=True)
            self._source = Relay(folder.derived, origin, options.cache)
            self.searcher = Searcher(folder, served=self._source.served)
        else:
            shutil.rmtree(folder.derived, ignore_errors=True)
            self._source = Replica(Snapshots(folder.snapshots), origin, _try_out)
            if options.offload and isinstance(origin, Server):
                self._placer = Placer(origin, options.power)
            self.searcher = Searcher(folder, self._open)

    @property
    def choice(self) -> Choice | None:
        """The planner's present choice, if the stages are slow enough here for there to be one."""
        return self._placer.choice if self._placer else None

    def update(self) -> Manifest:
        """Catch up with the origin, and plan again where the stages run."""
        try:
            manifest = self._source.update()
            self.folder.checked.touch()
        except OSError as error:
            step = "Make room" if error.errno in (errno.ENOSPC, errno.EDQUOT) else "Put that right"
            raise GleaneryError(f"Cannot write in {self.folder.root}: {error.strerror}. {step}.") from error
        self.searcher.served()  # open it now, so that no visitor has to
        if self._placer:
            self._placer.replan(self.searcher.snapshot().engine)
        return manifest

    def follow(self, stop: threading.Event, tell: Callable[[Manifest], object]) -> None:
        """Update until stopped. `tell` hears of each new snapshot, and of the end of any trouble, which is logged."""
        last_news: Manifest | str | None = None
        retry = _FIRST_RETRY_SECONDS
        while not stop.is_set():
            pause = self.searcher.settings.edge.interval
            try:
                manifest = self.update()
            except Exception as error:  # even after a bug, the snapshot that we have is worth serving
                if last_news != repr(error):
                    log.warning("%s %s", error, self._meanwhile(), exc_info=not isinstance(error, GleaneryError))
                last_news, pause = repr(error), min(retry, pause)
                retry = 2 * pause
            else:
                if last_news != manifest:
                    tell(manifest)
                last_news, retry = manifest, _FIRST_RETRY_SECONDS
            stop.wait(pause)

    def _open(self, snapshot: Path) -> Snapshot:
        return Snapshot(snapshot, partial(PlacedEngine, self._placer)) if self._placer else Snapshot(snapshot)

    def _meanwhile(self) -> str:
        with suppress(GleaneryError):
            return f"Snapshot {self.searcher.served().id} is served meanwhile."
        return "There is nothing to serve yet; the edge goes on trying."


def _try_out(snapshot: Path) -> None:
    """Search a new copy once before it is served. This also loads any model that it needs."""
    try:
        Snapshot(snapshot).engine.search(Query("search"))
    except (FormatError, ValueError, LookupError, FileNotFoundError) as error:
        raise FormatError("This release cannot read the origin's snapshot. Run one release on both.") from error


def _check(folder: Folder, given: Mapping[str, object]) -> None:
    if folder.root.is_file():
        raise UsageError(f"{folder.root} is a file. Name a folder for the edge.")
    settings = file.load(folder.settings) if folder.settings.exists() else Settings()
    has_own_data = folder.snapshots.exists() or folder.derived.exists() or settings.seeds or settings.storage.url
    if folder.archive.exists() or (has_own_data and not settings.edge.origin):
        raise UsageError(f"{folder.root} holds a search engine of its own. Give the edge a new folder.")
    if not _is_origin(str(given.get("origin") or "")):
        raise UsageError("Write --origin like https://search.example.org or s3://bucket/path.")
    options = override(settings.edge, given)
    if not options.origin:
        raise UsageError("An edge needs a server to follow. Give its address as --origin URL.")
    if options.cache and not options.origin.startswith("http"):
        raise UsageError("Storage cannot answer searches. Give a server as --origin, or keep a copy with --cache 0.")


def _is_origin(text: str) -> bool:
    try:
        override(EdgeOptions(), {"origin": text})
    except UsageError:
        return False
    return not text.startswith("http") or urls.normalise(text) is not None
