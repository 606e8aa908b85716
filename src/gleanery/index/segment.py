"""A segment is one batch of pages, in a folder of its own. It can be written on any machine."""

import shutil
from collections.abc import Iterable, Iterator
from functools import cache, partial
from itertools import chain, islice
from pathlib import Path
from tempfile import mkdtemp
from typing import NamedTuple

import tantivy
from xxhash import xxh3_128_hexdigest

from gleanery import urls
from gleanery.embedding import load_embedding
from gleanery.index import arrays
from gleanery.index.analysis import Analyser, stemming_language
from gleanery.index.arrays import Floats
from gleanery.index.blocks import Blocks
from gleanery.index.common import save_common
from gleanery.index.layout import COMMON_FILE, TABLE_FILE, TANTIVY_FILES, TEXTS_FILE, VECTORS_FILE, IndexConfig
from gleanery.index.schema import SCHEMA, analyse
from gleanery.index.table import Table, unpacked
from gleanery.index.texts import Texts, TextsWriter
from gleanery.index.vectors import SegmentVectors, keywords_of, unit_vectors
from gleanery.records import Content, Entry

MAX_CHARACTERS = 160_000_000
_MAX_ROWS = 100_000
_HEAP_BYTES = 3_000_000_000
"""Tantivy takes memory only as it needs it. No segment comes near this, so it never starts a second of its own."""
_OPENING = 2000
_BATCH_PAGES = 300
"""Each step runs over a batch of pages. Page by page, the steps push one another out of the processor's caches."""


class Draft(NamedTuple):
    """A draft is a page on its way into a segment."""

    entry: Entry
    content: Content
    vector: Floats | None
    """None if the configuration's model must give it."""

    @classmethod
    def of(cls, entry: Entry, content: Content, default_vector: Floats, config: IndexConfig) -> "Draft":
        """A sentence model's vector, if there is a model, takes the place of the default one."""
        return cls(entry, content, None if config.model else default_vector)


def write_segments(parent: Path, drafts: Iterable[Draft], config: IndexConfig) -> list[Path]:
    """Write as many segments as the pages need. The same input gives the same names."""
    rest = iter(drafts)
    return [_write_segment(parent, _until_full(chain([first], rest)), config) for first in rest]


def live_drafts(folder: Path) -> Iterator[Draft]:
    """A segment stores all that it was made from, so it can be written again without the archive."""
    table = arrays.load(folder / TABLE_FILE, Table)
    vectors = unit_vectors(arrays.load(folder / VECTORS_FILE, SegmentVectors).rows)
    entries, texts = Blocks(table.entries), Texts(folder / TEXTS_FILE)
    for row in table.columns["digest"].nonzero()[0].tolist():
        yield Draft(unpacked(entries[row]), texts.content(row), vectors[row])


def _until_full(drafts: Iterable[Draft]) -> Iterator[Draft]:
    size = 0
    for rows, draft in enumerate(drafts, 1):
        yield draft
        size += len(draft.content.text)
        if size >= MAX_CHARACTERS or rows >= _MAX_ROWS:
            return


def _write_segment(parent: Path, drafts: Iterator[Draft], config: IndexConfig) -> Path:
    parent.mkdir(parents=True, exist_ok=True)
    folder = Path(mkdtemp(".partial", dir=parent))
    index = tantivy.Index(SCHEMA, str(folder))
    index.config_reader("manual")
    # With one thread, Tantivy numbers the rows in the order in which they are given.
    writer = index.writer(_HEAP_BYTES, num_threads=1)
    analysers = cache(partial(Analyser, own_words=frozenset(config.own_words)))
    texts = TextsWriter()
    entries, vectors, keywords = [], [], []
    while batch := list(islice(drafts, _BATCH_PAGES)):
        analysed = [analyse(entry, content, analysers(stemming_language(entry.lang))) for entry, content, _ in batch]
        for page in analysed:
            writer.add_document(page.document)
        for draft, page in zip(batch, analysed, strict=True):
            texts.add(draft.content, page.chunks, page.signatures)
        entries += [draft.entry for draft in batch]
        vectors += [_vector(draft, config) for draft in batch]
        keywords += [keywords_of(page.codes) for page in analysed]
    writer.commit()
    writer.wait_merging_threads()

    table = Table.of([urls.key(entry.url) for entry in entries], entries)
    (segment := parent / xxh3_128_hexdigest(table.columns["digest"].tobytes())).mkdir()
    for suffix in TANTIVY_FILES:
        [file] = folder.glob(f"*.{suffix}")
        file.rename(segment / suffix)
    shutil.rmtree(folder)
    texts.save(segment / TEXTS_FILE)
    save_common(segment / COMMON_FILE, len(table))
    arrays.save(segment / TABLE_FILE, table)
    arrays.save(segment / VECTORS_FILE, SegmentVectors.of(vectors, keywords))
    return segment


def _vector(draft: Draft, config: IndexConfig) -> Floats:
    entry, content, vector = draft
    if vector is None:
        [vector] = load_embedding(config.model).embed([f"{entry.title}\n{content.text[:_OPENING]}"])
    return vector
