"""The pages that are left out by their site's word or the operator's, before anything is judged."""

from collections.abc import Container, Iterable, Iterator

from gleanery import urls
from gleanery.duplicates.groups import is_copy
from gleanery.duplicates.lsh import SketchTable
from gleanery.duplicates.sketches import Sketch
from gleanery.indexer.config import BuildConfig
from gleanery.indexer.corpus import Corpus, IndexedText
from gleanery.parse.backlog import healing
from gleanery.parse.cache import CachedParse, ParseCache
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
    for page, original in _copies(corpus.cache, corpus.items, originals.values()):
        rejections[page] = Rejection(REMOVED, f"as a copy of {original}")
    return rejections | dict.fromkeys(named, Rejection(REMOVED, "by build.remove"))


def with_copies(cache: ParseCache, url: str) -> list[str]:
    """A URL, the page that it names if that has moved, and the pages that repeat either, or did before they went."""

    def find() -> list[str]:
        corpus = Corpus(cache)
        own = [url, *(corpus.urls[page] for page in corpus.numbers([url]))]
        originals = last_pages(cache, set(map(urls.key, own)))
        ended = corpus.histories.by_url.keys() - set(corpus.keys)
        pages = [*corpus.items, *last_pages(cache, ended).values()]
        copies = (pages[page].summary.url for page, _ in _copies(cache, pages, originals.values()))
        return list(dict.fromkeys([*own, *copies]))

    return run(healing(cache, find))


def keys_of(typed_urls: tuple[str, ...]) -> set[int]:
    return {urls.key(url) for url in map(urls.typed, typed_urls) if url}


def _copies(cache: ParseCache, pages: list[CachedParse], originals: Iterable[CachedParse]) -> Iterator[tuple[int, str]]:
    """The places in the list of the pages that repeat any of the originals, each with its original's URL."""

    def sketches(items: list[CachedParse]) -> SketchTable:
        return SketchTable.of([item.summary.facts.sketch for item in items if item.summary.facts])

    def compared(item: CachedParse) -> tuple[str, Sketch, str]:
        assert item.summary.facts
        return item.summary.url, item.summary.facts.sketch, cache.fields(item.place, IndexedText).text

    if not (originals := list(originals)):
        return
    suspects = sketches(pages).resembling(sketches(originals))
    table = sketches([pages[page] for page in suspects])
    for original in originals:
        for page in suspects[table.resembling(sketches([original]))].tolist():
            if is_copy(compared(pages[page]), compared(original)):
                yield page, original.summary.url
