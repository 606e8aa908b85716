"""An overview is what every search must know of a whole index. It has no row for each page, so it is small."""

from collections.abc import Callable, Iterator
from functools import cached_property
from pathlib import Path

import numpy as np
from msgspec import Struct

from gleanery import serialization, urls
from gleanery.editions import AGE_BITS
from gleanery.embedding import DEFAULT_NAME
from gleanery.errors import FormatError
from gleanery.index import arrays
from gleanery.index.analysis import ANALYSER
from gleanery.index.arrays import Floats, Integers
from gleanery.index.labels import LabelList
from gleanery.index.layout import FORMAT, OVERVIEW_FILE, TABLE_FILE, Header, IndexConfig
from gleanery.index.lexicon import Thesaurus
from gleanery.index.table import FacetSummary, Table, depth

_Tables = Callable[[], Iterator[Table]]


class _Stored(Struct, frozen=True):
    thesaurus: Thesaurus
    languages: tuple[str, ...]
    facets: dict[str, FacetSummary]
    values: dict[str, list[str]]
    """Of each facet, in order."""
    homes: dict[str, str]
    newest_day: int
    has_translations: bool
    editions: Integers


class Overview:
    """This reads an index's overview, and needs none of its segments."""

    def __init__(self, folder: Path) -> None:
        config = IndexConfig.read(folder)
        if (config.format, config.analyser, config.default_embedding) != (FORMAT, ANALYSER, DEFAULT_NAME):
            raise FormatError(f"The index in {folder} was made by another release, so `gleanery build` must run.")
        self.header, self.config, self.own_words = Header.read(folder), config, frozenset(config.own_words)
        stored: _Stored = serialization.decoder(_Stored).decode((folder / OVERVIEW_FILE).read_bytes())
        self.thesaurus, self.facets, self._values = stored.thesaurus, stored.facets, stored.values
        self.newest_day, self.has_translations = stored.newest_day, stored.has_translations
        self.languages = stored.languages
        """Those by whose rules pages are stemmed."""
        self.homes = stored.homes
        """The URL of each site's home page, by its host name and by its name alone."""
        self.editions = stored.editions
        """In order, all the editions of the pages that have one with a version in its address."""
        self._size = sum(segment.pages for segment in self.header.segments)

    def __len__(self) -> int:
        return self._size

    @cached_property
    def labels(self) -> LabelList:
        return LabelList(self._values)

    @cached_property
    def centre(self) -> Floats:
        """About the mean of the pages' vectors. There must be some."""
        centres = [np.frombuffer(segment.centre, np.float32) for segment in self.header.segments]
        centre: Floats = np.average(centres, axis=0, weights=[segment.rows for segment in self.header.segments])
        return centre


def write_overview(folder: Path, header: Header, thesaurus: Thesaurus) -> None:
    """It reads the tables of the segments, one at a time."""

    def tables() -> Iterator[Table]:
        return (arrays.load(folder / segment.path(TABLE_FILE), Table) for segment in header.segments)

    languages, facets, values, homes = set[str](), dict[str, FacetSummary](), dict[str, set[str]](), list[str]()
    newest_day, has_translations = 0, False
    for table in tables():
        summary = table.summary()
        languages.update(summary.languages)
        homes += summary.homes.values()
        for name, facet in summary.facets.items():
            facets.setdefault(name, FacetSummary()).add(facet)
        for name, value in table.labels():
            values.setdefault(name, set()).add(value)
        newest_day = max(newest_day, int(table.columns["day"].max()))
        has_translations |= bool(table.columns["translation"].any())
    stored = _Stored(
        thesaurus,
        tuple(sorted(languages)),
        dict(sorted(facets.items())),
        {name: sorted(values[name]) for name in sorted(values)},
        {name: url for url in sorted(homes, key=depth, reverse=True) for name in site_names(urls.host(url)) if name},
        newest_day,
        has_translations,
        _editions(tables),
    )
    (folder / OVERVIEW_FILE).write_bytes(serialization.encode(stored))


def site_names(host: str) -> tuple[str, str]:
    """What people call a site: docs.python.org is "docs.python.org" or "python"."""
    name = urls.owner(host).partition(".")[0].replace("-", "")
    return host.removeprefix("www."), "" if name.isdigit() else name


def _editions(tables: _Tables) -> Integers:
    def columns() -> Iterator[Integers]:
        return (table.columns["edition"] for table in tables())

    none = np.zeros(0, np.int64)
    versioned = np.unique(np.concatenate([none, *(each[each % (1 << AGE_BITS) != 0] for each in columns())]))
    if not len(versioned):
        return none
    plain = versioned >> AGE_BITS << AGE_BITS
    return np.union1d(versioned, np.concatenate([each[arrays.isin(each, plain)] for each in columns()]))
