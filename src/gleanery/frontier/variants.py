"""Learn which query parameters make no difference to a site's pages, so that an item is not fetched under each.

Many lists hand their own state on to their items: `/item/5?colour=red&page=2`. A parameter is idle where two URLs
that differ in it have given the same text and nearly the same links. This is the idea of DustBuster (Bar-Yossef,
Keidar and Schonfeld 2007), for parameters alone and learnt as the crawl goes.
"""

from collections import Counter
from collections.abc import Callable
from typing import NamedTuple, TypeVar

import numpy as np
from numpy.typing import NDArray

from gleanery.records import Page

CONVINCING = 3
"""So many items must agree, and so many for each path that disagrees."""

_NEIGHBOURS = 4
"""An item's links to the one before it and the one after it depend on the list that led there."""
_REMEMBERED_TEXTS, _REMEMBERED_PAGES = 5000, 100_000

_K = TypeVar("_K")
_V = TypeVar("_V")
_Pairs = frozenset[str]


class Repeat(NamedTuple):
    """A URL is taken to repeat another."""

    of: str
    is_certain: bool


class Variants:
    """Watches fetched pages for idle parameters. A family is the paths of one depth under one top folder."""

    def __init__(self, patience: int, is_known: Callable[[str], bool]) -> None:
        """After `patience` agreeing items and no other, a repeat is certain. `is_known` is asked of plain URLs."""
        self._patience = patience
        self._is_known = is_known
        self._agreed: Counter[tuple[str, str]] = Counter()
        self._disagreed: Counter[tuple[str, str]] = Counter()
        self._mattered: dict[tuple[str, str], bool] = {}
        """Paths, each with a parameter that has changed what it shows."""
        self._families: dict[str, bool] = {}
        """Those in which a URL had a query."""
        self._by_text: dict[int, tuple[_Pairs, NDArray[np.int64], set[str]]] = {}
        self._by_address: dict[int, tuple[str, int]] = {}

    def observe(self, page: Page) -> None:
        path, pairs = _split(page.url)
        family = _family(path)
        if pairs:
            _remember(self._families, family, True, _REMEMBERED_PAGES)
        elif family not in self._families:
            return
        text = hash((path, page.title, page.text))
        links = np.array([hash((to, own - pairs)) for to, own in (_split(link.url) for link in page.links)], np.int64)
        first_pairs, first_links, counted = _remember(self._by_text, text, (pairs, links, set()), _REMEMBERED_TEXTS)
        if first_pairs != pairs and len(np.setxor1d(first_links, links)) <= _NEIGHBOURS:
            self._agreed.update((family, name) for name in _names(first_pairs ^ pairs) - counted)
            counted |= _names(first_pairs ^ pairs)

        plain = [pair for pair in pairs if (family, _name(pair)) not in self._agreed]
        url, first_text = _remember(self._by_address, hash((path, *sorted(plain))), (page.url, text), _REMEMBERED_PAGES)
        if first_text != text:
            for name in _names(_split(url)[1] ^ pairs):
                self._disagreed[family, name] += (path, name) not in self._mattered
                _remember(self._mattered, (path, name), True, _REMEMBERED_PAGES)

    def repeat(self, url: str, via: str) -> Repeat | None:
        """A page's links to its own path are its filters and further pages, and are never repeats."""
        if not self._agreed or "?" not in url:
            return None
        path, pairs = _split(url)
        family = _family(path)
        idle = {name for name in _names(pairs) if self._is_idle(family, path, name)}
        if not idle or via.partition("?")[0] == path:
            return None
        kept = [pair for pair in url.partition("?")[2].split("&") if _name(pair) not in idle]
        if (fetched := self._by_address.get(hash((path, *sorted(kept))))) and fetched[0] != url:
            is_certain = all(
                self._agreed[family, name] >= self._patience and not self._disagreed[family, name] for name in idle
            )
            return Repeat(fetched[0], is_certain)
        plain = f"{path}?{'&'.join(kept)}" if kept else path
        return Repeat(plain, is_certain=False) if self._is_known(plain) else None

    def _is_idle(self, family: str, path: str, name: str) -> bool:
        is_convincing = self._agreed[family, name] >= CONVINCING * (1 + self._disagreed[family, name])
        return is_convincing and (path, name) not in self._mattered


def _split(url: str) -> tuple[str, _Pairs]:
    path, _, query = url.partition("?")
    return path, frozenset(query.split("&") if query else ())


def _family(path: str) -> str:
    _, _, host, *segments = path.removesuffix("/").split("/")
    return f"{host}/{segments[0] if len(segments) > 1 else ''}/{len(segments)}"


def _name(pair: str) -> str:
    return pair.partition("=")[0]


def _names(pairs: _Pairs) -> set[str]:
    return set(map(_name, pairs))


def _remember(memory: dict[_K, _V], key: _K, value: _V, limit: int) -> _V:
    """Give the first value that was remembered for a key. When the memory is full, its older half goes."""
    if len(memory) >= limit:
        for old in list(memory)[: limit // 2]:
            del memory[old]
    return memory.setdefault(key, value)
