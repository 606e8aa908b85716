"""A plan says how to make an index with as much of the last one as is still true. No file of that is ever changed."""

from collections.abc import Callable, Collection, Iterable
from pathlib import Path
from typing import NamedTuple

import numpy as np

from gleanery.embedding import DEFAULT_NAME
from gleanery.index import arrays
from gleanery.index.analysis import ANALYSER
from gleanery.index.arrays import NOWHERE, Integers, Mask, Records
from gleanery.index.layout import FORMAT, TABLE_FILE, TEXTS_FILE, Header, IndexConfig, Segment
from gleanery.index.lexicon import Lexicon, own_words
from gleanery.index.options import IndexOptions
from gleanery.index.table import Table, digest, packed, stamp
from gleanery.records import Entry

FINGERPRINT = np.dtype([("digest", "<i8"), ("stamp", "<i8")])
"""An entry's, as in a table. Zeros stand for a page that has no entry."""

_LEAST_LIVE_SHARE = 0.7
_SMALL_BYTES = 1_000_000
"""Of stored text, compressed. Larger segments are not merged, as one small change would then take seconds."""
_MOST_SMALL = 3
_GROWTH = 2


def index_config(options: IndexOptions, model: str | None, lexicon: Lexicon) -> IndexConfig:
    if model and Path(model).is_dir():
        model = str(Path(model).resolve())
    return IndexConfig(FORMAT, ANALYSER, own_words(options.words, lexicon.words), model, DEFAULT_NAME)


def fingerprints(entries: Iterable[Entry]) -> Records:
    return np.array([(digest(entry), stamp(packed(entry))) for entry in entries], FINGERPRINT)


class Changes(NamedTuple):
    """These are the pages that a build has decided about."""

    fingerprints: Records
    place_of: Callable[[Integers], Integers]
    """Gives the place of each of some URL keys among the `fingerprints`, or `NOWHERE`."""
    removed: Collection[int] | None = None
    """The URL keys of the pages that have gone. None means that every page has gone that has no fingerprint."""
    may_linger: bool = False
    """No large segment need be written again to be rid of the text of a page that has gone."""


class Revision(NamedTuple):
    """A revision names the rows of one segment that have a new entry, or have died."""

    segment: Segment
    rows: Integers
    places: Integers
    """Of each row's entry among the `Changes`, or `NOWHERE`."""


class IndexPlan:
    """This compares the changes with the `previous` index, a segment at a time."""

    def __init__(self, config: IndexConfig, previous: Path | None, changes: Changes) -> None:
        self._config, self._changes = config, changes
        self.is_pending: Mask = changes.fingerprints["digest"] != 0
        """The pages that go into new segments."""
        self.kept: list[Segment] = []
        """The earlier segments that still have live rows."""
        self.revisions: list[Revision] = []
        self.worn: set[str] = set()
        """The names of the kept segments that must be written again, once they are revised."""
        self.lingering: set[int] = set()
        """The URL keys of the pages that have gone, but whose text stays, in any edition."""
        if previous and IndexConfig.read(previous) == config:
            for segment in Header.read(previous).segments:
                self._compare(segment, arrays.load(previous / segment.path(TABLE_FILE), Table).columns)
        else:
            assert changes.removed is None, "only a full build can change the configuration"

    def _compare(self, segment: Segment, columns: Records) -> None:
        given, place_of, removed, may_linger = self._changes
        keys = columns["key"].copy()
        rows = np.flatnonzero((places := place_of(keys)) != NOWHERE)
        rows = rows[given["digest"][places[rows]] != 0]
        has_gone = np.ones(len(keys), bool) if removed is None else arrays.isin(keys, list(removed))
        has_gone[rows] = False
        # Pages are indexed more quickly from the archive than from a segment, unless a sentence model must run again.
        if removed is None and has_gone.any() and not self._config.model:
            return

        is_same_text = columns["digest"][rows] == given["digest"][places[rows]]
        staying = rows[is_same_text]
        self.is_pending[places[staying]] = False
        dying = np.append(rows[~is_same_text], np.flatnonzero(has_gone))
        dying = dying[columns["digest"][dying] != 0]
        if not (live := segment.pages - len(dying)):
            return

        self.kept.append(segment)
        altered = staying[columns["stamp"][staying] != given["stamp"][places[staying]]]
        if len(altered) or len(dying):
            revised = np.append(altered, dying), np.append(places[altered], np.full(len(dying), NOWHERE))
            self.revisions.append(Revision(segment, *(each.astype(np.int32) for each in revised)))
        is_spared = may_linger and text_bytes(segment) >= _SMALL_BYTES
        if live < _LEAST_LIVE_SHARE * segment.rows or (has_gone.any() and not is_spared):
            self.worn.add(segment.name)
        else:
            self.lingering.update(keys[has_gone].tolist())


def worth_merging(segments: list[Segment]) -> list[Segment]:
    """The small segments, once there are several, but for any that is far larger than those below it together.

    Sizes then grow geometrically, so a page is written again only a logarithmic number of times.
    """
    small = sorted((segment for segment in segments if text_bytes(segment) < _SMALL_BYTES), key=text_bytes)
    while len(small) > _MOST_SMALL and text_bytes(small[-1]) > _GROWTH * sum(map(text_bytes, small[:-1])):
        small.pop()
    return [segment for segment in segments if segment in small] if len(small) > _MOST_SMALL else []


def text_bytes(segment: Segment) -> int:
    return segment.files[TEXTS_FILE].size
