"""Choose one page to stand for each group of copies."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from functools import cached_property, lru_cache
from itertools import islice
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from gleanery.duplicates.addresses import are_siblings, awkwardness
from gleanery.duplicates.lsh import LshIndex
from gleanery.duplicates.shingles import Shingles, distinct, jaccard, shingles
from gleanery.duplicates.siblings import has_own_passage, is_short_record, title_narrows, titles_conflict
from gleanery.duplicates.sketches import Sketch
from gleanery.urls import is_archive

MIN_SIMILARITY = 0.8

_MAX_CANDIDATES = 8
_MAX_COMPARISONS = 3
_PAGES_CACHED = 32


class Groups(NamedTuple):
    """The groups say which pages are copies, and of what."""

    kept: NDArray[np.int32]
    """For each page, the page that stands for it: itself, unless it is a copy."""
    similarity: NDArray[np.float64]
    """The exact Jaccard similarity of the two."""


def group(
    urls: Sequence[str],
    sketches: Sequence[Sketch],
    canonicals: Sequence[int],
    text: Callable[[int], str],
    spam: Sequence[float] | None = None,
) -> Groups:
    """Find the copies among pages that could all be shown. `canonicals` holds the page that each names, or -1.

    Pages are taken from the most to the least natural, and each is compared directly with pages already kept.
    So likeness never chains, and the order of the input makes no difference. Only likely copies have their text read.
    """
    candidates = LshIndex(sketches)
    named = {target for page, target in enumerate(canonicals) if target != page}
    groups = Groups(np.arange(len(urls), dtype=np.int32), np.ones(len(urls)))

    def precedence(page: int) -> tuple[object, ...]:
        # A tag with one post may show all of it, under a shorter address.
        return 0 if spam is None else spam[page], page not in named, is_archive(urls[page]), awkwardness(urls[page])

    @lru_cache(_PAGES_CACHED)
    def document(page: int) -> _LazyPage:
        return _LazyPage(urls[page], sketches[page], lambda: text(page))

    for page in sorted(candidates.contested(), key=precedence):
        copy = document(page)
        likely = candidates.like(page)
        likely.sort(key=lambda other: other != canonicals[page])
        plausible = (
            other
            for other in likely[:_MAX_CANDIDATES]
            if other == canonicals[page] or not _named_apart(copy, document(other))
        )
        for other in islice(plausible, _MAX_COMPARISONS):
            similarity = _similarity(copy, document(other))
            if similarity >= MIN_SIMILARITY and not _adds_something(copy, document(other)):
                groups.kept[page], groups.similarity[page] = other, similarity
                break
        else:
            candidates.keep(page)
    return groups


def is_copy(page: tuple[str, Sketch, str], original: tuple[str, Sketch, str]) -> bool:
    """Whether one page could stand for another. Each is given as its URL, sketch and text."""
    copy, kept = _LazyPage(*page[:2], lambda: page[2]), _LazyPage(*original[:2], lambda: original[2])
    return (
        not _named_apart(copy, kept) and _similarity(copy, kept) >= MIN_SIMILARITY and not _adds_something(copy, kept)
    )


@dataclass
class _LazyPage:
    """A page whose text is read and shingled only if a comparison gets that far."""

    url: str
    sketch: Sketch
    read: Callable[[], str]

    @cached_property
    def text(self) -> str:
        return self.read()

    @cached_property
    def in_order(self) -> Shingles:
        return shingles(self.text)

    @cached_property
    def as_set(self) -> Shingles:
        return distinct(self.in_order)


def _similarity(copy: _LazyPage, original: _LazyPage) -> float:
    if copy.text == original.text:
        return 1.0
    return jaccard(copy.as_set, original.as_set)


def _named_apart(copy: _LazyPage, original: _LazyPage) -> bool:
    if len({copy.sketch.attributes, original.sketch.attributes} - {0}) > 1:
        return True
    return are_siblings(copy.url, original.url) and titles_conflict(copy.sketch.title, original.sketch.title)


def _adds_something(copy: _LazyPage, original: _LazyPage) -> bool:
    """Whether searchers would miss the page if the original stood for it."""
    if copy.sketch.fingerprint == original.sketch.fingerprint or not are_siblings(copy.url, original.url):
        return False
    return (
        is_short_record(copy.in_order)
        or has_own_passage(copy.in_order, original.as_set)
        or title_narrows(copy.sketch.title, copy.text, original.sketch.title, original.text)
    )
