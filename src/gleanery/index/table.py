"""What a build decided about each page. It is written anew each time, so it is kept small."""

import re
from collections import Counter
from collections.abc import Sequence

import msgspec
import numpy as np
from msgspec import Struct

from gleanery import urls
from gleanery.index.arrays import Floats, Integers, Mask, bounds, pack
from gleanery.records import Entry
from gleanery.words import fold

_FOLDER = re.compile(r"/(?:(?:index|default)\.\w+)?$")


class Table(Struct, frozen=True):
    """One item for each page, in order of URL. A page's number is its place in that order."""

    segments: Integers
    rows: Integers
    entries: Integers
    entry_bounds: Integers
    days: Integers
    """The day of publication as the number YYYYMMDD, or 0."""
    changed_at: Floats
    relevance: Floats
    authority: Floats
    spam: Floats
    is_list: Mask
    is_file: Mask
    has_attributes: Mask
    values: Integers
    """The pages' facet values, as places in `Labels.values`."""
    value_bounds: Integers
    by_title: Integers
    """Page numbers in order of folded title."""

    def entry(self, page: int) -> Entry:
        start, end = self.entry_bounds[page : page + 2].tolist()
        return Entry(*msgspec.structs.astuple(_decode_entry(self.entries.data[start:end])))

    def select(self, pages: Integers) -> "Table":
        """The table of some pages, which are given in order."""
        chosen = np.zeros(len(self.rows), np.bool_)
        chosen[pages] = True
        whole = msgspec.structs.asdict(self)
        part = {name: column[pages] for name, column in whole.items() if name not in ("entries", "values")}
        for items, item_bounds in (("entries", "entry_bounds"), ("values", "value_bounds")):
            sizes = np.diff(whole[item_bounds])
            part[items], part[item_bounds] = whole[items][chosen.repeat(sizes)], bounds(sizes[pages])
        part["by_title"] = pages.searchsorted(self.by_title[chosen[self.by_title]])
        return Table(**part)


class Labels(Struct, frozen=True):
    """The table's strings."""

    facets: list[str]
    values: list[str]
    """Sorted within each facet."""
    facet_bounds: list[int]
    homes: dict[str, int]
    """The home page of each site, by its host name and by its name alone."""


class _BareEntry(Entry, frozen=True, array_like=True):
    """Stored without its field names."""


_decode_entry = msgspec.msgpack.Decoder(_BareEntry).decode


def tabulate(entries: Sequence[Entry], segments: Integers, rows: Integers) -> tuple[Table, Labels]:
    """`segments` and `rows` say where each entry's words are."""
    numbers: dict[tuple[str, str], int] = {}
    values, sizes = [], []
    for entry in entries:
        pairs = _facet_values(entry)
        values += [numbers.setdefault(pair, len(numbers)) for pair in pairs]
        sizes.append(len(pairs))
    ordered = sorted(numbers)
    places = np.argsort([numbers[pair] for pair in ordered]).astype(np.min_scalar_type(len(ordered)))
    facet_sizes = Counter(name for name, _ in ordered)

    table = Table(
        segments.astype(np.uint16),
        rows.astype(np.int32),
        *pack([msgspec.msgpack.encode(msgspec.structs.astuple(entry)) for entry in entries]),
        days=np.array([entry.date.replace("-", "") or 0 for entry in entries], np.int32),
        changed_at=np.array([entry.changed_at for entry in entries], np.float64),
        relevance=np.array([entry.relevance for entry in entries], np.float32),
        authority=np.array([entry.authority for entry in entries], np.float32),
        spam=np.array([entry.spam for entry in entries], np.float32),
        is_list=np.array([entry.is_list for entry in entries], np.bool_),
        is_file=np.array([entry.filetype != "html" for entry in entries], np.bool_),
        has_attributes=np.array([bool(entry.facets) for entry in entries], np.bool_),
        values=places[values],
        value_bounds=bounds(sizes),
        by_title=np.array(sorted(range(len(entries)), key=lambda page: fold(entries[page].title)), np.int32),
    )
    facet_bounds = bounds(list(facet_sizes.values())).tolist()
    return table, Labels(list(facet_sizes), [value for _, value in ordered], facet_bounds, _homes(entries))


def site_names(host: str) -> tuple[str, str]:
    """What people call a site: docs.python.org is "docs.python.org" or "python"."""
    name = urls.owner(host).partition(".")[0].replace("-", "")
    return host.removeprefix("www."), "" if name.isdigit() else name


def _facet_values(entry: Entry) -> list[tuple[str, str]]:
    built_in = {"site": urls.host(entry.url), "lang": entry.lang, "year": entry.date[:4], "filetype": entry.filetype}
    pairs = [*built_in.items(), *(("topic", topic) for topic in entry.topics)]
    pairs += [(name, value) for name, values in entry.facets.items() for value in values]
    return [pair for pair in dict.fromkeys(pairs) if pair[1]]


def _homes(entries: Sequence[Entry]) -> dict[str, int]:
    """A site's home is its shallowest folder page: not every site was crawled from its root."""
    folders = [page for page, entry in enumerate(entries) if _FOLDER.search(entry.url)]
    homes: dict[str, int] = {}
    for page in sorted(folders, key=lambda page: (entries[page].url.count("/"), len(entries[page].url))):
        for name in filter(None, site_names(urls.host(entries[page].url))):
            homes.setdefault(name, page)
    return homes
