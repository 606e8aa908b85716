"""Write the index: a task for each new segment, and links to the segments that are still true."""

import shutil
from collections.abc import Iterator
from pathlib import Path

import numpy as np
from msgspec.structs import asdict

from gleanery.index.arrays import Integers
from gleanery.index.layout import SEGMENTS_FOLDER, IndexConfig
from gleanery.index.lexicon import Lexicon
from gleanery.index.segment import Draft, write_segments
from gleanery.index.writer import IndexPlan
from gleanery.indexer.config import BuildConfig
from gleanery.indexer.corpus import Corpus, IndexedText, Pages
from gleanery.indexer.decisions import Decisions
from gleanery.indexer.entries import Entries
from gleanery.indexer.tasks import FOLDER, Shared, Tasks
from gleanery.records import Content
from gleanery.runners.batches import even_runs
from gleanery.store.folder import link
from gleanery.topic.definition import Topic

_SEGMENTS = f"{FOLDER}/segments/"
_TEXT_SHARE = 1.5
"""Of a task's bytes. Each segment analyses and files its vocabulary anew, so a few large ones are cheaper."""
_MOST_GROWTH = 4
_ROW_BYTES = 300
"""What a page weighs besides its text."""


def write_index(
    folder: Path, previous: Path | None, corpus: Corpus, decided: Decisions, config: BuildConfig, tasks: Tasks
) -> set[int]:
    """An update is quick, and may leave the text of pages that have gone. This gives their URL keys."""
    tasks.begin("Writing the index")
    plan = _plan(config, previous)
    if decided.removed is None:
        plan.expect(decided.pages.keys[decided.pages.is_searchable])
    is_pending = np.zeros(len(corpus), bool)
    for pages, entries, _ in (filed.entries.load(tasks.store, Entries) for filed in decided.filed):
        is_pending[[pages[place] for place in plan.pending(entries)]] = True
    pending, firsts = np.flatnonzero(is_pending), [part.first for part in corpus.partitions]

    def job(run: slice) -> tuple[Pages, list[Shared], IndexConfig]:
        partitions = np.unique(np.searchsorted(firsts, pending[run], "right") - 1).tolist()
        return corpus.take(pending[run]), [decided.filed[number].entries for number in partitions], plan.config

    runs = _runs(_ROW_BYTES + corpus.columns["length"][pending].astype(np.int64), _TEXT_SHARE * tasks.task_bytes)
    for names in tasks.map(_write_segments, [*map(job, runs)]):
        for name in names:
            path = folder / SEGMENTS_FOLDER / name.removeprefix(_SEGMENTS)
            path.parent.mkdir(parents=True, exist_ok=True)
            tasks.store.fetch(name, path)
    return plan.finish(folder, link, decided.removed, quickly=decided.removed is not None)


def write_purged(folder: Path, previous: Path, keys: set[int], config: BuildConfig) -> None:
    """Write an index again, with nothing left of the pages that had these URL keys."""
    _plan(config, previous).finish(folder, link, keys)


def _plan(config: BuildConfig, previous: Path | None) -> IndexPlan:
    return IndexPlan(config.index, config.options.model or None, _lexicon(config.topics), previous)


def _runs(weights: Integers, usual: float) -> list[slice]:
    """The pages of each segment. A segment adds to every search, but a removal writes it again.

    So the number of segments and their size grow alike, until a task would take too much memory.
    """
    return even_runs(weights, usual * np.clip(np.sqrt(weights.sum() / usual), 1, _MOST_GROWTH))


def _lexicon(topics: tuple[Topic, ...]) -> Lexicon:
    terms = [term for topic in topics for term in topic.terms]
    return Lexicon(
        synonyms=tuple((term.term, *term.synonyms) for term in terms if term.synonyms),
        related={term.term: term.related for term in terms if term.related},
        words=tuple(name for term in terms for name in (term.term, *term.synonyms)),
    )


def _write_segments(pages: Pages, entries: list[Shared], config: IndexConfig) -> list[str]:
    def drafts() -> Iterator[Draft]:
        rows = {page: row for row, page in enumerate(pages.numbers.tolist())}
        for some in entries:
            for page, entry, anchors in zip(*some.load(store, Entries), strict=True):
                if (row := rows.get(page)) is not None:
                    content = Content(**asdict(pages.cache.fields(pages.places[row], IndexedText)), anchors=anchors)
                    yield Draft.of(entry, content, np.frombuffer(pages.facts[row].features.vector, np.float16), config)

    store = pages.store
    write_segments(scratch := store.draft(), drafts(), config)
    names = {_SEGMENTS + path.relative_to(scratch).as_posix(): path for path in sorted(scratch.glob("*/*"))}
    for name, path in names.items():
        store.keep(path, name)
    shutil.rmtree(scratch)
    return list(names)
