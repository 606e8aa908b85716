"""Write the catalog: a task for each new segment, and links to the segments that are still true."""

import shutil
from pathlib import Path
from typing import NamedTuple

import numpy as np
from msgspec.structs import asdict

from gleanery.index.inversion import Draft, write_segments
from gleanery.index.layout import SEGMENTS_FOLDER, Recipe
from gleanery.index.lexicon import Lexicon
from gleanery.index.writer import CatalogPlan
from gleanery.indexer.anchors import anchor_texts
from gleanery.indexer.corpus import Corpus, IndexedText
from gleanery.indexer.links import LinkGraph
from gleanery.indexer.tasks import FOLDER, Tasks
from gleanery.parse.cache import CacheLocation, ParseCache
from gleanery.records import Content
from gleanery.runners.batches import even_batches
from gleanery.store.folder import link
from gleanery.topic.definition import Topic

_SEGMENTS = f"{FOLDER}/segments/"


class _Batch(NamedTuple):
    cache: ParseCache
    recipe: Recipe
    drafts: list[Draft]
    """With their anchors only. The task reads the rest of their content."""
    places: list[CacheLocation]


def write_index(
    folder: Path, plan: CatalogPlan, corpus: Corpus, searchable: list[int], anchors: LinkGraph, tasks: Tasks
) -> None:
    entry_of = {searchable[entry]: entry for entry in plan.pending}
    texts = anchor_texts(corpus, anchors, list(entry_of), tasks)

    def batch(pages: list[int]) -> _Batch:
        vectors = (np.frombuffer(corpus.facts[page].gist.vector, np.float16) for page in pages)
        drafts = [
            plan.draft(entry_of[page], Content("", anchors=texts[page]), vector)
            for page, vector in zip(pages, vectors, strict=True)
        ]
        return _Batch(corpus.cache, plan.recipe, drafts, [corpus.places[page] for page in pages])

    # Every segment adds to every search, so these tasks are larger than the others.
    batches = even_batches(corpus.as_stored(entry_of), corpus.weight, 2 * tasks.task_bytes)
    for names in tasks.map(_write_segments, [*map(batch, batches)]):
        for name in names:
            path = folder / SEGMENTS_FOLDER / name.removeprefix(_SEGMENTS)
            path.parent.mkdir(parents=True, exist_ok=True)
            corpus.cache.store.fetch(name, path)
    plan.finish(folder, link)


def lexicon(topics: tuple[Topic, ...]) -> Lexicon:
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
    write_segments(scratch := store.draft(), map(filled, batch.drafts, batch.places), batch.recipe)
    names = {_SEGMENTS + path.relative_to(scratch).as_posix(): path for path in sorted(scratch.glob("*/*"))}
    for name, path in names.items():
        store.keep(path, name)
    shutil.rmtree(scratch)
    return list(names)
