"""Give the index's writer what a build has decided, with each page's text from the parse cache."""

from collections.abc import Iterator
from pathlib import Path
from typing import NamedTuple

import numpy as np
from msgspec.structs import asdict

from gleanery.index.arrays import NOWHERE, Integers
from gleanery.index.layout import IndexConfig
from gleanery.index.lexicon import Lexicon
from gleanery.index.plan import FINGERPRINT, Changes, index_config
from gleanery.index.segment import Draft
from gleanery.indexer.config import BuildConfig
from gleanery.indexer.corpus import Corpus, IndexedText, Pages, places_by_range
from gleanery.indexer.decisions import Decisions
from gleanery.indexer.entries import Entries, Filed
from gleanery.indexer.segments import IndexWriter
from gleanery.indexer.shared import Shared
from gleanery.indexer.tasks import Tasks
from gleanery.records import Content, Entry
from gleanery.store.spill import Spill
from gleanery.topic.definition import Topic


class _Batch(NamedTuple):
    pages: Pages
    filed: list[Shared]
    """The `Entries` of the partitions that they are in."""

    def entries(self) -> Iterator[Entry]:
        return (entry for _, entry, _ in self._rows())

    def drafts(self, config: IndexConfig) -> Iterator[Draft]:
        pages = self.pages
        for row, entry, anchors in self._rows():
            content = Content(**asdict(pages.cache.fields(pages.places[row], IndexedText)), anchors=anchors)
            yield Draft.of(entry, content, np.frombuffer(pages.facts[row].features.vector, np.float16), config)

    def _rows(self) -> Iterator[tuple[int, Entry, str]]:
        rows = {page: row for row, page in enumerate(self.pages.numbers.tolist())}
        for some in self.filed:
            for page, entry, anchors in zip(*some.load(self.pages.store, Entries), strict=True):
                if page in rows:
                    yield rows[page], entry, anchors


class _Source(NamedTuple):
    corpus: Corpus
    filed: list[Filed]

    def lengths(self, places: Integers) -> Integers:
        return self.corpus.columns["length"][places].astype(np.int64)

    def batch(self, places: Integers) -> _Batch:
        partitions = places_by_range(self.corpus.firsts, places)
        return _Batch(self.corpus.take(places), [self.filed[number].entries for number in partitions])


def index_writer(config: BuildConfig, tasks: Tasks, *, local_index: bool) -> IndexWriter:
    lexicon = _lexicon(config.topics)
    return IndexWriter(index_config(config.index, config.options.model or None, lexicon), lexicon, tasks, local_index)


def write_index(
    writer: IndexWriter, folder: Path, previous: Path | None, corpus: Corpus, decided: Decisions
) -> set[int]:
    """An update is quick, and may leave the text of pages that have gone. This gives their URL keys."""
    prints = Spill(FINGERPRINT, corpus.spill_folder)
    for filed in decided.filed:
        prints.add(filed.fingerprints.load(corpus.cache.store, np.ndarray))
    changes = Changes(prints.array(), corpus.find, decided.removed, may_linger=decided.removed is not None)
    return writer.write(folder, previous, changes, _Source(corpus, decided.filed))


def write_purged(writer: IndexWriter, folder: Path, previous: Path, keys: set[int], corpus: Corpus) -> None:
    """Write an index again, with nothing left of the pages that had these URL keys."""
    changes = Changes(np.zeros(0, FINGERPRINT), lambda some: np.full(len(some), NOWHERE), keys)
    writer.write(folder, previous, changes, _Source(corpus, []))


def _lexicon(topics: tuple[Topic, ...]) -> Lexicon:
    terms = [term for topic in topics for term in topic.terms]
    return Lexicon(
        synonyms=tuple((term.term, *term.synonyms) for term in terms if term.synonyms),
        related={term.term: term.related for term in terms if term.related},
        words=tuple(name for term in terms for name in (term.term, *term.synonyms)),
    )
