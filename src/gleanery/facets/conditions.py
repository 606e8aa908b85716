"""Which conditions does each list answer?

A link's words do not always describe its target. From the list of red things, "blue" may lead to red or blue, and
"red" to everything. So lists are visited outward from the broadest, each is judged once, by the shortest way to it,
and a link is believed only where the page that it stands on cannot have changed its meaning.
"""

from collections import Counter, defaultdict, deque
from collections.abc import Collection, Iterator, Mapping
from dataclasses import dataclass
from typing import NamedTuple

from gleanery.facets import addresses
from gleanery.facets.listings import Listing
from gleanery.facets.menus import Menu, Offer
from gleanery.facets.pages import SitePage
from gleanery.facets.results import mostly
from gleanery.facets.spelling import fold
from gleanery.facets.wording import is_sorting, name_in, value_in


@dataclass(frozen=True, slots=True)
class Condition:
    """Of the items in `listing`, these have the value."""

    name: str
    value: str
    listing: Listing
    items: Collection[str]
    source: str = ""
    """The page whose link names the value. It is empty if the value was inferred."""


class _Context(NamedTuple):
    """What is known to be in force on a page."""

    held: tuple[Condition, ...] = ()
    attributes: frozenset[str] = frozenset()
    certain: bool = True
    """No other filter is."""


def find_conditions(
    pages: Mapping[str, SitePage],
    listings: Mapping[str, Listing],
    menus: list[Menu],
    offered: Mapping[str, list[Offer]],
) -> list[Condition]:
    """`offered` holds each page's offers, with their attributes named."""
    trails = {url: trail for url, offers in offered.items() if (trail := [each for each in offers if each.trail])}
    offered = {url: named for url, offers in offered.items() if (named := [each for each in offers if each.attribute])}
    walk = _Walk(offered)
    # Where a menu leads to no list, it has probably led to an empty one, with unknown filters in force.
    doubtful = {url for menu in menus for url in menu.others}
    plain_pages = sorted(url for url in pages.keys() - doubtful if url not in listings or listings[url].is_index)
    for url in sorted(plain_pages, key=lambda url: -len(offered.get(url, ()))):
        walk.follow(url, None, _Context())
    broadest = sorted(set(listings.values()), key=_breadth)
    entrances = _entrances(pages, listings, plain_pages) or set(broadest[:1])
    for root in sorted(broadest, key=lambda listing: listing not in entrances):
        walk.explore(root, certain=root in entrances)
    for url in sorted(doubtful):
        walk.follow(url, None, _Context(certain=False))
    return [*walk.conditions, *walk.widenings(), *walk.ancestors(trails)]


