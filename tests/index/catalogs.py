"""These helpers write real indexes of a few pages, straight from their words."""

import random
from zlib import crc32

from gleanery.embedding import default_embedding
from gleanery.index.layout import SEGMENTS_FOLDER
from gleanery.index.lexicon import Lexicon
from gleanery.index.options import IndexOptions
from gleanery.index.segment import Draft, write_segments
from gleanery.index.writer import IndexPlan
from gleanery.records import Content, Entry
from gleanery.search.engine import Engine
from gleanery.search.options import SearchOptions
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


def write(folder, pages, options=None, model=None, lexicon=None, previous=None, removed=None):
    """Gives the numbers of the pages that had to be written."""
    pages = sorted(pages, key=lambda page: page[0].url)
    plan = IndexPlan(options or IndexOptions(), model, lexicon or Lexicon(), previous)
    pending = plan.pending([entry for entry, _ in pages])

    def draft(number):
        entry, content = pages[number]
        [vector] = default_embedding().embed([f"{entry.title}\n{content.text[:2000]}"])
        return Draft.of(entry, content, vector, plan.config)

    write_segments(folder / SEGMENTS_FOLDER, map(draft, pending), plan.config)
    plan.finish(folder, removed=removed)
    return pending


def open_engine(folder, shards=(), **options):
    return Engine(folder, "snapshot", SearchOptions(**options), shards)


def names(results):
    return [hit.url.removeprefix(SITE) for hit in results.hits]
