"""Which links should the crawler fetch first, or last, for the sake of the filters?

The lists of single filters, with their items, say all there is to know. Their combinations and sort orders are
countless and add nothing. Mining sees a whole site, but the guide must go by one page at a time, so it trusts only
menus that are plainly marked.
"""

from collections import OrderedDict, deque
from collections.abc import Mapping
from dataclasses import dataclass, field
from enum import Enum
from typing import Generic, TypeVar

from gleanery import urls
from gleanery.facets import addresses
from gleanery.facets.signs import is_menu, likely_results, presentations
from gleanery.facets.spelling import fold
from gleanery.facets.wording import value_in
from gleanery.outlines import Group, Outline, unpack
from gleanery.records import Page

_OPEN_LISTS, _OPEN_LISTS_FOCUSED = 32, 4
"""Lists that one host may have in the queue before any has paid off. The rest wait, so that items get their turn."""
_PROBES = 2
"""With a topic, a list starts with so many items, and each that is on topic earns as many more. The list is thus
fetched to its end only while over half of it is on topic."""
_MOST_WAITING = 500
_REMEMBERED_URLS, _REMEMBERED_LISTS, _REMEMBERED_HOSTS = 50_000, 1000, 300

_K = TypeVar("_K")
_V = TypeVar("_V")


class Advice(Enum):
    """Advice tells the crawler when to fetch a link."""

    FIRST = "first"
    LAST = "last"


class _Recent(OrderedDict[_K, _V], Generic[_K, _V]):
    """A mapping that forgets its oldest keys."""

    def __init__(self, limit: int) -> None:
        super().__init__()
        self._limit = limit

    def __setitem__(self, key: _K, value: _V) -> None:
        super().__setitem__(key, value)
        if len(self) > self._limit:
            self.popitem(last=False)


@dataclass(slots=True)
class _Host:
    credit: int
    """How many more lists may go first now. With a topic, items that prove on topic add to it, and others take away."""
    waiting: deque[str] = field(default_factory=deque)
    parameters: set[str] = field(default_factory=set)
    """Those that its menus set."""


