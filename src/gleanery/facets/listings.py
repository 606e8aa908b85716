"""From list pages to lists: the pages and sort orders that answer one query are one listing."""

import re
from collections import defaultdict
from collections.abc import Callable, Iterator, Mapping
from dataclasses import dataclass
from functools import cached_property
from itertools import islice

from gleanery.facets.addresses import address, is_home
from gleanery.facets.pages import SitePage
from gleanery.facets.results import Region, find_results, mostly
from gleanery.facets.spelling import fold
from gleanery.facets.wording import Name, name_beside

_CONTAINED = 0.95
"""The share of a list that must be in another for it to be a part of that one. Sites change during a crawl."""
_SHORTEST_PAGE = 5
_PAGE_NUMBER = re.compile(r"\W*(?:page|seite|página|第)\s*\d+\s*(?:(?:of|/)\s*\d+)?页?\W*", re.IGNORECASE)


@dataclass(frozen=True, eq=False)
class Listing:
    """A listing is the answer to one query, over all its pages and sort orders."""

    regions: list[Region]
    """The results on each of its pages."""
    items: dict[str, str]
    """Each item, with the page that lists it."""
    targets: dict[str, str]
    """The item that each of its links leads to."""
    complete: bool
    """It was fetched to its last page."""
    is_chapter: bool
    """Its "next" leads out of it, as in a book, so it is probably a table of contents."""
    is_index: bool
    """Most of its items are lists themselves."""

    @property
    def front(self) -> SitePage:
        return self.regions[0].page

    @property
    def shape(self) -> int:
        return self.regions[0].shape

    @property
    def url(self) -> str:
        return self.front.url

    @property
    def pages(self) -> list[SitePage]:
        return list(dict.fromkeys(region.page for region in self.regions))

    @cached_property
    def mentions(self) -> set[str]:
        """All that the bodies of its pages link to. A tag's page may list events apart from its articles."""
        return {
            each.url for page in self.pages for group in page.groups if not group.furniture for each in group.anchors
        }

    def begins_like(self, other: "Listing") -> bool:
        """Whether their first pages show the same items."""
        own, others = ([each.targets[url] for url in each.regions[0].targets] for each in (self, other))
        return own == others

    def item_shapes(self) -> set[int]:
        """The shapes of the links to its items. A card has several, such as its picture's and its headline's."""
        return {self.shape, *(group.shape for group in self.front.groups if group.anchors[-1].url in self.targets)}

    def echoes(self, value: str) -> bool:
        """Whether its title or a heading repeats the value."""
        return any(fold(value) in fold(text) for text in (self.front.title, *self.front.headings))

    def attribute_of(self, value: str) -> Name | None:
        """What its title or a heading calls the value, as "Tag: bread" does. "My blog: bread" is only a title."""
        if (name := name_beside(value, self.front.title)) and name.explicit:
            return name
        return next(filter(None, (name_beside(value, heading) for heading in self.front.headings)), None)

    def within(self, other: "Listing") -> bool:
        if len(self.items) * _CONTAINED > len(other.items):
            return False
        strays = (item for item in self.items if item not in other.items)
        return next(islice(strays, int((1 - _CONTAINED) * len(self.items)), None), None) is None

    def refines(self, other: "Listing") -> bool:
        """Whether this is a part of the other list, shown in the same way."""
        is_alike = self.shape == other.shape
        return is_alike and len(self.items) < len(other.items) and self.within(other)


