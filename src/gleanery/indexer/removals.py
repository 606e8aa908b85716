"""The pages that are left out by their site's word or the operator's, before anything is judged."""

from collections.abc import Container, Iterator

from gleanery import urls
from gleanery.duplicates.groups import is_copy
from gleanery.duplicates.lsh import SketchTable
from gleanery.indexer.config import BuildConfig
from gleanery.indexer.corpus import Corpus, IndexedText
from gleanery.parse.backlog import healing
from gleanery.parse.cache import CachedParse, CacheLocation, ParseCache
from gleanery.parse.history import last_pages
from gleanery.records import Rejection
from gleanery.runners.runner import run

REMOVED = "removed"


def find_removals(corpus: Corpus, config: BuildConfig, settled: Container[int]) -> dict[int, Rejection]:
    """The scope is not applied to `settled` pages, so that making a snapshot again takes none away."""
    rejections = {page: summary.rejection for page, summary in enumerate(corpus.summaries) if summary.rejection}
    seeds = {corpus.number(seed) for seed in config.scope.seeds}
    for page, url in enumerate(corpus.urls):
        is_bound = page not in settled and corpus.is_crawled(page)
        if config.scope.exclude and config.scope.excludes(url):
            rejections[page] = Rejection(REMOVED, "by crawl.exclude")
        elif is_bound and (outside := config.scope.rejection(url, is_seed=page in seeds)):
            rejections[page] = Rejection(REMOVED, str(outside))

    named = corpus.numbers(config.options.remove)
    # A removed page may have moved or gone since, and its copies must not come out of hiding then.
    originals = last_pages(corpus.cache, keys_of(config.options.remove) | {corpus.keys[page] for page in named})
    for page, original in _copies(corpus, originals):
        rejections[page] = Rejection(REMOVED, f"as a copy of {original}")
    return rejections | dict.fromkeys(named, Rejection(REMOVED, "by build.remove"))


def with_copies(cache: ParseCache, url: str) -> list[str]:
    """A URL, the page that it names if that has moved, and the pages that repeat either."""

    def find() -> list[str]:
        corpus = Corpus(cache)
        own = [url, *(corpus.urls[page] for page in corpus.numbers([url]))]
        originals = last_pages(cache, set(map(urls.key, own)))
        return list(dict.fromkeys([*own, *(corpus.urls[page] for page, _ in _copies(corpus, originals))]))

    return run(healing(cache, find))


def keys_of(typed_urls: tuple[str, ...]) -> set[int]:
    return {urls.key(url) for url in map(urls.typed, typed_urls) if url}


def _copies(corpus: Corpus, originals: dict[int, CachedParse]) -> Iterator[tuple[int, str]]:
    """The pages that repeat any of these, each with its original's URL."""
    sketches = {
        item.place: (item.summary.url, item.summary.facts.sketch) for item in originals.values() if item.summary.facts
    }
    if not sketches:
        return
    table = SketchTable.of([facts.sketch for facts in corpus.facts])
    suspects = table.resembling(SketchTable.of([sketch for _, sketch in sketches.values()]))
    table = SketchTable(table.fingerprints[suspects], table.signatures[suspects])

    def text(place: CacheLocation) -> str:
        return corpus.cache.fields(place, IndexedText).text

    for place, (url, sketch) in sketches.items():
        for page in suspects[table.resembling(SketchTable.of([sketch]))].tolist():
            suspect = corpus.urls[page], corpus.facts[page].sketch, text(corpus.places[page])
            if is_copy(suspect, (url, sketch, text(place))):
                yield page, url
