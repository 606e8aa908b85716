"""Every group of links that could be a menu of filters, pooled over the site's pages."""

from collections import Counter, defaultdict
from collections.abc import Callable, Iterable, Mapping
from dataclasses import dataclass, field
from itertools import pairwise

from gleanery.facets import addresses
from gleanery.facets.captions import Captions
from gleanery.facets.listings import Listing
from gleanery.facets.pages import SitePage
from gleanery.facets.results import mostly
from gleanery.facets.wording import Name, count_in, is_doubtful, is_presentation, value_in, without_count
from gleanery.outlines import Anchor, Group

_MOST_BACKLINKS = 40
"""An item's own values are fewer than this. A longer row is the site's whole cloud of tags."""


@dataclass(slots=True, eq=False)
class Offer:
    """An offer is a link that says: the items of this list have this value."""

    listing: Listing
    url: str
    value: str
    parameter: str
    """The part of the URL's query that selects the value, if there is one."""
    trail: bool
    counted: bool
    """The link states how many items the list has, and is right."""
    uses: int = 0
    drills_down: bool = False
    """It stands beside a list, and leads to a part of that list."""
    changes: bool | None = None
    """Whether its parameter makes a difference to some list that it stands beside, if there is any."""
    is_constant: bool = True
    """The menu gives this value the same URL on every page, so the page's own filters are no part of it."""
    attribute: str = ""
    """Set once the attributes are named. An offer without one came from no menu of filters."""

    def compare(self, source: Listing) -> None:
        """Note what the offer does to a list that it stands beside."""
        self.drills_down = self.drills_down or self.listing.refines(source)
        if self.parameter:
            self.changes = self.changes or not self.listing.begins_like(source)


@dataclass(slots=True, eq=False)
class Menu:
    """A menu is the links of one shape, one name and one kind of address: a sidebar's list, or items' rows of tags."""

    name: Name | None
    hint: str
    folder: str
    """The attribute that its links' URLs name, as "/tags/bread" does."""
    offers: dict[Anchor, Offer | None] = field(default_factory=dict)
    others: set[str] = field(default_factory=set)
    """Fetched targets that are not lists."""
    unanswered: set[str] = field(default_factory=set)
    """Those of them that do not even link to an item on which the menu names them."""
    marked: bool = False
    """It is a form control, or refines the URL of the list that it stands beside."""
    backlinks: dict[str, list[Anchor]] = field(default_factory=dict)
    """Its links on each page that may be an item. They may be that item's own values."""

    def choices(self) -> list[Offer]:
        return [offer for offer in self.offers.values() if offer]

    def is_inert(self) -> bool:
        """Whether its choices leave lists as they were, as a choice of currency does."""
        return mostly(offer.changes is False for offer in self.choices())


def find_menus(
    pages: Mapping[str, SitePage], listings: Mapping[str, Listing], identify: Callable[[str], str]
) -> tuple[list[Menu], dict[str, list[Offer]]]:
    """The menus that lead to lists or into an attribute's folder, and the offers that each page makes."""
    distinct = {(group.shape, group.anchors) for page in pages.values() for group in page.groups}
    targets = {anchor.url for _, anchors in distinct for anchor in anchors}
    folders = {url: addresses.filing(url) for url in targets if url in listings or addresses.is_filed(url)}
    shapes = {shape for shape, anchors in distinct if any(anchor.url in folders for anchor in anchors)}
    if not shapes:
        return [], {}
    rows = {(shape, anchors): _by_folder(anchors, folders) for shape, anchors in distinct if shape in shapes}
    filed_shapes = {listing.shape for url, listing in listings.items() if folders.get(url)}
    captions = Captions(pages, listings)
    menus: dict[tuple[int, Name | None, str], Menu] = {}
    offered: dict[str, list[Offer]] = defaultdict(list)
    for url, page in pages.items():
        source, item = listings.get(url), identify(url)
        # An item may be a list of its own parts, as a post with a gallery is, but is not laid out as a tag's list.
        is_unlike = source is not None and bool(filed_shapes) and source.shape not in filed_shapes
        is_item = url not in folders or (not folders[url] and (is_unlike or url in captions.items))
        for group in page.groups:
            if group.shape not in shapes or is_presentation(group.label):
                continue
            name = captions.name(group, page)
            may_file = is_item and not (group.control or group.of_others) and len(group.anchors) < _MOST_BACKLINKS
            for folder, anchors in rows[group.shape, group.anchors].items():
                key = group.shape, name, folder
                menu = menus.get(key) or menus.setdefault(key, Menu(name, group.hint, folder))
                if may_file:
                    menu.backlinks.setdefault(item, []).extend(anchors)
                for anchor in anchors:
                    if anchor not in menu.offers:
                        menu.offers[anchor] = _offer(anchor, group, page, menu, pages, listings)
                    if (offer := menu.offers[anchor]) and source:
                        offer.compare(source)
                    if offer and offer.listing is not source:
                        offer.uses += 1
                        offered[url].append(offer)
    found = [menu for menu in menus.values() if (menu.folder or menu.choices()) and not menu.is_inert()]
    for menu in found:
        _compare_offers(menu)
        if menu.folder and not menu.choices():
            menu.unanswered = _unanswered(menu, pages, identify)
    return found, dict(offered)


