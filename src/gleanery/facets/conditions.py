"""Which conditions does each list answer?

Lists are visited outward from the broadest, so each is named by the shortest way to it. Later links to it, which
often undo a filter under that filter's own name, then change nothing.
"""

from collections import defaultdict, deque
from collections.abc import Collection, Iterator, Mapping
from dataclasses import dataclass

from gleanery.facets import addresses
from gleanery.facets.listings import Listing
from gleanery.facets.menus import Offer
from gleanery.facets.spelling import fold


@dataclass(frozen=True, slots=True)
class Condition:
    """Of the items in `listing`, these have the value. `source` is the page that led there."""

    name: str
    value: str
    listing: Listing
    items: Collection[str]
    source: str


def find_conditions(listings: Mapping[str, Listing], offered: Mapping[str, list[Offer]]) -> list[Condition]:
    """`offered` holds each page's offers, with their attributes named."""
    return _Walk(listings, offered).conditions()


class _Walk:
    def __init__(self, listings: Mapping[str, Listing], offered: Mapping[str, list[Offer]]) -> None:
        self._listings = listings
        self._offered = {url: [offer for offer in offers if offer.attribute] for url, offers in offered.items()}
        self._own: dict[Listing, dict[str, Condition]] = defaultdict(dict)
        self._inherited: dict[Listing, dict[tuple[str, str], Condition]] = defaultdict(dict)
        self._targets: dict[tuple[str, str], Listing] = {}
        """The first list that was found for each name and value."""
        self._wider: list[tuple[Listing, Offer]] = []
        self._queue: deque[Listing] = deque()
        self._spellings = _spellings(self._offered)

    def conditions(self) -> list[Condition]:
        for url, offers in self._offered.items():
            if url not in self._listings:
                for offer in offers:
                    self._accept(offer, url)
        visited: set[Listing] = set()
        broadest = sorted(dict.fromkeys(self._listings.values()), key=_breadth)
        self._queue.extendleft(broadest[:1])
        for root in broadest:
            self._queue.append(root)
            while self._queue:
                if (listing := self._queue.popleft()) not in visited:
                    visited.add(listing)
                    self._visit(listing)
        found = [each for held in (*self._own.values(), *self._inherited.values()) for each in held.values()]
        return [*found, *self._widenings(), *self._ancestors()]

    def _visit(self, source: Listing) -> None:
        held = [*self._own[source].values(), *self._inherited[source].values()]
        values = {fold(condition.value) for condition in held}
        for sheet in source.sheets:
            for offer in self._offered.get(sheet.url, ()):
                target = offer.listing
                if offer.attribute in self._own[target]:
                    continue
                if offer.trail:
                    self._accept(offer, sheet.url)
                elif addresses.removes(sheet.url, offer.url) or (fold(offer.value) in values and target.meets(source)):
                    continue
                elif self._may_widen(source, sheet.url, offer):
                    self._wider.append((source, offer))
                else:
                    self._accept(offer, source.url)
                    if addresses.extends(source.url, offer.url):
                        self._inherit(target, held)

    def _may_widen(self, source: Listing, url: str, offer: Offer) -> bool:
        """From red, the link "blue" may lead to red or blue."""
        target = offer.listing
        if target.within(source):
            return False
        if addresses.repeats(url, offer.url):
            return True
        if offer.parameter:
            return False
        leads_elsewhere = self._targets.get((offer.attribute, fold(offer.value)), target) is not target
        return source.within(target) or (leads_elsewhere and target.meets(source))

    def _accept(self, offer: Offer, source: str) -> None:
        name, target = offer.attribute, offer.listing
        if name not in self._own[target]:
            value = self._spellings.get((target, name, fold(offer.value))) or offer.value
            self._own[target][name] = Condition(name, value, target, target.items, source)
            self._targets.setdefault((name, fold(offer.value)), target)
            self._queue.append(target)

    def _inherit(self, child: Listing, held: list[Condition]) -> None:
        """Only a URL passes conditions on, and only where the parent's unfetched pages could hold the child."""
        for each in held:
            if not each.listing.complete or child.within(each.listing):
                inherited = Condition(each.name, each.value, child, child.items, "")
                self._inherited[child].setdefault((each.name, each.value), inherited)

    def _widenings(self) -> Iterator[Condition]:
        """The items that a second choice adds have its value, provided that all the first one's items are known."""
        for source, offer in self._wider:
            target = offer.listing
            is_new = offer.attribute not in self._own[target]
            if is_new and offer.attribute in self._own[source] and source.complete and source.within(target):
                yield Condition(offer.attribute, offer.value, target, target.items.keys() - source.items.keys(), "")

    def _ancestors(self) -> Iterator[Condition]:
        """A list's breadcrumbs name the broader values that its items have too."""
        for url, listing in self._listings.items():
            if self._own[listing] and url == listing.url:
                for offer in self._offered.get(url, ()):
                    if offer.trail and (parent := self._own[offer.listing].get(offer.attribute)):
                        yield Condition(parent.name, parent.value, listing, listing.items, "")


def _breadth(listing: Listing) -> tuple[int, int, int, str]:
    return len(addresses.address(listing.url).conditions), -len(listing.items), len(listing.url), listing.url


def _spellings(offered: Mapping[str, list[Offer]]) -> dict[tuple[Listing, str, str], str]:
    """Where links call one list by several names, the one that its own heading repeats most fully."""
    rivals: dict[tuple[Listing, str], list[Offer]] = defaultdict(list)
    for offer in {offer for offers in offered.values() for offer in offers}:
        rivals[offer.listing, offer.attribute].append(offer)
    chosen = {}
    for (listing, name), offers in rivals.items():
        headings = [fold(heading) for heading in (listing.front.title, *listing.front.headings)]
        echoed = [offer for offer in offers if any(fold(offer.value) in heading for heading in headings)]
        if echoed:
            best = max(echoed, key=lambda offer: (fold(offer.value) in headings, offer.uses, offer.value))
            chosen |= {(listing, name, fold(offer.value)): best.value for offer in offers}
    return chosen
