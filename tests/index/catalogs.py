"""These helpers write real indexes of a few pages, straight from their words."""

import random
from collections.abc import Callable, Sequence
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import NamedTuple
from zlib import crc32

import numpy as np

from gleanery import urls
from gleanery.embedding import default_embedding
from gleanery.index.arrays import Numbering
from gleanery.index.lexicon import Lexicon
from gleanery.index.options import IndexOptions
from gleanery.index.plan import Changes, fingerprints, index_config
from gleanery.index.segment import Draft
from gleanery.indexer.segments import IndexWriter
from gleanery.indexer.tasks import Tasks
from gleanery.records import Content, Entry
from gleanery.search.engine import Engine
from gleanery.search.options import SearchOptions
from gleanery.store.files import LocalStore
from gleanery.structure import Structure

SITE = "https://example.org/"
WORDS = [first + last for first in ("bra", "clo", "fri", "glu", "sna", "tro") for last in ("mp", "nk", "zz", "ft", "x")]


def page(name, text, title="", headings="", description="", anchors="", structure=None, **fields):
    """`name` is a URL, or a path on `SITE`."""
    content = Content(text, headings, description, anchors, structure or Structure())
    fields = {"lang": "en", "date": "", "filetype": "html", "facets": {}, "changed_at": 0, "checked_at": 0} | fields
    url = name if "://" in name else SITE + name
    return Entry(url=url, title=title, digest=crc32(repr(content).encode()), **fields), content


def random_page(dice: random.Random, number):
    """Made-up words, a few of them common, on one of three hosts."""
    words = dice.choices(WORDS, [1 / rank for rank in range(1, len(WORDS) + 1)], k=dice.randint(0, 80))
    return page(
        f"https://host{number % 3}.example/{number}",
        " ".join(words),
        title=" ".join(dice.sample(WORDS, 2)),
        date=dice.choice(["", "2024-05-01", "2025-01-31", "2025-07-04"]),
        facets={"level": (dice.choice("abc"),), "tag": tuple(dice.sample("wxyz", dice.randint(0, 2)))},
        authority=dice.random(),
    )


class Listed(NamedTuple):
    """Some pages, as the index's writer wants them. `draft` is given a page's place, and the configuration."""

    all_entries: list
    draft: Callable
    places: Sequence = ()

    def lengths(self, places):
        return np.zeros(len(places))

    def batch(self, places):
        return self._replace(places=places.tolist())

    def entries(self):
        return [self.all_entries[place] for place in self.places]

    def drafts(self, config):
        return (self.draft(place, config) for place in self.places)


def write_entries(folder, entries, draft, options=None, model=None, lexicon=None, previous=None, removed=None):
    config = index_config(options or IndexOptions(), model, lexicon := lexicon or Lexicon())
    numbering = Numbering.made(np.array([urls.key(entry.url) for entry in entries], np.int64))
    folder.parent.mkdir(parents=True, exist_ok=True)
    with TemporaryDirectory(dir=folder.parent) as scratch:
        writer = IndexWriter(config, lexicon, Tasks(None, LocalStore(Path(scratch)), 1e12))
        writer.write(folder, previous, Changes(fingerprints(entries), numbering.of, removed), Listed(entries, draft))


def write(folder, pages, **options):
    """Gives the numbers of the pages that had to be written."""
    pages, written = sorted(pages, key=lambda page: page[0].url), []

    def draft(number, config):
        written.append(number)
        entry, content = pages[number]
        [vector] = default_embedding().embed([f"{entry.title}\n{content.text[:2000]}"])
        return Draft.of(entry, content, vector, config)

    write_entries(folder, [entry for entry, _ in pages], draft, **options)
    return written


def open_engine(folder, shards=(), **options):
    return Engine(folder, "snapshot", SearchOptions(**options), shards)


def names(results):
    return [hit.url.removeprefix(SITE) for hit in results.hits]
