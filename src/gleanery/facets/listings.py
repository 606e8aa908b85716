"""From list pages to lists: the pages and sort orders that answer one query are one listing."""

import re
from collections.abc import Callable, Iterator, Mapping
from dataclasses import dataclass
from itertools import islice

from gleanery.facets.addresses import address
from gleanery.facets.results import Region, find_results, mostly
from gleanery.facets.sheets import Sheet
from gleanery.facets.spelling import fold

_CONTAINED = 0.95
"""The share of a list that must be in another for it to be a part of that one. Sites change during a crawl."""
_PAGE_NUMBER = re.compile(r"\W*(?:page|seite|página|第)\s*\d+\s*(?:(?:of|/)\s*\d+)?页?\W*", re.IGNORECASE)


@dataclass(frozen=True, slots=True, eq=False)
class Listing:
    regions: list[Region]
    """The results on each of its pages."""
    items: dict[str, str]
    """Each item, with the page that lists it."""
    complete: bool
    """It was fetched to its last page."""
    is_chapter: bool
    """Its "next" leads out of it, as in a book, so it is probably a table of contents."""
    is_index: bool
    """Most of its items are lists themselves."""

    @property
    def front(self) -> Sheet:
        return self.regions[0].sheet

    @property
    def url(self) -> str:
        return self.front.url

    @property
    def sheets(self) -> list[Sheet]:
        return list(dict.fromkeys(region.sheet for region in self.regions))

    def echoes(self, value: str) -> bool:
        """Whether its title or a heading repeats the value."""
        return any(fold(value) in fold(text) for text in (self.front.title, *self.front.headings))

    def within(self, other: "Listing") -> bool:
        if len(self.items) * _CONTAINED > len(other.items):
            return False
        strays = (item for item in self.items if item not in other.items)
        return next(islice(strays, int((1 - _CONTAINED) * len(self.items)), None), None) is None

    def refines(self, other: "Listing") -> bool:
        """Whether this is a part of the other list, shown in the same way."""
        is_alike = self.regions[0].shape == other.regions[0].shape
        return is_alike and len(self.items) < len(other.items) and self.within(other)


def find_listings(sheets: Mapping[str, Sheet], identify: Callable[[str], str]) -> dict[str, Listing]:
    """The listing that each list page belongs to. `identify` gives one URL for all those of an item."""
    results = find_results(sheets)
    listings = {}
    for urls in _clusters(results, sheets):
        regions = [region for url in urls for region in results[url]]
        items: dict[str, str] = {}
        for region in regions:
            for target in region.targets:
                items.setdefault(identify(target), region.sheet.url)
        complete = any(not sheets[url].next for url in urls) and not any(
            sheets[url].next and sheets[url].next not in sheets and not address(url).presented for url in urls
        )
        onward = sheets[urls[0]].next
        is_chapter = onward in sheets and onward not in urls and onward not in sheets[urls[0]].pages
        is_index = mostly(item in results for item in items)
        listings.update(dict.fromkeys(urls, Listing(regions, items, complete, is_chapter, is_index)))
    return listings


def _clusters(results: Mapping[str, list[Region]], sheets: Mapping[str, Sheet]) -> Iterator[list[str]]:
    """The URLs of each query, the plainest first.

    Xie (2021) joins pages whose other links are nearly the same. With one sidebar on every page that joins different
    tags, so only a pager or an equivalent URL joins pages here.
    """
    joined: dict[str, list[str]] = {url: [] for url in results}
    first_with: dict[object, str] = {}
    for url in results:
        sheet = sheets[url]
        same = [*sheet.pages, first_with.setdefault(address(url)[:2], url)]
        if sheet.next in results and _headline(sheet) == _headline(sheets[sheet.next]):
            same.append(sheet.next)
        for other in same:
            if other in results:
                joined[url].append(other)
                joined[other].append(url)
    later = {sheets[url].next for url in results}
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


def _headline(sheet: Sheet) -> list[str]:
    return [_PAGE_NUMBER.sub(" ", text).strip() for text in (sheet.title, *sheet.headings[:1])]
