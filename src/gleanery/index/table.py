"""A table holds what a build decided about each row of one segment. It is written again when that changes."""

import re
from collections import Counter
from collections.abc import Mapping, Sequence
from math import inf

import msgspec
import numpy as np
from msgspec import Struct
from xxhash import xxh3_64_intdigest

from gleanery import urls
from gleanery.editions import edition
from gleanery.index.analysis import stemming_language
from gleanery.index.arrays import Integers, Records
from gleanery.index.blocks import Blocks, pack_blocks
from gleanery.records import Entry

COLUMNS = np.dtype(
    [
        ("key", "<i8"),  # the URL's, which a dead row keeps so that its text can still be purged
        ("digest", "<i8"),  # of all that Tantivy holds of the page, and zero if the row is dead
        ("stamp", "<i8"),  # of its whole entry
        ("translation", "<i8"),
        ("edition", "<i8"),
        ("changed_at", "<f8"),
        ("label_set", "<i4"),
        ("day", "<i4"),
        ("relevance", "<f4"),
        ("authority", "<f4"),
        ("spam", "<f4"),
        ("is_list", "?"),
        ("is_file", "?"),
        ("has_attributes", "?"),
    ]
)
Label = tuple[str, str]
"""A facet's name, and a value."""
NUMBER = re.compile(r"-?[0-9]{1,300}(?:\.[0-9]+)?")

_LONGEST_FACET_VALUE = 300
_ENTRY_BLOCK = 5000
_MANY_USES = 30
_NEARLY_ALL = 0.95
_FOLDER = re.compile(r"/(?:(?:index|default)\.\w+)?$")


class FacetSummary(Struct, array_like=True):
    """A facet's summary counts its values, and spans those that are numbers. If none is, `low` is above `high`."""

    is_numeric: bool = True
    low: float = inf
    high: float = -inf
    values: int = 0
    uses: int = 0

    @property
    def is_identifier(self) -> bool:
        """Nearly every page has a value of its own, so choosing one is no way to narrow."""
        return self.uses >= _MANY_USES and self.values > _NEARLY_ALL * self.uses

    def add(self, other: "FacetSummary") -> None:
        self.is_numeric &= other.is_numeric
        self.low, self.high = min(self.low, other.low), max(self.high, other.high)
        self.values, self.uses = self.values + other.values, self.uses + other.uses


class TableSummary(Struct, frozen=True):
    """A table's summary holds what planning a search needs to know of its live pages."""

    languages: list[str]
    facets: dict[str, FacetSummary]
    homes: dict[str, str]
    """The shallowest folder page of each host: not every site was crawled from its root."""


class _BareEntry(Entry, frozen=True, array_like=True):
    """An entry is stored without its field names."""


bare_entry = msgspec.msgpack.Decoder(_BareEntry).decode
"""Like `unpacked` and quicker, but what it gives is only for reading: it equals no `Entry`."""