class _Walk:
    def __init__(self, offered: Mapping[str, list[Offer]]) -> None:
        self.conditions: list[Condition] = []
        self._offered = offered
        self._spellings = _spellings(offered)
        self._contexts: dict[Listing, _Context] = {}
        self._own: dict[Listing, Condition] = {}
        self._values: set[tuple[str, str]] = set()
        self._wider: list[tuple[Listing, Offer]] = []
        self._queue: deque[Listing] = deque()

    def explore(self, root: Listing, certain: bool) -> None:
        if root not in self._contexts:
            self._contexts[root] = _Context(certain=certain)
            self._queue.appendleft(root)
        while self._queue:
            source = self._queue.popleft()
            for page in source.pages:
                self.follow(page.url, source, self._contexts[source])

    def follow(self, url: str, source: Listing | None, context: _Context) -> None:
        """Judge the lists that a page is the first to offer."""
        for offer in self._offered.get(url, ()):
            target = offer.listing
            if target in self._own:
                continue
            is_new = (offer.attribute, fold(offer.value)) not in self._values
            if target in self._contexts and not is_new:
                continue
            if self._is_true(offer, url, source, context, is_new):
                self._accept(offer, url, source, context)
            elif target not in self._contexts and not addresses.removes(url, offer.url):
                self._contexts[target] = _Context(certain=False)
                self._queue.append(target)
                if source and source in self._own and self._own[source].name == offer.attribute:
                    self._wider.append((source, offer))

    def _is_true(self, offer: Offer, url: str, source: Listing | None, context: _Context, is_new: bool) -> bool:
        """Whether every item of the offered list has the offered value."""
        target = offer.listing
        if offer.trail:
            return True
        if addresses.removes(url, offer.url) or any(fold(each.value) == fold(offer.value) for each in context.held):
            return False
        if offer.parameter:
            narrows = is_new and source is not None and addresses.repeats(url, offer.url) and target.within(source)
            return narrows or addresses.sets_only(url, offer.url, offer.parameter)
        if context.certain and offer.attribute not in context.attributes:
            return source is None or target.within(source) or not source.within(target) or not target.complete
        return is_new and offer.is_constant and (source is None or not source.within(target))

    def _accept(self, offer: Offer, url: str, source: Listing | None, context: _Context) -> None:
        name, target = offer.attribute, offer.listing
        value = self._spellings.get((target, name, fold(offer.value)), offer.value)
        own = self._own[target] = Condition(name, value, target, target.items, source.url if source else url)
        self._values.add((name, fold(offer.value)))
        inherited = [
            Condition(each.name, each.value, target, target.items)
            for each in (context.held if addresses.extends(url, offer.url) else ())
            if not each.listing.complete or target.within(each.listing)
        ]
        self.conditions += (own, *inherited)
        if target not in self._contexts:
            self._queue.append(target)
        self._contexts[target] = _Context((own, *inherited), context.attributes | {name}, context.certain)

    def widenings(self) -> Iterator[Condition]:
        """The items that a second choice adds have its value, provided that all the first one's items are known."""
        for source, offer in self._wider:
            target = offer.listing
            is_same = fold(self._own[source].value) == fold(offer.value)
            if target not in self._own and not is_same and source.complete and source.within(target):
                yield Condition(offer.attribute, offer.value, target, target.items.keys() - source.items.keys())

    def ancestors(self, trails: Mapping[str, list[Offer]]) -> Iterator[Condition]:
        """Items have the broader values too: those in their list's breadcrumbs, and that of a list of their lists."""
        by_url = {listing.url: own for listing, own in self._own.items()}
        parents = Counter(url for listing in self._own if listing.is_index for url in listing.items)
        for listing, own in self._own.items():
            is_parent = listing.is_index and mostly(url in by_url for url in listing.items)
            for child in filter(None, map(by_url.get, listing.items if is_parent else ())):
                if child.source == listing.url or parents[child.listing.url] == 1:
                    yield Condition(own.name, own.value, child.listing, child.items)
            for offer in trails.get(listing.url, ()):
                if parent := self._own.get(offer.listing):
                    yield Condition(parent.name, parent.value, listing, listing.items)


def _entrances(pages: Mapping[str, SitePage], listings: Mapping[str, Listing], plain_pages: list[str]) -> set[Listing]:
    """The lists that a visitor reaches before choosing any filter."""
    homes = [url for url in listings if addresses.is_home(url)]
    groups = (group for url in (*plain_pages, *homes) for group in pages[url].groups if not is_sorting(group.label))
    linked = {anchor.url for group in groups for anchor in group.anchors}
    return {listings[url] for url in linked.union(homes) if url in listings}


def _breadth(listing: Listing) -> tuple[int, int, int, str]:
    return len(addresses.address(listing.url).conditions), -len(listing.items), len(listing.url), listing.url


def _spellings(offered: Mapping[str, list[Offer]]) -> dict[tuple[Listing, str, str], str]:
    """Where links call one list by several names, the one that its own heading repeats most fully."""
    rivals: dict[tuple[Listing, str], list[Offer]] = defaultdict(list)
    for offer in {offer for offers in offered.values() for offer in offers}:
        rivals[offer.listing, offer.attribute].append(offer)
    chosen: dict[tuple[Listing, str, str], str] = {}
    for (listing, name), offers in rivals.items():
        written = [heading.casefold() for heading in (listing.front.title, *listing.front.headings)]
        headings = list(map(fold, written))
        if echoed := [(offer.value, offer.uses) for offer in offers if listing.echoes(offer.value)]:
            *_, best = max((fold(text) in headings, text.casefold() in written, uses, text) for text, uses in echoed)
            chosen |= {(listing, name, fold(offer.value)): best for offer in offers}
        elif (stated := _stated_value(listing, name)) and not offers[0].parameter:
            chosen |= {(listing, name, fold(offer.value)): stated for offer in offers}
    return chosen


def _stated_value(listing: Listing, attribute: str) -> str | None:
    """The value in a heading such as "Category: Soups", whatever a menu calls the list."""
    for heading in listing.front.headings:
        prefix, _, rest = heading.partition(": ")
        if rest and (name := name_in(prefix)) and name.text == attribute:
            return value_in(rest)
    return None
