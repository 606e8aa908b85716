"""Find the pages that are left out by their site's word or the operator's, before anything is judged."""

from collections.abc import Container, Iterable, Iterator

from gleanery import urls
from gleanery.duplicates.addresses import awkwardness, place_on_site
from gleanery.duplicates.groups import is_copy
from gleanery.duplicates.lsh import SketchTable
from gleanery.duplicates.sketches import Sketch
from gleanery.indexer.config import BuildConfig
from gleanery.indexer.corpus import Corpus, IndexedText
from gleanery.parse.backlog import healing
from gleanery.parse.cache import CachedParse, ParseCache
from gleanery.parse.facts import Facts
from gleanery.parse.history import editions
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
    removed = keys_of(config.options.remove) | {corpus.keys[page] for page in named}
    for page, original in _copies(corpus.cache, corpus.items, removed):
        rejections[page] = Rejection(REMOVED, f"as a copy of {original}")
    if erased := {text: url for text, url in config.options.erased_texts.items() if url in config.options.erase}:
        for page, item in enumerate(corpus.items):
            if url := erased.get(_digest(item), ""):
                rejections[page] = Rejection(REMOVED, f"as a copy of {url}")
    return rejections | dict.fromkeys(named, Rejection(REMOVED, "by build.remove"))


def with_copies(cache: ParseCache, url: str) -> tuple[list[str], list[str]]:
    """A URL, the page that it names if that has moved, and the pages that repeat either, or did before they went.

    With them come the digests of their texts. Both are empty if the archive knows nothing of the URL.
    """

    def find() -> tuple[list[str], list[str]]:
        corpus = Corpus(cache)
        if urls.key(url) not in corpus.histories.by_url:
            return [], []
        own = [url, *(corpus.urls[page] for page in corpus.numbers([url]))]
        ended = corpus.histories.by_url.keys() - set(corpus.keys)
        pages = [*corpus.items, *(items[-1] for items in editions(cache, ended).values())]
        copies = (pages[page].summary.url for page, _ in _copies(cache, pages, set(map(urls.key, own))))
        found = list(dict.fromkeys([*own, *copies]))
        texts = {_digest(item) for items in editions(cache, [*map(urls.key, found)]).values() for item in items}
        staying = {_digest(item) for item in corpus.items if item.summary.url not in found}
        return found, sorted(texts - staying - {"0"})

    return run(healing(cache, find))


def keys_of(typed_urls: tuple[str, ...]) -> set[int]:
    return {urls.key(url) for url in map(urls.typed, typed_urls) if url}


def _copies(cache: ParseCache, pages: list[CachedParse], removed: set[int]) -> Iterator[tuple[int, str]]:
    """The places in the list of the pages that repeat any edition of a removed one, each with that one's URL.

    Its copies must not come out of hiding when it changes, moves or goes.
    """
    originals = {
        (key, _facts(item).digest): (own[0], item) for key, own in editions(cache, removed).items() for item in own
    }
    if not originals:
        return
    suspects = _sketches(pages).resembling(_sketches(item for _, item in originals.values()))
    table = _sketches(pages[page] for page in suspects)

    def compared(item: CachedParse) -> tuple[str, Sketch, str]:
        return item.summary.url, _facts(item).sketch, cache.fields(item.place, IndexedText).text

    for first, original in originals.values():
        for page in suspects[table.resembling(_sketches([original]))].tolist():
            is_spared = _is_fallback(pages[page].summary.url, original, first)
            if not is_spared and is_copy(compared(pages[page]), compared(original)):
                yield page, original.summary.url


def _is_fallback(url: str, edition: CachedParse, first: CachedParse) -> bool:
    """Whether a page is one that its site shows in place of a removed one, such as the home page or a section's."""
    removed = edition.summary.url
    if not place_on_site(url):
        return bool(place_on_site(removed))
    return _facts(edition).title != _facts(first).title and awkwardness(url) < awkwardness(removed)


def _digest(item: CachedParse) -> str:
    """It is "0" for a page with nothing to compare."""
    return f"{_facts(item).sketch.fingerprint:x}"


def _sketches(items: Iterable[CachedParse]) -> SketchTable:
    return SketchTable.of([_facts(item).sketch for item in items])


def _facts(item: CachedParse) -> Facts:
    assert item.summary.facts
    return item.summary.facts
