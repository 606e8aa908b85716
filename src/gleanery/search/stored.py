"""These steps read what is stored of single pages, from whichever shard holds each."""

import numpy as np
from msgspec import Struct

from gleanery import urls
from gleanery.index.arrays import NOWHERE
from gleanery.queries import Results
from gleanery.records import Content, Entry
from gleanery.search.shard import Collection, Shard, ShardError


class Stored(Struct, frozen=True, array_like=True):
    """This is all that the index stores of one page."""

    page: int
    entry: Entry
    content: Content


def stored_page(collection: Collection, url: str) -> Stored | None:
    """The page at exactly this URL."""
    pages = [*collection.gather(pages_at, [url]).values()] if url.isprintable() else []
    found = collection.gather(stored_pages, pages) if pages else {}
    if not found:
        require_all(collection)
    return next(iter(found.values()), None)


def require_all(asked: Collection | Results) -> None:
    """A reply that has no way to say that it is partial must be refused."""
    if asked.partial:
        raise ShardError("A shard that may hold these pages does not answer. Try again later.")


def pages_at(shard: Shard, addresses: list[str]) -> dict[str, int]:
    found = pages_by_key(shard, list(map(urls.key, addresses)))
    return {url: page for page, entry in entries(shard, [*found.values()]).items() if (url := entry.url) in addresses}


def pages_by_key(shard: Shard, keys: list[int]) -> dict[int, int]:
    reader = shard.reader
    pages = zip(keys, reader.by_key.of(np.array(keys, np.int64)).tolist(), strict=True)
    return {key: reader.first + page for key, page in pages if page != NOWHERE and reader.own[page]}


def entries(shard: Shard, pages: list[int]) -> dict[int, Entry]:
    reader = shard.reader
    return {number: reader.entry(page) for number in pages if (page := reader.own_page(number)) is not None}


def stored_pages(shard: Shard, pages: list[int]) -> dict[int, Stored]:
    def content(number: int) -> Content:
        segment, row = shard.reader.locate(number - shard.reader.first)
        return shard.reader.texts[segment].content(row)

    return {number: Stored(number, entry, content(number)) for number, entry in entries(shard, pages).items()}
