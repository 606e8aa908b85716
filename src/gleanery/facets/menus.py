"""Which groups of links are menus of filters, and which are mere navigation?"""

from collections import Counter
from collections.abc import Mapping
from dataclasses import dataclass, field

from gleanery.facets import addresses
from gleanery.facets.listings import Listing
from gleanery.facets.results import mostly
from gleanery.facets.sheets import Sheet
from gleanery.facets.spelling import fold
from gleanery.facets.wording import (
    Name,
    count_in,
    is_alphabet,
    is_doubtful,
    is_language_code,
    is_position,
    is_presentation,
    name_in,
    value_in,
)
from gleanery.outlines import Anchor, Group

_LEAST_LISTS = 0.5
"""The share of a menu's fetched targets that must be lists."""
_ALIKE = 0.6
"""The share of its lists that must show their results in the same way."""
_LEAST_VALUES, _LEAST_ITEMS = 3, 6
_VARIED = 0.9
_PURE = 0.5
"""The share of their pages' own text that an unmarked menu's bare lists must make up."""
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
    """The groups of one shape and one name, pooled over all pages."""

    name: Name | None
    hint: str
    offers: dict[Anchor, Offer | None] = field(default_factory=dict)
    others: set[str] = field(default_factory=set)
    """Fetched targets that are not lists."""
    marked: bool = False
    """It is a form control, or refines the URL of the list that it stands beside."""

    def choices(self) -> list[Offer]:
        return [offer for offer in self.offers.values() if offer]


def find_menus(
    sheets: Mapping[str, Sheet], listings: Mapping[str, Listing]
) -> tuple[list[Menu], dict[str, list[Offer]]]:
    """The menus of filters, and the offers that each page makes."""
    of_items = {listing for listing in set(listings.values()) if not listing.is_index}
    entries = [each for listing in of_items for region in listing.regions for each in region.anchors()]
    items, titles = {each.url for each in entries}, {fold(each.text) for each in entries}
    shapes = {
        group.shape
        for sheet in sheets.values()
        for group in sheet.groups
        if any(anchor.url in listings for anchor in group.anchors)
    }
    menus: dict[tuple[int, Name | None], Menu] = {}
    offered: dict[str, list[Offer]] = {}
    for url, sheet in sheets.items():
        source = listings.get(url)
        for group in sheet.groups:
            if group.shape not in shapes or is_presentation(group.label):
                continue
            name = _name(group, sheet, source not in of_items and url not in items, titles, sheets)
            menu = menus.get((group.shape, name)) or menus.setdefault((group.shape, name), Menu(name, group.hint))
            for anchor in group.anchors:
                if anchor not in menu.offers:
                    menu.offers[anchor] = _offer(anchor, group, sheet, menu, sheets, listings)
                if (offer := menu.offers[anchor]) and offer.listing is not source:
                    offer.uses += 1
                    offer.drills_down = offer.drills_down or (source is not None and offer.listing.refines(source))
                    offered.setdefault(url, []).append(offer)
    for menu in menus.values():
        targets = Counter(value for value, _ in {(value_in(anchor.text), anchor.url) for anchor in menu.offers})
        for offer in menu.choices():
            offer.is_constant = targets[offer.value] == 1
    filings = Counter(item for listing in set(listings.values()) for item in listing.items)
    return [menu for menu in menus.values() if _is_filter(menu, filings)], offered


def _name(group: Group, sheet: Sheet, is_index: bool, titles: set[str], sheets: Mapping[str, Sheet]) -> Name | None:
    """The nearest heading may be that of the card, the page or the site instead."""
    label = group.label
    if is_index and not name_in(label) and not group.furniture and sheet.headings:
        label = sheet.headings[0]
    name = name_in(label)
    if name is None or group.trail:
        return None
    if name.explicit:
        return name if is_index or label not in sheet.headings[:1] or label not in sheet.title else None
    of_page = (not is_index or addresses.is_home(sheet.url)) and label in sheet.title
    of_site = (target := sheets.get(group.anchors[-1].url)) is not None and label in target.title
    return None if of_page or of_site or fold(label) in titles else name


