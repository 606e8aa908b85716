"""Our stored text and facet counts, beside Tantivy's: python -m benchmarks.index_parts PROJECT

PROJECT has been built, as by `scale`. Its pages are copied to Tantivy's own store, in a temporary folder beside it.
Both stores read what a snippet needs of the ten best pages of each search. Times are of CPU, after a warm-up.
"""

import argparse
import tempfile
from collections.abc import Callable
from pathlib import Path

import msgspec
import numpy as np
import tantivy

from benchmarks.search_data import WARM_UP, Document, latency, megabytes_in, short_queries
from gleanery.index.layout import TEXTS_FILE
from gleanery.index.reader import IndexReader
from gleanery.index.schema import Pattern
from gleanery.index.table import facet_values
from gleanery.queries import Query
from gleanery.records import Content
from gleanery.search.engine import Engine
from gleanery.search.options import SearchOptions
from gleanery.search.selecting import Selector, any_of
from gleanery.store.snapshots import CATALOG, Snapshots

SAMPLE = 2000
HEAP_BYTES = 3_000_000_000


def content_of(reader: IndexReader, page: int) -> Content:
    segment, row = reader.locate(page)
    return reader.texts[segment].content(row)


def report(name: str, work: Callable[[str], object], texts: list[str]) -> None:
    p50, p95 = latency(work, texts)
    print(f"{name:28} p50 {p50:.2f} ms  p95 {p95:.2f} ms", flush=True)


def compare_counts(reader: IndexReader, engine: Engine, texts: list[str]) -> None:
    selector, labels = Selector(reader), reader.label_sets
    selections = {text: engine.stages().plan(Query(text)).selection for text in texts}
    report("counts, by ours", lambda text: labels.count(selector.count_by_set(selections[text])), texts)

    timed = {text: [each.pattern for each in selections[text].condition.any_of or ()] for text in texts[WARM_UP:]}
    terms = {pattern: str(number) for number, pattern in enumerate({each for own in timed.values() for each in own})}
    fields = {name: f"facet{number}" for number, name in enumerate(reader.overview.facets)}
    index = faceted_index(reader, terms, fields)
    searcher, request = index.searcher(), {name: {"terms": {"field": name, "size": 20}} for name in fields.values()}

    def by_tantivy(text: str) -> None:
        words = [tantivy.Query.term_query(index.schema, "words", terms[each], "basic") for each in timed.get(text, ())]
        searcher.aggregate(any_of(words), request)

    report("counts, by Tantivy", by_tantivy, texts)


def faceted_index(reader: IndexReader, terms: dict[Pattern, str], fields: dict[str, str]) -> tantivy.Index:
    """Tantivy at its best: one segment in memory, with only the timed words, and a column for each facet."""
    builder = tantivy.SchemaBuilder()
    builder.add_text_field("words", tokenizer_name="whitespace", index_option="basic")
    for field in fields.values():
        builder.add_text_field(field, tokenizer_name="raw", index_option="basic", fast=True)
    index, names = tantivy.Index(builder.build()), np.array([*terms.values()], object)
    held = np.zeros((len(terms), len(reader.live)), np.bool_)
    for row, pattern in zip(held, terms, strict=True):
        row[reader.rows_holding(pattern)] = True
    writer = index.writer(HEAP_BYTES, num_threads=1)
    for page in reader.live.nonzero()[0].tolist():
        document = tantivy.Document(words=" ".join(names[held[:, page]]))
        for name, value in facet_values(reader.entry(page)):
            document.add_text(fields[name], value)
        writer.add_document(document)
    writer.commit()
    index.reload()
    return index


def compare_stores(reader: IndexReader, engine: Engine, texts: list[str], scratch: Path) -> None:
    builder = tantivy.SchemaBuilder()
    builder.add_bytes_field("content", stored=True)
    index, places, size = tantivy.Index(builder.build(), str(scratch)), dict[int, int](), 0
    writer = index.writer(HEAP_BYTES, num_threads=1)
    for page in reader.live.nonzero()[0].tolist():
        content, document = content_of(reader, page), tantivy.Document()
        document.add_bytes("content", msgspec.msgpack.encode(content))
        writer.add_document(document)
        places[page], size = len(places), size + len(content.text.encode())
    writer.commit()
    writer.wait_merging_threads()
    index.reload()
    searcher, decode = index.searcher(), msgspec.msgpack.Decoder(Content).decode
    ours, theirs = megabytes_in(each / TEXTS_FILE for each in reader.folders), megabytes_in(scratch.glob("*.store"))
    print(f"{size / 1e6:,.0f} MB of text take {ours:,.0f} MB in our store, and {theirs:,.0f} MB in Tantivy's")

    stages, shown = engine.stages(), {}
    for text in texts:
        found = stages.retrieve(Query(text), stages.plan(Query(text)), None)
        shown[text] = [each.page for each in found.ranked]

    def from_tantivy(text: str) -> None:
        for page in shown[text]:
            decode(searcher.doc(tantivy.DocAddress(0, places[page]))["content"][0])

    def from_ours(text: str) -> None:
        for segment, row in map(reader.locate, shown[text]):
            reader.texts[segment].chunk(row, 0)

    report("ten pages, from Tantivy", from_tantivy, texts)
    report("a chunk of each, from ours", from_ours, texts)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("project", type=Path)
    project = parser.parse_args().project
    snapshot = Snapshots(project / "snapshots").current()
    assert snapshot, "Build the project first."
    reader, engine = IndexReader(snapshot / CATALOG), Engine(snapshot / CATALOG, snapshot.name, SearchOptions())
    sample = reader.live.nonzero()[0][:: max(len(reader) // SAMPLE, 1)].tolist()
    texts = short_queries([Document("", "", content_of(reader, page).text, {}) for page in sample])
    print(f"{len(reader):,} pages")
    compare_counts(reader, engine, texts)
    with tempfile.TemporaryDirectory(dir=project.parent) as scratch:
        compare_stores(reader, engine, texts, Path(scratch))


if __name__ == "__main__":
    main()
