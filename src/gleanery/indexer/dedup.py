"""Find the copies in a corpus: by band to see which pages might be alike, then exactly within each such family."""

from collections import defaultdict
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from gleanery.duplicates.groups import Groups, group
from gleanery.duplicates.lsh import SketchTable
from gleanery.duplicates.sketches import Sketch
from gleanery.graph.links import Numbers
from gleanery.indexer.corpus import NOWHERE, Corpus, IndexedText
from gleanery.indexer.tasks import Partition, Tasks
from gleanery.parse.cache import CacheLocation, ParseCache
from gleanery.runners.batches import batches, even_batches


class _Bands(NamedTuple):
    keys: list[NDArray[np.uint64]]


class _Families(NamedTuple):
    """Parallel lists, with an element for each page."""

    cache: ParseCache
    places: list[CacheLocation]
    urls: list[str]
    sketches: list[Sketch]
    canonicals: list[int]
    spam: list[float]


def find_copies(corpus: Corpus, sketches: list[Sketch], spam: list[float], tasks: Tasks) -> Groups:
    bands = batches(SketchTable.of(sketches).bucket_keys(), lambda keys: keys.nbytes, tasks.task_bytes)
    leaders = tasks.reduce(_merge, tasks.map_to_files(_leaders, [tasks.share(_Bands(keys)) for keys in bands]))
    families = defaultdict(list)
    for page in np.flatnonzero(np.bincount(leaders)[leaders] > 1).tolist():
        families[leaders[page]].append(page)

    def job(pages: list[int]) -> _Families:
        numbers = {page: number for number, page in enumerate(pages)}
        canonicals = [numbers.get(corpus.number(corpus.facts[page].canonical), NOWHERE) for page in pages]
        places, urls = [corpus.places[page] for page in pages], [corpus.urls[page] for page in pages]
        own_sketches, own_spam = [sketches[page] for page in pages], [spam[page] for page in pages]
        return _Families(corpus.cache, places, urls, own_sketches, canonicals, own_spam)

    bins = even_batches(list(families.values()), lambda family: sum(map(corpus.weight, family)), tasks.task_bytes)
    page_lists = [[page for family in some for page in family] for some in bins]
    copies = Groups(np.arange(len(corpus), dtype=np.int32), np.ones(len(corpus)))
    for pages, (kept, similarity) in zip(page_lists, tasks.map(_verify, [*map(job, page_lists)]), strict=True):
        copies.kept[pages], copies.similarity[pages] = np.array(pages)[kept], similarity
    return copies


def _leaders(bands: Partition[_Bands]) -> Numbers:
    """For each page, the first page that it is joined to by shared buckets."""
    firsts = []
    for keys in bands.load().keys:
        _, first, bucket = np.unique(keys, return_index=True, return_inverse=True)
        firsts.append(np.where(keys == 0, np.arange(len(keys)), first[bucket]).astype(np.int32))
    return _join(firsts)


def _merge(parts: list[Partition[Numbers]]) -> Numbers:
    return _join([part.load() for part in parts])


def _join(pointers: list[Numbers]) -> Numbers:
    """Connected components, where each array joins every page to the page that it names."""
    pages = np.arange(len(pointers[0]), dtype=np.int32)
    ones = np.concatenate([pages[named != pages] for named in pointers])
    others = np.concatenate([named[named != pages] for named in pointers])
    leaders = pages
    while ((first := leaders[ones]) != (second := leaders[others])).any():
        np.minimum.at(leaders, np.maximum(first, second), np.minimum(first, second))
        while (leaders[leaders] != leaders).any():
            leaders = leaders[leaders]
    return leaders


def _verify(job: _Families) -> Groups:
    def text(page: int) -> str:
        return job.cache.fields(job.places[page], IndexedText).text

    return group(job.urls, job.sketches, job.canonicals, text, job.spam)
