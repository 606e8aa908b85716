"""Keep the archive within its budget, by dropping only the records that later ones have superseded."""

import logging
from collections import defaultdict
from pathlib import Path

from gleanery.net.options import MIB
from gleanery.reading.history import Holdings
from gleanery.reading.recorder import Recorder
from gleanery.reading.shelf import Shelved, Shelves
from gleanery.store import archive, warc

log = logging.getLogger(__name__)

SMALL_FILES = 100
"""A live engine seals a file at every build. Past this many small ones, they are joined."""


def compact(shelves: Shelves) -> None:
    """New files are sealed before the old ones go, so a crash leaves at worst a record twice."""
    options = shelves.options
    sizes = {source: source.stat().st_size for source in archive.files(shelves.archive)}
    excess = sum(sizes.values()) - options.budget_mib * MIB
    small = [source for source, size in sizes.items() if size < options.file_mib * MIB / 10]
    if excess <= 0 and len(small) <= SMALL_FILES:
        return

    ready = shelves.ready()
    holdings = Holdings(shelves, ready)
    needed: defaultdict[Path, set[int]] = defaultdict(set)
    for item in [*holdings.outages.values(), *(i for history in holdings.histories.values() for i in history.needed())]:
        needed[item.source].add(item.position)

    recorder = Recorder(shelves)
    rewritten = []
    for source in ready:
        items = list(shelves.summaries(source))
        kept = {item.position: item for item in items if excess <= 0 or item.position in needed[source]}
        if len(kept) < len(items) or (len(small) > SMALL_FILES and source in small):
            excess -= sizes[source] - _copy(source, kept, shelves, recorder)
            rewritten.append(source)
    recorder.seal()
    shelves.close()
    for source in rewritten:
        source.unlink()
    if excess > 0:
        log.warning("The archive is %.1f MiB over archive.budget_mib, and holds only current pages.", excess / MIB)


def _copy(source: Path, kept: dict[int, Shelved], shelves: Shelves, recorder: Recorder) -> int:
    size = 0
    for position, record in enumerate(archive.records(source)):
        if item := kept.get(position):
            recorder.add(encoded := warc.encode(record), shelves.reading(item))
            size += len(encoded)
    return size
