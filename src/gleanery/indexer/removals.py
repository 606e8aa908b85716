"""Find the pages that are left out by their site's word or the operator's, before anything is judged."""

from collections.abc import Iterable, Iterator
from itertools import chain

from gleanery import urls
from gleanery.duplicates.addresses import awkwardness, place_on_site
from gleanery.duplicates.groups import is_copy
from gleanery.duplicates.lsh import SketchTable
from gleanery.duplicates.sketches import Sketch
from gleanery.frontier.scope import Scope
from gleanery.index.arrays import NOWHERE
from gleanery.indexer.config import BuildConfig
from gleanery.indexer.corpus import MOST_PAGES, Corpus, IndexedText, Mask, Partition
from gleanery.indexer.folding import whole_corpus
from gleanery.indexer.tasks import Tasks
from gleanery.parse.backlog import healing
from gleanery.parse.cache import CachedParse, ParseCache
from gleanery.parse.facts import Facts
from gleanery.parse.history import editions
from gleanery.records import Rejection
from gleanery.runners.runner import run

REMOVED = "removed"


_Editions = list[tuple[CachedParse, CachedParse]]
"""Each edition of some removed pages, with the first edition of its page."""


def find_removals(
    corpus: Corpus, is_settled: Mask, config: BuildConfig, tasks: Tasks
) -> Iterator[tuple[int, Rejection]]:
    """A page's last rejection counts. Settled pages are not held to the scope, so a snapshot made again loses none."""
    options, named = config.options, sorted(corpus.numbers(config.options.remove))
    removed = _editions_named(corpus, options.remove)
    erased = {text: url for text, url in options.erased_texts.items() if url in options.erase}
    is_bound, seeds = corpus.columns["is_crawled"] & ~is_settled, sorted(map(corpus.number, config.scope.seeds))
    jobs = [(part, config.scope, is_bound[part.run], seeds, removed, erased) for part in corpus.partitions]
    for rejections in tasks.map(_removals, jobs):
        yield from rejections.items()
    yield from dict.fromkeys(named, Rejection(REMOVED, "by build.remove")).items()


def _removals(
    part: Partition, scope: Scope, is_bound: Mask, seeds: list[int], removed: _Editions, erased: dict[str, str]
) -> dict[int, Rejection]:
    rejections, seed_pages = {}, set(seeds)
    copies = dict(_copies(part.cache, part.items, removed))
    for page, item in enumerate(part.items, part.first):
        url, row = item.summary.url, page - part.first
        if original := (erased and erased.get(_digest(item))) or copies.get(row):
            rejections[page] = Rejection(REMOVED, f"as a copy of {original}")
        elif scope.exclude and scope.excludes(url):
            rejections[page] = Rejection(REMOVED, "by crawl.exclude")
        elif is_bound[row] and (outside := scope.rejection(url, is_seed=page in seed_pages)):
            rejections[page] = Rejection(REMOVED, str(outside))
        elif item.summary.rejection:
            rejections[page] = item.summary.rejection
    return rejections


def with_copies(cache: ParseCache, url: str) -> tuple[list[str], list[str]]:
    """A URL, the page that it names if that has moved, and the pages that repeat either, or did before they went.

    With them come the digests of their texts. Both are empty if the archive knows nothing of the URL.
    """

    def find() -> tuple[list[str], list[str]]:
        corpus = whole_corpus(cache)
        if corpus.number(url) == NOWHERE and corpus.stub(url) is None:
            return [], []

        def current() -> Iterator[list[CachedParse]]:
            return (some.read() for some in corpus.records.by_key(MOST_PAGES))

        own = [url, *map(corpus.url, corpus.numbers([url]))]
        removed = _editions(cache, set(map(urls.key, own)))
        ended = [items[-1] for items in editions(cache, corpus.stub_keys[corpus.stubs["title"] != 0].tolist()).values()]
        copies = (
            pages[row].summary.url for pages in chain(current(), [ended]) for row, _ in _copies(cache, pages, removed)
        )
        found = list(dict.fromkeys([*own, *copies]))
        texts = {_digest(item) for items in editions(cache, [*map(urls.key, found)]).values() for item in items}
        staying = (_digest(item) for pages in current() for item in pages if item.summary.url not in found)
        return found, sorted(texts.difference(staying, "0"))

    return run(healing(cache, find))


def keys_of(typed_urls: tuple[str, ...]) -> set[int]:
    return {urls.key(url) for url in map(urls.typed, typed_urls) if url}


def sketches_named(corpus: Corpus, typed_urls: tuple[str, ...]) -> SketchTable:
    """Whatever resembles one of these may have to be removed with the pages at some URLs."""
    return _sketches(item for _, item in _editions_named(corpus, typed_urls))


def _editions_named(corpus: Corpus, typed_urls: tuple[str, ...]) -> _Editions:
    return _editions(corpus.cache, keys_of(typed_urls) | set(corpus.keys[[*corpus.numbers(typed_urls)]].tolist()))


def _editions(cache: ParseCache, removed: set[int]) -> _Editions:
    """A removed page's copies must not come out of hiding when it changes, moves or goes."""
    held = editions(cache, removed)
    return list({(key, _facts(item).digest): (own[0], item) for key, own in held.items() for item in own}.values())


def _copies(cache: ParseCache, pages: list[CachedParse], removed: _Editions) -> Iterator[tuple[int, str]]:
    """The places in the list of the pages that repeat any of the editions, each with that one's URL."""
    if not removed:
        return
    suspects = _sketches(pages).resembling(_sketches(item for _, item in removed))
    table = _sketches(pages[page] for page in suspects)

    def compared(item: CachedParse) -> tuple[str, Sketch, str]:
        return item.summary.url, _facts(item).sketch, cache.fields(item.place, IndexedText).text

    for first, original in removed:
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
