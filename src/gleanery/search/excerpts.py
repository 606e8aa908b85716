"""A shard keeps the pages and chunks that its latest hits showed, as Tantivy's own store keeps its latest blocks.

Nothing here depends on a query. A few pages get most of the hits, so this spares much decompressing and decoding.
"""

from functools import lru_cache

from msgspec import Struct

from gleanery.index.reader import IndexReader
from gleanery.index.texts import Chunk, StoredPage
from gleanery.records import Entry
from gleanery.search.blanking import blank
from gleanery.urls import host

_PAGES = 4096
"""Each takes about a tenth of the size of its text."""
_EXCERPTS = 8192
"""They take about 70 MB."""
_LONGEST_TITLE = 300


class ShownPage(Struct, frozen=True, gc=False):
    """A shown page is what a hit needs of a page. Its text is still compressed."""

    number: int
    entry: Entry
    site: str
    stored: StoredPage
    chunk_count: int


class Excerpt(Struct, frozen=True, gc=False):
    """An excerpt is one chunk of a page, ready to be searched."""

    number: int
    chunk: Chunk
    blanked: str
    """A space, and then the chunk's text made `blank`."""
    body: int
    """Where the text goes on after the page's first line, if that only repeats the title. Else 0."""


class ExcerptCache:
    """This cache gives a `page` by its number, and an `excerpt` by that and the number of a chunk."""

    def __init__(self, reader: IndexReader) -> None:
        @lru_cache(_PAGES)
        def page(number: int) -> ShownPage:
            entry, stored = reader.entry(number), reader.stored(number)
            return ShownPage(number, entry, host(entry.url), stored, len(stored))

        @lru_cache(_EXCERPTS)
        def excerpt(page_number: int, number: int) -> Excerpt:
            shown = page(page_number)
            chunk = shown.stored.chunk(number)
            body = 0 if number else _body_start(chunk.text, shown.entry.title)
            return Excerpt(number, chunk, " " + blank(chunk.text), body)

        self.page, self.excerpt = page, excerpt


def _body_start(text: str, title: str) -> int:
    body = text.find("\n", 0, _LONGEST_TITLE) + 1
    return body if 0 < body < len(text) and text[: body - 1] in title else 0