class Table(Struct, frozen=True):
    """A table has a record of `COLUMNS` and an entry for each row. A dead row has no entry."""

    columns: Records
    entries: Integers
    """`Blocks` of `packed` entries."""
    packed_summary: Integers
    packed_labels: Integers
    set_sizes: Integers
    set_members: Integers
    """The labels of each set in turn, as places in `packed_labels`."""

    @classmethod
    def of(cls, keys: Sequence[int], entries: Sequence[Entry | None]) -> "Table":
        columns = np.zeros(len(keys), COLUMNS)
        live, stored = [entry for entry in entries if entry], [packed(entry) if entry else b"" for entry in entries]
        columns[[entry is not None for entry in entries]] = np.array(list(map(_record, live)), COLUMNS)
        columns["key"], columns["stamp"] = keys, list(map(stamp, stored))
        own = [tuple(facet_values(entry)) if entry else () for entry in entries]
        sets = {labels: number for number, labels in enumerate(dict.fromkeys(own))}
        columns["label_set"] = [sets[labels] for labels in own]
        uses = Counter(label for labels in own for label in labels)
        places = {label: place for place, label in enumerate(uses)}
        return cls(
            columns,
            entries=pack_blocks(stored, _ENTRY_BLOCK),
            packed_summary=np.frombuffer(msgspec.msgpack.encode(_summary(live, uses)), np.uint8),
            packed_labels=np.frombuffer(msgspec.msgpack.encode(list(uses)), np.uint8),
            set_sizes=np.array(list(map(len, sets)), np.int32),
            set_members=np.array([places[label] for labels in sets for label in labels], np.int32),
        )

    def __len__(self) -> int:
        return len(self.columns)

    def summary(self) -> TableSummary:
        return msgspec.msgpack.decode(self.packed_summary.data, type=TableSummary)

    def labels(self) -> list[Label]:
        return msgspec.msgpack.decode(self.packed_labels.data, type=list[Label])

    def revised(self, changes: Mapping[int, Entry | None]) -> "Table":
        """The same, but for new entries in some rows. A row whose entry is None has died."""
        old = Blocks(self.entries)
        entries = [
            changes[row] if row in changes else unpacked(old[row]) if is_live else None
            for row, is_live in enumerate(self.columns["digest"].tolist())
        ]
        return Table.of(self.columns["key"].tolist(), entries)


def packed(entry: Entry) -> bytes:
    return msgspec.msgpack.encode(msgspec.structs.astuple(entry))


def unpacked(entry: bytes) -> Entry:
    return Entry(*msgspec.structs.astuple(bare_entry(entry)))


def digest(entry: Entry) -> int:
    """A number that changes when the page must be indexed again. It is never zero."""
    indexed = entry.url, entry.title, entry.lang, entry.date, entry.filetype, entry.digest
    return xxh3_64_intdigest(msgspec.msgpack.encode((indexed, entry.facets, entry.derived, entry.topics))) >> 1 | 1


def stamp(packed_entry: bytes) -> int:
    """A number that changes when the page's row must be written again."""
    return xxh3_64_intdigest(packed_entry) >> 1


def day_number(date: str) -> int:
    """A date as the number YYYYMMDD, or zero."""
    return int(date.replace("-", "") or 0)


def facet_values(entry: Entry) -> list[Label]:
    """What a page can be filtered by. A very long value is a description, which is only searched."""
    derived = entry.derived or {
        "site": (urls.host(entry.url),),
        "lang": (entry.lang,),
        "year": (entry.date[:4],),
        "filetype": (entry.filetype,),
        "topic": entry.topics,
    }
    pairs = ((name, value) for facets in (derived, entry.facets) for name, values in facets.items() for value in values)
    return [pair for pair in dict.fromkeys(pairs) if 0 < len(pair[1]) <= _LONGEST_FACET_VALUE]


def depth(url: str) -> tuple[int, int]:
    return url.count("/"), len(url)


def _record(entry: Entry) -> tuple[object, ...]:
    translation = urls.key(entry.translation_of) if entry.translation_of else 0
    scores = entry.relevance, entry.authority, entry.spam
    kinds = entry.is_list, entry.filetype != "html", bool(entry.facets)
    return (
        0,
        digest(entry),
        0,
        translation,
        edition(entry.url, entry.title),
        entry.changed_at,
        0,
        day_number(entry.date),
        *scores,
        *kinds,
    )


def _summary(entries: list[Entry], labels: Counter[Label]) -> TableSummary:
    facets: dict[str, FacetSummary] = {}
    for (name, value), uses in labels.items():
        span = (True, float(value), float(value)) if NUMBER.fullmatch(value) else (False, inf, -inf)
        facets.setdefault(name, FacetSummary()).add(FacetSummary(*span, values=1, uses=uses))
    folders = sorted((entry.url for entry in entries if _FOLDER.search(entry.url)), key=depth, reverse=True)
    languages = sorted({stemming_language(entry.lang) for entry in entries})
    return TableSummary(languages, facets, {urls.host(url): url for url in folders})
