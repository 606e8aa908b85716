"""Our index beside Tantivy doing the same job, in one process: python -m benchmarks.tantivy_peer SAVED_SITE

Needs `pip install tantivy`. The peer is given our tokens, and does exact totals, facet counts, a bonus for words that
stand close, fusion with the same vectors, and snippets. It is spared feedback, typos and matches by meaning alone.
"""

import argparse
import random
import tempfile
import time
from collections.abc import Callable
from functools import partial
from pathlib import Path

import numpy as np
import tantivy
from tantivy import Occur
from tantivy import Query as Clause

from benchmarks import search_data
from benchmarks.search_data import Document
from gleanery.embedding import Vectors, default_embedding
from gleanery.queries import Query
from gleanery.words import STOP_WORDS, tokens

BUILT_IN = {"site": "example.org", "lang": "en", "filetype": "html"}
FACETS = ("shelf", "section", *BUILT_IN)
SHORTLIST, SLOP = 60, 48

Search = Callable[[str], list[str]]


class Tantivy:
    def __init__(self, folder: Path, pages: list[Document], vectors: Vectors) -> None:
        fields = tantivy.SchemaBuilder().add_integer_field("number", indexed=True, fast=True)
        for name in ("title", "text"):
            fields.add_text_field(name, tokenizer_name="ours")
        for name in FACETS:
            fields.add_text_field(name, fast=True, tokenizer_name="raw", index_option="basic")
        folder.mkdir()
        self.schema, self.pages, self.vectors = fields.build(), list(pages), vectors
        self.index = tantivy.Index(self.schema, str(folder))
        stems = tantivy.TextAnalyzerBuilder(tantivy.Tokenizer.whitespace()).filter(tantivy.Filter.stemmer("english"))
        self.analyser = stems.build()
        self.index.register_tokenizer("ours", self.analyser)
        self.update(dict(enumerate(pages)))

    def update(self, changed: dict[int, Document]) -> None:
        writer = self.index.writer(num_threads=1)
        for number, page in changed.items():
            self.pages[number] = page
            if len(changed) < len(self.pages):
                writer.delete_documents_by_term("number", number)
            words = {"title": " ".join(tokens(page.title)), "text": " ".join(tokens(page.text))}
            facets = BUILT_IN | {name: value for name, [value] in page.facets.items()}
            writer.add_document(tantivy.Document(number=number, **words, **facets))
        writer.commit()
        writer.wait_merging_threads()
        self.index.reload()

    def search(self, text: str, closeness: bool = True) -> list[str]:
        words = [word for word in tokens(text) if word not in STOP_WORDS] or tokens(text)
        stems, searcher = self.analyser.analyze(" ".join(words)), self.index.searcher()
        terms = [Clause.term_query(self.schema, field, stem) for stem in stems for field in ("title", "text")]
        matching = Clause.boolean_query([(Occur.Should, term) for term in terms])
        close = [Clause.phrase_query(self.schema, "text", list(stems), SLOP)] if closeness and len(stems) > 1 else []
        hits = searcher.search(matching.or_should_match(*close), SHORTLIST, count=True).hits
        searcher.aggregate(matching, {name: {"terms": {"field": name, "size": 100}} for name in FACETS})
        if not hits:
            return []
        numbers = np.array(searcher.fast_field_values("number", [address for _, address in hits]))
        scores = np.array([score for score, _ in hits]) / hits[0][0]
        scores += 0.8 * self.vectors[numbers] @ default_embedding().embed([text])[0]
        top = [self.pages[number] for number in numbers[np.lexsort((numbers, -scores))[:10]]]

        # Its snippets cost several milliseconds on whole texts, so it sees only what surrounds a first match.
        marks = Clause.boolean_query([(Occur.Should, Clause.term_query(self.schema, "text", stem)) for stem in stems])
        snippets = tantivy.SnippetGenerator.create(searcher, marks, self.schema, "text")
        for page in top:
            lowered = page.text.lower()
            start = max(0, max(lowered.find(stem) for stem in stems) - 100)
            snippets.snippet_from_doc(tantivy.Document(text=lowered[start : start + 300])).to_html()
        return [page.url for page in top]


def ours(folder: Path) -> Search:
    engine = search_data.engine(folder)
    return lambda text: [hit.url for hit in engine.search(Query(text)).hits]


def report(name: str, seconds: float, megabytes: float, search: Search, pages: list[Document]) -> None:
    p50, p95 = search_data.latency(search, search_data.short_queries(pages))
    found = np.mean([url in search(text) for text, url in search_data.key_word_queries(pages, 5)])
    print(f"{name:9} index {seconds:.1f} s, {megabytes:.0f} MB  p50 {p50:.2f} ms  p95 {p95:.2f} ms  found {found:.1%}")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("site", type=Path)
    pages = search_data.documents(parser.parse_args().site, 55)
    vectors, texts = search_data.vectors_of(pages), search_data.short_queries(pages)[:500]
    cut = {n: pages[n]._replace(text=pages[n].text[:-200]) for n in random.Random(7).sample(range(len(pages)), 280)}
    edited = [cut.get(number, page) for number, page in enumerate(pages)]

    with tempfile.TemporaryDirectory() as scratch:
        first, updated, fresh, peer_first, peer_fresh = (Path(scratch, name) for name in "abcde")
        seconds = search_data.write(first, pages, vectors)
        report("gleanery", seconds, search_data.megabytes_in(first.rglob("*")), ours(first), pages)
        start = time.process_time()
        peer = Tantivy(peer_first, pages, vectors)
        seconds = time.process_time() - start
        # Ours holds the texts too, so they are counted for both.
        megabytes = search_data.megabytes_in(peer_first.rglob("*")) + sum(len(page.text) for page in pages) / 1e6
        report("Tantivy", seconds, megabytes, peer.search, pages)
        report("no slop", seconds, megabytes, partial(peer.search, closeness=False), pages)

        search_data.write(updated, edited, vectors, previous=first)
        search_data.write(fresh, edited, vectors)
        peer.update(cut)
        pairs = {
            "gleanery": (ours(updated), ours(fresh)),
            "Tantivy": (peer.search, Tantivy(peer_fresh, edited, vectors).search),
        }
        for name, (one, other) in pairs.items():
            share = np.mean([one(text) != other(text) for text in texts])
            print(f"{name:9} after {len(cut)} pages changed, the top 10 differs from a fresh index's for {share:.1%}")


if __name__ == "__main__":
    main()
