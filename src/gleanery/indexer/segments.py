"""Write the index: a task for each new segment, and links to the segments that are still true."""

import shutil
from pathlib import Path
from typing import NamedTuple

import numpy as np
from msgspec.structs import asdict

from gleanery import urls
from gleanery.index.layout import SEGMENTS_FOLDER, IndexConfig
from gleanery.index.lexicon import Lexicon
from gleanery.index.segment import Draft, write_segments
from gleanery.index.writer import IndexPlan
from gleanery.indexer.config import BuildConfig
from gleanery.indexer.corpus import Corpus, IndexedText
from gleanery.indexer.decisions import Decisions
from gleanery.indexer.tasks import FOLDER, Tasks
from gleanery.parse.cache import CacheLocation, ParseCache
from gleanery.records import Content
from gleanery.runners.batches import even_batches
from gleanery.store.folder import link
from gleanery.topic.definition import Topic

_SEGMENTS = f"{FOLDER}/segments/"
_TEXT_SHARE = 1.5
"""Of a task's bytes. Each segment analyses and files its vocabulary anew, so a few large ones are cheaper."""
_ROW_BYTES = 300
"""What a page weighs besides its text."""


class _Batch(NamedTuple):
    cache: ParseCache
    config: IndexConfig
    drafts: list[Draft]
    """With their anchors only. The task reads the rest of their content."""
    places: list[CacheLocation]


def write_index(
    folder: Path, previous: Path | None, corpus: Corpus, decided: Decisions, config: BuildConfig, tasks: Tasks
) -> None:
    model, searchable = config.options.model or None, decided.selection.searchable
    plan = IndexPlan(config.index, model, _lexicon(config.topics), previous)
    entry_of = {searchable[entry]: entry for entry in plan.pending(decided.entries)}
    anchors = decided.scores.anchors.naming([corpus.keys[page] for page in entry_of]).texts(corpus, tasks)

    def draft(page: int) -> Draft:
        vector = np.frombuffer(corpus.facts[page].features.vector, np.float16)
        content = Content("", anchors=anchors.get(corpus.keys[page], ""))
        return Draft.of(decided.entries[entry_of[page]], content, vector, plan.config)

    def batch(pages: list[int]) -> _Batch:
        return _Batch(corpus.cache, plan.config, [*map(draft, pages)], [corpus.places[page] for page in pages])

    # A batch becomes a segment. Every segment adds to every search, and a removal writes its segment again.
    by_host = sorted(corpus.as_stored(entry_of), key=lambda page: urls.host(corpus.urls[page]))
    batches = even_batches(by_host, lambda page: _ROW_BYTES + corpus.facts[page].length, _TEXT_SHARE * tasks.task_bytes)
    for names in tasks.map(_write_segments, [*map(batch, batches)]):
        for name in names:
            path = folder / SEGMENTS_FOLDER / name.removeprefix(_SEGMENTS)
            path.parent.mkdir(parents=True, exist_ok=True)
            corpus.cache.store.fetch(name, path)
    plan.finish(folder, link, decided.removed)


def _lexicon(topics: tuple[Topic, ...]) -> Lexicon:
    terms = [term for topic in topics for term in topic.terms]
    return Lexicon(
        synonyms=tuple((term.term, *term.synonyms) for term in terms if term.synonyms),
        related={term.term: term.related for term in terms if term.related},
        words=tuple(name for term in terms for name in (term.term, *term.synonyms)),
    )


def _write_segments(batch: _Batch) -> list[str]:
    def filled(draft: Draft, place: CacheLocation) -> Draft:
        words = batch.cache.fields(place, IndexedText)
        return draft._replace(content=Content(**asdict(words), anchors=draft.content.anchors))

    store = batch.cache.store
    write_segments(scratch := store.draft(), map(filled, batch.drafts, batch.places), batch.config)
    names = {_SEGMENTS + path.relative_to(scratch).as_posix(): path for path in sorted(scratch.glob("*/*"))}
    for name, path in names.items():
        store.keep(path, name)
    shutil.rmtree(scratch)
    return list(names)
