"""The pages that are left out by their site's word or the operator's, before anything is judged."""

from collections.abc import Container, Iterator

from gleanery import urls
from gleanery.duplicates.groups import is_copy
from gleanery.duplicates.lsh import SketchTable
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


def _copies(corpus: Corpus, originals: list[CachedParse]) -> Iterator[tuple[int, str]]:
    if not originals:
        return
    table = SketchTable.of([facts.sketch for facts in corpus.facts])
    for original in originals:
        assert original.summary.facts
        url, sketch = original.summary.url, original.summary.facts.sketch
        text = corpus.cache.fields(original.place, IndexedText).text
        for page in table.resembling(SketchTable.of([sketch])).tolist():
            own_text = corpus.cache.fields(corpus.places[page], IndexedText).text
            if is_copy((corpus.urls[page], corpus.facts[page].sketch, own_text), (url, sketch, text)):
                yield page, url
