"""What a catalog knows of its pages without opening a segment."""

from bisect import bisect_left
from pathlib import Path

import msgspec
import numpy as np

from gleanery.errors import FormatError
from gleanery.index import arrays
from gleanery.index.analysis import ANALYSER
from gleanery.index.arrays import Mask
from gleanery.index.layout import FORMAT, LABELS_FILE, TABLE_FILE, THESAURUS_FILE, Header
from gleanery.index.lexicon import Thesaurus
from gleanery.index.table import Labels, Table


class Directory:
    def __init__(self, folder: Path) -> None:
        self.header = Header.read(folder)
        recipe = self.header.recipe
        if (recipe.format, recipe.analyser) != (FORMAT, ANALYSER):
            raise FormatError(
                f"The index in {folder} was made by another release. "
                "Run `gleanery build` to rebuild it from the archive; nothing needs fetching again."
            )
        self.model, self.own_words = recipe.model, frozenset(recipe.own_words)
        self.centre = np.array(self.header.norms.centre, np.float32)
        self.table = arrays.load(folder / TABLE_FILE, Table)
        self.labels = msgspec.msgpack.decode((folder / LABELS_FILE).read_bytes(), type=Labels)
        self.thesaurus = msgspec.msgpack.decode((folder / THESAURUS_FILE).read_bytes(), type=Thesaurus)

    def __len__(self) -> int:
        return len(self.table.rows)

    def find(self, url: str) -> int | None:
        """The number of the page at exactly this URL."""
        page = self._first_from(url)
        return page if page < len(self) and self.table.entry(page).url == url else None

    def under(self, prefix: str) -> slice:
        """The pages whose URLs start so."""
        return slice(self._first_from(prefix), self._first_from(prefix + "\U0010ffff"))

    def values_of(self, facet: str) -> range:
        """The places of a facet's values in `labels.values`."""
        number = bisect_left(self.labels.facets, facet)
        if self.labels.facets[number : number + 1] != [facet]:
            return range(0)
        return range(*self.labels.facet_bounds[number : number + 2])

    def place_of(self, facet: str, value: str) -> int | None:
        """Where a value is in `labels.values`, if any page has it."""
        places = self.values_of(facet)
        place = bisect_left(self.labels.values, value, places.start, places.stop)
        return place if place in places and self.labels.values[place] == value else None

    def labelled(self, places: list[int]) -> Mask:
        """Which pages have any of these facet values."""
        wanted, pages = np.zeros(len(self.labels.values), np.bool_), np.zeros(len(self), np.bool_)
        wanted[places] = True
        pages[self.table.value_bounds.searchsorted(wanted.take(self.table.values).nonzero()[0], "right") - 1] = True
        return pages

    def _first_from(self, url: str) -> int:
        return bisect_left(range(len(self)), url, key=lambda page: self.table.entry(page).url)