def _offer(
    anchor: Anchor, group: Group, sheet: Sheet, menu: Menu, sheets: Mapping[str, Sheet], listings: Mapping[str, Listing]
) -> Offer | None:
    listing, value = listings.get(anchor.url), value_in(anchor.text)
    if value is None or addresses.is_home(anchor.url):
        return None
    if listing is None:
        if anchor.url in sheets:
            menu.others.add(anchor.url)
        return None
    if anchor.selected and not group.trail and listing is not listings.get(sheet.url):
        return None
    parameter = addresses.parameter(sheet.url, anchor.url, value)
    is_vouched_for = parameter or (menu.name and menu.name.explicit) or addresses.attribute_in_path(anchor.url)
    if is_doubtful(value) and not is_vouched_for:
        return None
    refines = bool(parameter) and sheet.url in listings and addresses.extends(sheet.url, anchor.url)
    menu.marked |= group.control or refines
    count = count_in(anchor.text) or 0
    counted = count == len(listing.items) or (count > len(listing.items) and not listing.complete)
    return Offer(listing, anchor.url, value, parameter, group.trail, counted)


def _is_filter(menu: Menu, filings: Mapping[str, int]) -> bool:
    """The weaker the signs that the site gives, the more the lists themselves must show."""
    choices = menu.choices()
    values = {offer.value for offer in choices}
    lists = {offer.listing for offer in choices}
    named = menu.name is not None and menu.name.explicit
    if not choices or is_alphabet(values) or not _is_one_template(lists):
        return False
    if mostly(map(is_position, values)) and not named and not choices[0].parameter:
        return False
    if mostly(map(_is_filed_as_filter, lists)):
        return True
    if len(lists) < _LEAST_LISTS * (len(lists) + len(menu.others)):
        return False
    echoed = mostly(offer.listing.echoes(offer.value) for offer in choices)
    is_taxonomy = menu.name is not None and menu.name.is_taxonomy
    if mostly(listing.is_chapter for listing in lists):
        return is_taxonomy and echoed
    if is_taxonomy or menu.marked or mostly(offer.counted for offer in choices) or (named and menu.hint):
        return True
    if len({offer.value for offer in choices if offer.drills_down}) >= max(2, len(values) / 2):
        return True
    if not echoed and not (named and not menu.others):
        return False
    if mostly(map(is_language_code, values)):
        return False
    # Links with the same words to many lists lead to copies or translations of one page.
    is_varied = len(values) >= _VARIED * len(lists)
    return named or bool(menu.hint) or (is_varied and _looks_like_catalogue(lists, filings))


def _is_filed_as_filter(listing: Listing) -> bool:
    """As "/tags/bread" is, but not a manual's "/topics/models", which is a chapter with its own pages below it."""
    name = addresses.attribute_in_path(listing.url)
    if not name or (listing.is_chapter and not Name(name, True).is_taxonomy):
        return False
    return listing.is_index or addresses.is_apart(listing.url, listing.items)


def _is_one_template(lists: set[Listing]) -> bool:
    shapes = Counter(shape for each in lists for shape in {region.shape for region in each.regions})
    return max(shapes.values()) >= _ALIKE * len(lists)


def _looks_like_catalogue(lists: set[Listing], filings: Mapping[str, int]) -> bool:
    """With no word to go by: the items are on cards, filed in several places, or kept apart from their lists.

    None of that is true of a book and its tables of contents.
    """
    items = {item for listing in lists for item in listing.items}
    if len(lists) < _LEAST_VALUES or len(items) < _LEAST_ITEMS:
        return False
    if mostly(listing.regions[0].cards for listing in lists):
        return True
    if not mostly(listing.regions[0].own_share >= _PURE and not listing.is_index for listing in lists):
        return False
    is_crossed = sum(filings[item] > 1 for item in items) >= _CROSSED * len(items)
    return is_crossed or all(addresses.is_apart(listing.url, listing.items) for listing in lists)
