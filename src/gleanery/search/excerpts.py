"""A shard keeps the chunks that its latest hits showed, as Tantivy's own store keeps its latest blocks.

Nothing here depends on a query. A few pages get most of the hits, so this spares much decompressing and decoding.
"""

from collections.abc import Callable, Iterable
from functools import lru_cache

from msgspec import Struct

from gleanery.index.chunks import Chunk
from gleanery.index.texts import Texts
from gleanery.records import Entry
from gleanery.search.blanking import blank

_EXCERPTS = 8192
"""They take about 70 MB."""
_MOST_CHUNKS = 40_000
"""In a larger index so few reads are repeated that keeping them only takes the processor's cache from the rest."""
_LONGEST_TITLE = 300


class Excerpt(Struct, frozen=True, gc=False):
    """An excerpt is one chunk of a page, ready to be searched."""

    number: int
    chunk: Chunk
    searched: str
    """The chunk's text, `without_contents`."""
    blanked: str
    """A space, and then that made `blank`."""


ExcerptCache = Callable[[Texts, int, int], Excerpt]


def excerpt_cache(segments: Iterable[Texts]) -> ExcerptCache:
    @lru_cache(_EXCERPTS if sum(texts.all_chunks for texts in segments) <= _MOST_CHUNKS else 0)
    def excerpt(texts: Texts, row: int, number: int) -> Excerpt:
        chunk = texts.chunk(row, number)
        searched = chunk.without_contents() if chunk.contents else chunk.text
        return Excerpt(number, chunk, searched, " " + blank(searched))

    return excerpt


class ShownPage(Struct, frozen=True, gc=False):
    """A shown page is what a hit needs of a page. Its text is read only as far as it is needed."""

    entry: Entry
    texts: Texts
    row: int
    cache: ExcerptCache

    def excerpt(self, number: int) -> tuple[Excerpt, int]:
        """A chunk, and where its body starts: past the page's first line, if that only repeats the title."""
        excerpt = self.cache(self.texts, self.row, number)
        if number:
            return excerpt, 0
        body = (text := excerpt.chunk.text).find("\n", 0, _LONGEST_TITLE) + 1
        return excerpt, body if 0 < body < len(text) and text[: body - 1] in self.entry.title else 0
