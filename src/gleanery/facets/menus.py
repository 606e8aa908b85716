"""Which groups of links are menus of filters, and which are mere navigation?"""

from collections import Counter
from collections.abc import Mapping
from dataclasses import dataclass, field

from gleanery import urls
from gleanery.facets import addresses
from gleanery.facets.listings import Listing
from gleanery.facets.sheets import Sheet
from gleanery.facets.spelling import fold
from gleanery.facets.wording import Name, is_counted, is_position, is_presentation, name_in, value_in
from gleanery.outlines import Anchor, Group

_LEAST_LISTS = 0.5
"""The share of an unmarked menu's fetched targets that must be lists."""
_LEAST_VALUES = 3
_CROSSED = 0.25
"""The share of an unmarked menu's items that must be filed elsewhere too."""


@dataclass(slots=True, eq=False)
class Offer:
    """A link that says: the items of this list have this value."""

    listing: Listing
    url: str
    value: str
    parameter: str
    """The part of the URL's query that selects the value, if there is one."""
    trail: bool
    uses: int = 0
    attribute: str = ""
    """Set once the attributes are named. An offer without one came from no menu of filters."""


@dataclass(slots=True, eq=False)
class Menu:
    """The groups of one shape and one name, pooled over all pages."""

    name: Name | None
    hint: str
    offers: dict[Anchor, Offer | None] = field(default_factory=dict)
    others: set[str] = field(default_factory=set)
    """Fetched targets that are not lists."""
    marked: bool = False
    """It is a form control, shows counts, or refines the URL of the list that it stands beside."""

    def choices(self) -> list[Offer]:
        return [offer for offer in self.offers.values() if offer]


def find_menus(
    sheets: Mapping[str, Sheet], listings: Mapping[str, Listing]
) -> tuple[list[Menu], dict[str, list[Offer]]]:
    """The menus of filters, and the offers that each page makes."""
    items = {target for listing in set(listings.values()) for region in listing.regions for target in region.targets}
    titles = {
        fold(anchor.text)
        for listing in set(listings.values())
        for region in listing.regions
        for group in region.groups
        for anchor in group.anchors
    }
    menus: dict[tuple[int, Name | None], Menu] = {}
    offered: dict[str, list[Offer]] = {}
    for url, sheet in sheets.items():
        for group in sheet.groups:
            lists = [listings[anchor.url] for anchor in group.anchors if anchor.url in listings]
            if lists and is_presentation(group.label):
                continue
            is_index = url not in listings and url not in items
            name = _name(group, sheet, is_index, titles, lists[0]) if lists else None
            menu = menus.get((group.shape, name)) or menus.setdefault((group.shape, name), Menu(name, group.hint))
            for anchor in group.anchors:
                if anchor not in menu.offers:
                    menu.offers[anchor] = _offer(anchor, group, sheet, menu, sheets, listings)
                if (offer := menu.offers[anchor]) and offer.listing is not listings.get(url):
                    offer.uses += 1
                    offered.setdefault(url, []).append(offer)
    filings = Counter(item for listing in set(listings.values()) for item in listing.items)
    return [menu for menu in menus.values() if _is_filter(menu, filings)], offered


def _name(group: Group, sheet: Sheet, is_index: bool, titles: set[str], target: Listing) -> Name | None:
    """The nearest heading may be that of the card, the page or the site instead."""
    label = group.label
    if is_index and not name_in(label) and not group.furniture and sheet.headings:
        label = sheet.headings[0]
    name = name_in(label)
    if name is None or group.trail:
        return None
    if name.explicit:
        return name if is_index or label not in sheet.headings[:1] or label not in sheet.title else None
    of_page = not is_index and label in sheet.title
    return None if of_page or fold(label) in titles or label in target.front.title else name


def _offer(
    anchor: Anchor, group: Group, sheet: Sheet, menu: Menu, sheets: Mapping[str, Sheet], listings: Mapping[str, Listing]
) -> Offer | None:
    listing, value = listings.get(anchor.url), value_in(anchor.text)
    if value is None or urls.target(anchor.url) in ("/", "/index.html"):
        return None
    if listing is None or listing.is_chapter:
        if anchor.url in sheets:
            menu.others.add(anchor.url)
        return None
    if anchor.selected and not group.trail and listing is not listings.get(sheet.url) and sheet.url in listings:
        return None
    parameter = addresses.parameter(sheet.url, anchor.url, value)
    refines = bool(parameter) and sheet.url in listings and addresses.extends(sheet.url, anchor.url)
    menu.marked |= group.control or refines or is_counted(anchor.text)
    return Offer(listing, anchor.url, value, parameter, group.trail)


def _is_filter(menu: Menu, filings: Mapping[str, int]) -> bool:
    choices = menu.choices()
    values = {offer.value for offer in choices}
    lists = {offer.listing for offer in choices}
    named = menu.name is not None and menu.name.explicit
    if not choices or (not named and 2 * sum(map(is_position, values)) > len(values) and not choices[0].parameter):
        return False
    in_path = 2 * sum(bool(addresses.attribute_in_path(listing.url)) for listing in lists) > len(lists)
    if in_path or (named and (menu.marked or menu.hint)):
        return True
    if len(lists) < _LEAST_LISTS * (len(lists) + len(menu.others)):
        return False
    if named or menu.marked or menu.hint:
        return True
    return min(len(values), len(lists)) >= _LEAST_VALUES and _looks_like_catalogue(lists, filings)


def _looks_like_catalogue(lists: set[Listing], filings: Mapping[str, int]) -> bool:
    """With no word to go by: one template, with items on cards or filed in several places, as no book's are."""
    [(_, alike)] = Counter(listing.regions[0].shape for listing in lists).most_common(1)
    if alike < _LEAST_VALUES:
        return False
    items = {item for listing in lists for item in listing.items}
    on_cards = 2 * sum(listing.regions[0].cards for listing in lists) > len(lists)
    return on_cards or sum(filings[item] > 1 for item in items) >= _CROSSED * len(items)