def find_listings(pages: Mapping[str, SitePage], identify: Callable[[str], str]) -> dict[str, Listing]:
    """The listing that each list page belongs to. `identify` gives one URL for all those of an item."""
    results = find_results(pages)
    unfetched = _other_spellings(results, pages)
    page_sizes = _page_sizes(results)
    listings = {}
    for urls in _clusters(results, pages):
        regions = [region for url in urls for region in results[url]]
        targets = {url: identify(unfetched.get(url, url)) for region in regions for url in region.targets}
        items: dict[str, str] = {}
        for region in regions:
            for target in region.targets:
                items.setdefault(targets[target], region.page.url)
        complete = any(not pages[url].next for url in urls) and not any(
            pages[url].next and pages[url].next not in pages and not address(url).presented for url in urls
        )
        complete = complete and (len(urls) > 1 or (regions[0].shape, len(regions[0].targets)) not in page_sizes)
        onward = pages[urls[0]].next
        is_chapter = onward in pages and onward not in urls and onward not in pages[urls[0]].other_pages
        is_index = mostly(item in results for item in items)
        listings.update(dict.fromkeys(urls, Listing(regions, items, targets, complete, is_chapter, is_index)))
    return listings


def _page_sizes(results: Mapping[str, list[Region]]) -> set[tuple[int, int]]:
    """The length at which each template seems to stop. Scripts may load more, with no pager to say so."""
    lengths: dict[int, list[int]] = defaultdict(list)
    for shape, targets in {(main.shape, frozenset(main.targets)) for main, *_ in results.values()}:
        lengths[shape].append(len(targets))
    longest = {(shape, max(own)) for shape, own in lengths.items()}
    return {(shape, most) for shape, most in longest if most >= _SHORTEST_PAGE and lengths[shape].count(most) > 2}


def _other_spellings(results: Mapping[str, list[Region]], pages: Mapping[str, SitePage]) -> dict[str, str]:
    """The fetched page for each item's link that differs from it only by the state of the list that it stands in.

    A parameter is such state unless some list needs it to tell its items apart.
    """
    regions = [region for own in results.values() for region in own if "?" in region.targets[-1]]
    missing = {url for region in regions for url in region.targets if url not in pages}
    if not missing:
        return {}
    state, identifying = set[str](), set[str]()
    for region in regions:
        links = [address(url) for url in region.targets]
        names = {name for link in links for name, _ in link.conditions}
        if len({link.path for link in links}) < len(links):
            shared = frozenset.intersection(*(link.conditions for link in links))
            identifying |= names - {name for name, _ in shared}
        if len(links) > 1:
            state |= names
    state -= identifying

    def bare(url: str) -> object:
        return address(url).path, frozenset(pair for pair in address(url).conditions if pair[0] not in state)

    fetched = {bare(url): url for url in pages if url not in results}
    return {url: fetched[bare(url)] for url in missing if bare(url) in fetched}


def _clusters(results: Mapping[str, list[Region]], pages: Mapping[str, SitePage]) -> Iterator[list[str]]:
    """The URLs of each query, the plainest first.

    Xie (2021) joins pages whose other links are nearly the same. With one sidebar on every page that joins different
    tags, so only a pager or an equivalent URL joins pages here.
    """
    joined: dict[str, list[str]] = {url: [] for url in results}
    first_with: dict[object, str] = {}
    for url in results:
        page = pages[url]
        # Careless themes lead from every list's second page back to the home page.
        same = [
            each
            for each in page.other_pages
            if each in results and (not is_home(each) or url in pages[each].other_pages)
        ]
        same.append(first_with.setdefault(address(url)[:2], url))
        if page.next in results and _unnumbered_title(page) == _unnumbered_title(pages[page.next]):
            same.append(page.next)
        for other in same:
            if other in results:
                joined[url].append(other)
                joined[other].append(url)
    later = {pages[url].next for url in results}
    seen: set[str] = set()
    for url in sorted(results):
        if url not in seen:
            seen.add(url)
            cluster = [url]
            for member in cluster:
                fresh = set(joined[member]) - seen
                seen |= fresh
                cluster += fresh
            yield sorted(cluster, key=lambda each: (each in later, len(each), each))


def _unnumbered_title(page: SitePage) -> str:
    return _PAGE_NUMBER.sub(" ", page.title).strip()
