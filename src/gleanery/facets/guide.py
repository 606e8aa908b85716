"""Which links should the crawler fetch first, or last, for the sake of the filters?

The lists of single filters, with their items, say all there is to know. Their combinations and sort orders are
countless and add nothing. Mining sees a whole site, but the guide must go by one page at a time, so it trusts only
menus that are plainly marked.
"""

from collections import OrderedDict, deque
from collections.abc import Iterator, Mapping
from dataclasses import dataclass, field
from enum import Enum
from typing import Generic, TypeVar

from gleanery import urls
from gleanery.facets import addresses
from gleanery.facets.spelling import fold
from gleanery.facets.wording import (
    ATTRIBUTES,
    count_in,
    invites_browsing,
    is_presentation,
    is_recommendation,
    is_sorting,
    name_in,
    value_in,
)
from gleanery.outlines import Group, Outline, unpack
from gleanery.records import Page

_OPEN_LISTS, _OPEN_LISTS_FOCUSED = 32, 4
"""Lists that one host may have in the queue before any has paid off. The rest wait, so that items get their turn."""
_PROBES = 2
"""With a topic, a list starts with so many items, and each that is on topic earns as many more. The list is thus
fetched to its end only while over half of it is on topic."""
_YEARS = 1500
"""A larger number in brackets is more often a date than a count."""
_MOST_WAITING = 500
_REMEMBERED_URLS, _REMEMBERED_LISTS, _REMEMBERED_HOSTS = 50_000, 1000, 300

_K = TypeVar("_K")
_V = TypeVar("_V")


class Advice(Enum):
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
    """How many more lists may go first now."""
    waiting: deque[str] = field(default_factory=deque)
    parameters: set[str] = field(default_factory=set)
    """Those that its menus set."""


class Guide:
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
        menus = [group for group in outline.groups if _is_menu(group, page.url)]
        rest = self._probes.pop(key, None)
        if standing is None and rest is None and not menus and not outline.pages:
            return dict.fromkeys(_presentations(page, outline), Advice.LAST)

        host = self._host(page.url)
        first = []
        if rest is not None and on_topic:
            first += self._release(rest)
            host.credit = min(host.credit + 1, _OPEN_LISTS)
        if standing is Advice.FIRST and not self._focused:
            host.credit += 1
        results = _results(outline, menus, expected=standing is not None)
        last = [*_presentations(page, outline), *self._read_menus(menus, page.url, host, standing is not None)]
        last += self._combinations(page, outline, host)
        if standing is Advice.LAST or (standing is None and addresses.address(page.url).presented):
            last += self._note(outline.pages, Advice.LAST)
        elif results and (standing or not self._focused):
            first += self._open_list(results, outline)
        if on_topic or not self._focused:
            while host.credit > 0 and host.waiting:
                if _key(url := host.waiting.popleft()) not in self._fetched:
                    host.credit -= 1
                    first.append(url)
        postponed = (url for url in last if self._lists.get(_key(url)) is not Advice.FIRST)
        return dict.fromkeys(postponed, Advice.LAST) | dict.fromkeys(first, Advice.FIRST)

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


def _is_menu(group: Group, url: str) -> bool:
    if group.trail or is_presentation(group.label):
        return False
    if group.control or invites_browsing(group.label):
        return True
    sample = group.anchors[-1]
    if not group.cards and (group.hint or addresses.in_attribute_folder(sample.url)):
        return True
    if len(group.anchors) > 1 and all(0 < (count_in(anchor.text) or 0) < _YEARS for anchor in group.anchors[-2:]):
        return True
    # In an article, "Languages" or "Themes" heads a section like any other.
    name = name_in(group.label)
    if name and (name.is_taxonomy or (group.furniture and name.text in ATTRIBUTES)):
        return True
    return "?" in sample.url and addresses.extends(url, sample.url) and _is_refinement(group, url)


def _is_refinement(group: Group, url: str) -> bool:
    """Its links all set the same parameter of this page's URL, as the "edit" and "history" tabs of a wiki do too."""
    parameters = {addresses.parameter(url, anchor.url, anchor.text) for anchor in group.anchors}
    same_page = addresses.address(url).path == addresses.address(group.anchors[-1].url).path
    return same_page and len(group.anchors) > 1 and len(parameters) == 1 and not parameters & {"", "action", "do"}


def _results(outline: Outline, menus: list[Group], expected: bool) -> list[str]:
    """The links of the heaviest shape, if they are much of the page or a menu promised a list here."""
    shapes: dict[int, list[Group]] = {}
    for group in outline.groups:
        if group.weight and not group.trail and group not in menus and not is_recommendation(group.label):
            shapes.setdefault(group.shape, []).append(group)
    weight, groups = max(
        ((sum(group.weight for group in alike), alike) for alike in shapes.values()),
        key=lambda found: (found[1][0].cards, found[0]),
        default=(0, []),
    )
    if not expected and 3 * weight < outline.size:
        return []
    return [anchor.url for group in groups for anchor in group.anchors]


def _presentations(page: Page, outline: Outline) -> Iterator[str]:
    """Links to the same list or record in another order, view or format."""
    path = page.url.partition("?")[0]
    variants = (f"{path}?", f"{path}.")
    for link in page.links:
        if link.url.startswith(variants) and addresses.address(link.url).presented and link.url not in outline.pages:
            yield link.url
    for group in outline.groups:
        if is_sorting(group.label):
            yield from (anchor.url for anchor in group.anchors)