class Guide:
    """The guide follows a crawl page by page, and remembers each host's lists. `focused` means it has a topic."""

    def __init__(self, focused: bool = False) -> None:
        self._focused = focused
        self._hosts = _Recent[str, _Host](_REMEMBERED_HOSTS)
        self._filters = _Recent[int, int](_REMEMBERED_URLS)
        """For each choice that a menu offered, the fewest parameters that any link to it had."""
        self._lists = _Recent[int, Advice](_REMEMBERED_URLS)
        """Single filters and their further pages are `FIRST`, whether or not their turn has come."""
        self._fetched = _Recent[int, bool](_REMEMBERED_URLS)
        self._probes = _Recent[int, deque[str]](_REMEMBERED_LISTS)
        """For an item on trial, the rest of its list."""

    def advise(self, page: Page, on_topic: bool) -> Mapping[str, Advice]:
        """Advice on some of the page's links, and on links of earlier pages whose turn has now come."""
        key, outline = _key(page.url), unpack(page.outline)
        self._fetched[key] = on_topic
        standing = self._lists.get(key)
        menus = [group for group in outline.groups if is_menu(group, page.url)]
        rest = self._probes.pop(key, None)
        if standing is None and rest is None and not menus and not outline.pages:
            return dict.fromkeys(presentations(page, outline), Advice.LAST)

        host = self._host(page.url)
        first = self._release(rest) if rest and on_topic else []
        if rest is not None:
            host.credit = min(host.credit + (1 if on_topic else -1), 2 * _OPEN_LISTS_FOCUSED)
        elif standing is Advice.FIRST and not self._focused:
            host.credit = min(host.credit + 1, _OPEN_LISTS)

        last = [*presentations(page, outline), *self._read_menus(menus, page.url, host, standing is not None)]
        last += self._combinations(page, outline, host)
        if standing is Advice.LAST or (standing is None and addresses.address(page.url).presented):
            last += self._note(outline.pages, Advice.LAST)
        elif results := likely_results(outline, menus, expected=standing is not None):
            if standing or not self._focused:
                first += self._open_list(results, outline)
            elif host.credit > 0:
                host.credit -= 1
                first += self._open_list(results, outline)
        if on_topic or not self._focused:
            first += self._take_turns(host)
        postponed = (url for url in last if self._lists.get(_key(url)) is not Advice.FIRST)
        return dict.fromkeys(postponed, Advice.LAST) | dict.fromkeys(first, Advice.FIRST)

    def _take_turns(self, host: _Host) -> list[str]:
        lists = []
        while host.credit > 0 and host.waiting:
            if _key(url := host.waiting.popleft()) not in self._fetched:
                host.credit -= 1
                lists.append(url)
        return lists

    def _host(self, url: str) -> _Host:
        name = urls.host(url)
        if name not in self._hosts:
            self._hosts[name] = _Host(_OPEN_LISTS_FOCUSED if self._focused else _OPEN_LISTS)
        self._hosts.move_to_end(name)
        return self._hosts[name]

    def _read_menus(self, menus: list[Group], url: str, host: _Host, filtered: bool) -> list[str]:
        """Put new choices in line. A known choice under a new URL is a combination, and those are returned."""
        combinations = []
        for menu in sorted(menus, key=lambda menu: menu.furniture):
            for anchor in menu.anchors:
                if anchor.selected or _key(anchor.url) in self._lists or not (value := value_in(anchor.text)):
                    continue
                target = addresses.address(anchor.url)
                parameter = addresses.parameter(url, anchor.url, value)
                if parameter and len(host.parameters) < _MOST_WAITING:
                    host.parameters.add(parameter)
                scope = (target.path, parameter) if parameter else (urls.host(url), menu.label)
                choice, length = hash((scope, fold(value))), len(target.conditions)
                if length < self._filters.get(choice, length + 1) and not addresses.repeats(url, anchor.url):
                    self._filters[choice] = length
                    self._note((anchor.url,), Advice.FIRST)
                    if len(host.waiting) < _MOST_WAITING:
                        host.waiting.append(anchor.url)
                elif filtered:
                    combinations += self._note((anchor.url,), Advice.LAST)
        return combinations

    def _combinations(self, page: Page, outline: Outline, host: _Host) -> list[str]:
        """Other spellings and blends of the host's filters, wherever on the page they are linked."""
        stem = page.url.partition("?")[0] + "?"
        queries = [link.url for link in page.links if link.url.startswith(stem) and link.url not in outline.pages]
        filtered = [
            url for url in queries if any(name in host.parameters for name, _ in addresses.address(url).conditions)
        ]
        return self._note(tuple(url for url in filtered if _key(url) not in self._lists), Advice.LAST)

    def _open_list(self, results: list[str], outline: Outline) -> list[str]:
        following = self._note((outline.next,) if outline.next and outline.next not in results else (), Advice.FIRST)
        if not self._focused:
            return results + following
        if unseen := [url for url in results[:_MOST_WAITING] if _key(url) not in self._fetched]:
            return self._release(deque(unseen + following))
        return following if 2 * sum(self._fetched.get(_key(url), False) for url in results) > len(results) else []

    def _release(self, rest: deque[str]) -> list[str]:
        released: list[str] = []
        while rest and len(released) < _PROBES:
            if (key := _key(url := rest.popleft())) not in self._fetched:
                self._probes[key] = rest
                released.append(url)
        return released

    def _note(self, lists: tuple[str, ...], standing: Advice) -> list[str]:
        for url in lists:
            if standing is Advice.FIRST or _key(url) not in self._lists:
                self._lists[_key(url)] = standing
        return list(lists)


def _key(url: str) -> int:
    """Servers commonly redirect a link to the same URL with a final slash."""
    return hash(url.rstrip("/"))
