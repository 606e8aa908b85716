"""A batch is one import's changes to the archive. All of them take effect, or none."""

import time
from collections.abc import Callable, Iterable, Iterator
from contextlib import closing, contextmanager

from filelock import FileLock, Timeout
from msgspec.structs import replace

from gleanery.errors import GleaneryError
from gleanery.imports.inventory import Imported, Inventory, digest_of, open_inventory
from gleanery.imports.report import ImportReport
from gleanery.imports.spool import Spool
from gleanery.parse.options import ArchiveOptions
from gleanery.records import Capture, Note
from gleanery.store.files import Store
from gleanery.store.folder import Folder
from gleanery.store.import_signal import ImportSignal

Watch = Callable[[ImportReport], object]

REPEATED = "a repeated URL, of which the latest is kept (a #fragment does not count)"
TAKEN_OVER = "came from another file, and is replaced by this one"
SUPERSEDED = "older than an earlier import or deletion of its URL"


class ImportBusy(GleaneryError):
    """Another import did not end in time."""


class Batch:
    """The readers of files write to a batch, which counts what they find in the report that `begin` last gave."""

    report: ImportReport

    def __init__(self, inventory: Inventory, spool: Spool, watch: Watch | None) -> None:
        self.inventory = inventory
        self._spool = spool
        self._watch = watch
        self.id = time.time_ns()

    def begin(self, name: str) -> ImportReport:
        self.report = ImportReport(name.encode(errors="replace").decode(), time.time())
        return self.report

    def add(self, capture: Capture, origin: bytes | None = None, *, always: bool = False) -> None:
        """Add a file or a record as it is now. An unchanged one is not stored again, unless `always`."""
        held = self.inventory.get(capture.url)
        self._put(capture, held, origin, is_known=not always)

    def add_dated(self, capture: Capture, payload_digest: str = "") -> None:
        """Add a page as it was when another crawler fetched it."""
        held = self.inventory.get(capture.url)
        if held and held.captured_at > capture.fetched_at and self._spool.holds(held.extent):
            self.skip(capture.url, REPEATED if held.batch == self.id else SUPERSEDED)
            if not payload_digest or self.inventory.payload(payload_digest):
                return
            extent = self._spool.append(capture)  # a later revisit record may need its body
        else:
            is_known = held is not None and held.captured_at == capture.fetched_at
            extent = self._put(capture, held, None, is_known).extent
        if payload_digest:
            self.inventory.put_payload(payload_digest, extent)

    def add_event(self, record: Capture | Note) -> None:
        """Add what another crawler learnt of a URL that gave no page, such as where it has moved."""
        self._spool.append(record)

    def original(self, payload_digest: str, url: str) -> Capture | None:
        """The capture to which a revisit record refers: by its digest if it gives one, and else by its URL."""
        if payload_digest:
            extent = self.inventory.payload(payload_digest)
        else:
            extent = held.extent if (held := self.inventory.get(url)) else None
        record = self._spool.read(extent) if extent else None
        return record if isinstance(record, Capture) else None

    def reinstate(self, pages: Iterable[Imported]) -> set[str]:
        """Make earlier captures the latest again. Gives the URLs of those that the archive still had."""
        found = set()
        for page, capture in self._spool.find(pages):
            now = time.time()
            self.inventory.put(
                page._replace(captured_at=now, extent=self._spool.append(replace(capture, fetched_at=now)))
            )
            found.add(page.url)
        return found

    def delete(self, url: str, keep_claims: bool = False) -> None:
        """Take a page away, whether it was imported or crawled. No undo brings it back, unless `keep_claims`."""
        if not keep_claims:
            self.inventory.forget_claims_on(url)
        note = Note(url, time.time(), "deleted")
        self.inventory.put(Imported(url, None, note.fetched_at, self._spool.append(note), None, self.id))
        self.report.deleted += 1

    def delete_unseen(self, first: bytes, last: bytes, has_gone: Callable[[Imported], bool] = lambda _: True) -> None:
        """Delete the pages from a range of origins that this batch has not held."""
        for page in filter(has_gone, self.inventory.not_seen(first, last, self.id)):
            self.delete(page.url)

    def skip(self, name: str, reason: str, detail: str = "") -> None:
        self.report.skip(name, reason, detail)
        self._tell()

    def _put(self, capture: Capture, held: Imported | None, origin: bytes | None, is_known: bool) -> Imported:
        digest = digest_of(capture)
        if held is None or held.digest is None:
            self.report.added += 1
        elif held.batch == self.id:
            self.report.skip(capture.url, REPEATED)
        elif held.digest == digest:
            self.report.unchanged += 1
        else:
            self.report.changed += 1
        if held and held.digest is not None and held.origin and origin and held.origin != origin:
            self.report.note(capture.url, TAKEN_OVER)
        if is_known and held and held.digest == digest and self._spool.holds(held.extent):
            page = held._replace(origin=origin, batch=self.id)
        else:
            page = Imported(capture.url, digest, capture.fetched_at, self._spool.append(capture), origin, self.id)
        self.inventory.put(page)
        self._tell()
        return page

    def _tell(self) -> None:
        if self._watch:
            self._watch(self.report)


@contextmanager
def open_batch(
    folder: Folder, store: Store, options: ArchiveOptions, watch: Watch | None = None, wait: float = -1
) -> Iterator[Batch]:
    """The changes are on the disk when the block ends. A batch waits for other batches, but for no crawl or build."""
    folder.state.mkdir(exist_ok=True)
    try:
        lock = FileLock(folder.state / "import.lock").acquire(wait, poll_interval=0.01)
    except Timeout:
        raise ImportBusy("Another import is still running. Try again when it has ended.") from None
    signal = ImportSignal(folder)
    with (
        lock,
        open_inventory(folder.state) as inventory,
        closing(Spool(folder, store, inventory, options)) as spool,
    ):
        if spool.recover():
            signal.send()
        yield Batch(inventory, spool, watch)
        if spool.commit():
            signal.send()