def _by_folder(anchors: Iterable[Anchor], folders: Mapping[str, str]) -> dict[str, list[Anchor]]:
    """One row may hold an item's author, its category and its tags."""
    parts = defaultdict(list)
    for anchor in anchors:
        parts[folders.get(anchor.url, "")].append(anchor)
    return parts


def _unanswered(menu: Menu, pages: Mapping[str, SitePage], identify: Callable[[str], str]) -> set[str]:
    naming: dict[str, set[str]] = defaultdict(set)
    for item, anchors in menu.backlinks.items():
        for anchor in anchors:
            naming[anchor.url].add(item)
    return {
        url
        for url in menu.others
        if "?" not in url
        and not addresses.taxonomy_index(url)
        and naming[url].isdisjoint(identify(each.url) for group in pages[url].groups for each in group.anchors)
    }


def _compare_offers(menu: Menu) -> None:
    if not (lists := {offer.listing for offer in menu.choices()}):
        return
    if len(lists) > 2 and all(one.items.keys() == other.items.keys() for one, other in pairwise(lists)):
        menu.offers = dict.fromkeys(menu.offers)  # they are one page, which a script filters
    uses = Counter(value for value, _ in {(value_in(anchor.text), anchor.url) for anchor in menu.offers})
    for offer in menu.choices():
        offer.is_constant = uses[offer.value] == 1


def _offer(
    anchor: Anchor,
    group: Group,
    page: SitePage,
    menu: Menu,
    pages: Mapping[str, SitePage],
    listings: Mapping[str, Listing],
) -> Offer | None:
    if anchor.url not in pages:
        return None
    listing, value = listings.get(anchor.url), value_in(anchor.text)
    if value is None or addresses.is_unfiltered(anchor.url) or addresses.is_page_number(anchor.url, value):
        return None
    if listing is None or addresses.taxonomy_index(anchor.url):
        menu.others.add(anchor.url)
        return None
    if anchor.selected and not group.trail and listing is not listings.get(page.url):
        return None
    parameter = addresses.parameter(page.url, anchor.url, value)
    is_vouched_for = parameter or (menu.name and menu.name.explicit) or menu.folder
    if is_doubtful(value) and not is_vouched_for:
        return None
    refines = bool(parameter) and page.url in listings and addresses.extends(page.url, anchor.url)
    menu.marked |= group.control or refines
    count = count_in(anchor.text) or 0
    counted = count == len(listing.items) or (count > len(listing.items) and not listing.complete)
    if not count and str(len(listing.items)) in value and not listing.echoes(value):
        bare = without_count(value, len(listing.items))
        value, counted = (bare, True) if bare and listing.echoes(bare) else (value, False)
    return Offer(listing, anchor.url, value, parameter, group.trail, counted)
