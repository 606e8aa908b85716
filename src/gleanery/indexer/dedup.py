"""Find the copies in a corpus: by band to see which pages might be alike, then exactly within each such family."""

from math import ceil
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from gleanery.duplicates.groups import Groups, group
from gleanery.duplicates.lsh import SketchTable
from gleanery.duplicates.sketches import BAND_WIDTH
from gleanery.graph.links import Numbers
from gleanery.graph.rank import Scores
from gleanery.index.arrays import NOWHERE
from gleanery.indexer.corpus import Corpus, IndexedText, Mask, Pages
from gleanery.indexer.shared import Shared, SharedNumbering
from gleanery.indexer.tasks import MOST_SHARES, Tasks
from gleanery.parse.record_table import places_by_group
from gleanery.runners.batches import Lazy, even_runs
from gleanery.store.files import Store
from gleanery.store.spill import spilled

_BAND_BYTES = 150
"""What a page's bands weigh."""


class _Bands(NamedTuple):
    """Pages that have the same key fall into one bucket."""

    keys: NDArray[np.uint64]
    pages: Numbers


class _Pairs(NamedTuple):
    """Each of `ones` shares a bucket with its counterpart in `others`."""

    ones: Numbers
    others: Numbers


def find_copies(corpus: Corpus, can_be_shown: Mask, spam: Scores, numbering: SharedNumbering, tasks: Tasks) -> Groups:
    """A page that cannot be shown must not stand for one that can, so it is left out."""
    tasks.begin("Finding copies")
    shares = min(ceil(len(corpus) * _BAND_BYTES / tasks.task_bytes), MOST_SHARES)
    bands = tasks.shuffle(_bands, [(part, can_be_shown[part.run], shares) for part in corpus.partitions])
    leaders = np.arange(len(corpus), dtype=np.int32)
    for pairs in tasks.map(_pairs, [(tasks.store, pieces) for pieces in bands.values()]):
        leaders = _join(leaders, *pairs)

    contested = np.flatnonzero((np.bincount(leaders) > 1)[leaders])
    contested = contested[leaders[contested].argsort(kind="stable")]
    bounds = np.flatnonzero(np.diff(leaders[contested], prepend=NOWHERE, append=NOWHERE))
    weights = np.diff(np.append(0, corpus.weights(contested).cumsum())[bounds])
    families = [contested[bounds[run.start] : bounds[run.stop]] for run in even_runs(weights, tasks.task_bytes)]

    copies = Groups(np.arange(len(corpus), dtype=np.int32), spilled(np.ones(len(corpus)), tasks.spill_folder))
    verified = tasks.map(_verify, Lazy(lambda pages: (corpus.take(pages), spam[pages], numbering), families))
    for pages, (kept, similarity) in zip(families, verified, strict=True):
        copies.kept[pages], copies.similarity[pages] = pages[kept], similarity
    return copies


def sparing(copies: Groups, spared: Mask) -> Groups:
    """The same, but that some pages are no copies. One of those takes over a group whose kept page is not spared."""
    heirs = np.arange(len(spared), dtype=np.int32)
    freed = np.flatnonzero(spared & (copies.kept != heirs))
    taking_over = freed[~spared[copies.kept[freed]]]
    heirs[copies.kept[taking_over]] = taking_over
    kept, similarity = heirs[copies.kept], copies.similarity.copy()
    similarity[copies.kept[taking_over]] = similarity[taking_over]
    kept[freed], similarity[freed] = freed, 1
    return Groups(kept, similarity)


def _bands(pages: Pages, can_be_shown: Mask, shares: int) -> dict[int, _Bands]:
    """The keys are dealt into so many shares, and a task finds the buckets of each."""
    keys = np.array([*SketchTable.of([facts.sketch for facts in pages.facts]).bucket_keys()])
    bands, rows = np.nonzero((keys != 0) & can_be_shown)
    keys, numbers = keys[bands, rows] ^ (bands.astype(np.uint64) << np.uint64(8 * BAND_WIDTH)), pages.numbers[rows]
    dealt = places_by_group((keys % np.uint64(shares)).astype(np.int32))
    return {share: _Bands(keys[own], numbers[own]) for share, own in dealt.items()}


def _pairs(store: Store, pieces: list[Shared]) -> _Pairs:
    keys, pages = map(np.concatenate, zip(*(piece.load(store, _Bands) for piece in pieces), strict=True))
    keys, pages = keys[order := keys.argsort()], pages[order]
    same = np.flatnonzero(keys[1:] == keys[:-1])
    return _Pairs(pages[same], pages[same + 1])


def _join(leaders: Numbers, ones: Numbers, others: Numbers) -> Numbers:
    """Add edges to connected components, in which each page is led by the first page of its own."""
    while ((first := leaders[ones]) != (second := leaders[others])).any():
        np.minimum.at(leaders, np.maximum(first, second), np.minimum(first, second))
        while (leaders[leaders] != leaders).any():
            leaders = leaders[leaders]
    return leaders


def _verify(pages: Pages, spam: Scores, numbering: SharedNumbering) -> Groups:
    def text(row: int) -> str:
        return pages.cache.fields(pages.places[row], IndexedText).text

    number = numbering.load(pages.store).of_url
    rows = {page: row for row, page in enumerate(pages.numbers.tolist())}
    canonicals = [rows.get(number(facts.canonical), NOWHERE) if facts.canonical else NOWHERE for facts in pages.facts]
    return group(pages.urls, [facts.sketch for facts in pages.facts], canonicals, text, spam.tolist())
