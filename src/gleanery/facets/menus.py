"""Every group of links that could be a menu of filters, pooled over the site's pages."""

from collections import Counter
from collections.abc import Callable, Mapping
from dataclasses import dataclass, field

from gleanery.facets import addresses
from gleanery.facets.listings import Listing
from gleanery.facets.pages import SitePage
from gleanery.facets.spelling import fold
from gleanery.facets.wording import Name, count_in, is_doubtful, is_presentation, name_in, value_in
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
    is_constant: bool = True
    """The menu gives this value the same URL on every page, so the page's own filters are no part of it."""
    attribute: str = ""
    """Set once the attributes are named. An offer without one came from no menu of filters."""


@dataclass(slots=True, eq=False)
class Menu:
    """A menu is the links of one shape, one name and one kind of address: a sidebar's list, or items' rows of tags."""

    name: Name | None
    hint: str
    folder: str
    """The attribute that its links' paths name, as "/tags/bread" does."""
    offers: dict[Anchor, Offer | None] = field(default_factory=dict)
    others: set[str] = field(default_factory=set)
    """Fetched targets that are not lists."""
    marked: bool = False
    """It is a form control, or refines the URL of the list that it stands beside."""
    backlinks: dict[str, tuple[Anchor, ...]] = field(default_factory=dict)
    """Its links on each page that may be an item. They may be that item's own values."""

    def choices(self) -> list[Offer]:
        return [offer for offer in self.offers.values() if offer]


def find_menus(
    pages: Mapping[str, SitePage], listings: Mapping[str, Listing], identify: Callable[[str], str]
) -> tuple[list[Menu], dict[str, list[Offer]]]:
    """The menus that lead to lists or into an attribute's folder, and the offers that each page makes."""
    of_items = {listing for listing in set(listings.values()) if not listing.is_index}
    entries = [each for listing in of_items for region in listing.regions for each in region.anchors()]
    items, titles = {each.url for each in entries}, {fold(each.text) for each in entries}
    targets = {anchor.url for page in pages.values() for group in page.groups for anchor in group.anchors}
    folders = {url: addresses.attribute_in_path(url) for url in targets if url in listings or addresses.is_filed(url)}
    shapes = {
        group.shape
        for page in pages.values()
        for group in page.groups
        if any(anchor.url in folders for anchor in group.anchors)
    }
    menus: dict[tuple[int, Name | None, str], Menu] = {}
    offered: dict[str, list[Offer]] = {}
    for url, page in pages.items():
        source, item = listings.get(url), identify(url)
        is_item = url not in folders or (url in items and not folders[url])
        for group in page.groups:
            if group.shape not in shapes or is_presentation(group.label):
                continue
            name = _name(group, page, source not in of_items and url not in items, titles, pages)
            if url in items and name and not name.explicit and not group.furniture:
                name = None  # an article's last heading
            elif source and _shares_rows(group, source):
                name = None  # the heading of the results' column
            may_file = is_item and not group.control and len(group.anchors) < _MOST_BACKLINKS
            for anchor in group.anchors:
                key = group.shape, name, folders.get(anchor.url, "")
                menu = menus.get(key) or menus.setdefault(key, Menu(name, group.hint, key[2]))
                if anchor not in menu.offers:
                    menu.offers[anchor] = _offer(anchor, group, page, menu, pages, listings)
                if (offer := menu.offers[anchor]) and offer.listing is not source:
                    offer.uses += 1
                    offer.drills_down = offer.drills_down or (source is not None and offer.listing.refines(source))
                    offered.setdefault(url, []).append(offer)
                if may_file:
                    menu.backlinks[item] = (*menu.backlinks.get(item, ()), anchor)
    for menu in menus.values():
        uses = Counter(value for value, _ in {(value_in(anchor.text), anchor.url) for anchor in menu.offers})
        for offer in menu.choices():
            offer.is_constant = uses[offer.value] == 1
    return [menu for menu in menus.values() if menu.folder or menu.choices()], offered


def _shares_rows(group: Group, listing: Listing) -> bool:
    """Whether the links stand in the rows of the list's results, under the same label."""
    alike = (each for region in listing.regions for each in region.groups if each.label == group.label)
    return group.shape != listing.shape and any(each.weight == group.weight for each in alike)


def _name(group: Group, page: SitePage, is_index: bool, titles: set[str], pages: Mapping[str, SitePage]) -> Name | None:
    """The nearest heading may be that of the card, the page or the site instead."""
    label = group.label
    target = pages.get(group.anchors[-1].url)
    site_title = fold(target.title) if target else ""
    if is_index and not name_in(label) and not group.furniture:
        label = next((heading for heading in page.headings[:2] if fold(heading) not in site_title), "")
    name = name_in(label)
    if name is None or group.trail:
        return None
    if name.explicit:
        return name if is_index or label not in page.headings[:1] or label not in page.title else None
    of_page = (not is_index or addresses.is_home(page.url)) and label in page.title
    return None if of_page or fold(label) in site_title or fold(label) in titles else name


def _offer(
    anchor: Anchor,
    group: Group,
    page: SitePage,
    menu: Menu,
    pages: Mapping[str, SitePage],
    listings: Mapping[str, Listing],
) -> Offer | None:
    listing, value = listings.get(anchor.url), value_in(anchor.text)
    if value is None or addresses.is_home(anchor.url) or addresses.is_everything(anchor.url):
        return None
    if listing is None:
        if anchor.url in pages:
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
    return Offer(listing, anchor.url, value, parameter, group.trail, counted)
