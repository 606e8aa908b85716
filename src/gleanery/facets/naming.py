"""Which menus offer the same attribute, and what does the site call it?"""

from collections import Counter, defaultdict
from collections.abc import Container, Iterable, Iterator, Mapping

from gleanery.facets import addresses
from gleanery.facets.listings import Listing
from gleanery.facets.menus import Menu, Offer
from gleanery.facets.spelling import fold, singular
from gleanery.facets.wording import ATTRIBUTES

_EXPLICIT_LABEL, _URL, _HEADING, _PLAIN_LABEL, _CLASS = 3.0, 2.5, 2.25, 2.0, 1.0
"""What each kind of witness to a name counts for."""
_CROSS_FILED = 1.1
"""Categories give an item about one value each, though a notice may be pinned to all of a forum's boards."""

Family = list[tuple[Menu, Offer]]


def name_attributes(menus: list[Menu], listings: Mapping[str, Listing]) -> None:
    """Give each offer of these menus its attribute."""
    item_folders = {folder for each in set(listings.values()) if not each.is_index for folder in _folders(each.items)}
    filed = {(addresses.parent_folder(offer.url), offer.value) for menu in menus for offer in menu.choices()}
    siblings = Counter(folder for folder, _ in filed)
    values = {fold(singular(offer.value.lower())) for menu in menus for offer in menu.choices()}

    def in_url(offer: Offer) -> str:
        if offer.parameter:
            name = addresses.name_of(offer.parameter) or addresses.script_name(offer.url)
        elif known := addresses.attribute_in_path(offer.url):
            return known
        elif addresses.is_profile(offer.url):
            return "author"
        else:
            # "/recipes/mexican" names what is listed, and "/cuisines/mexican" how.
            parent = addresses.parent_folder(offer.url)
            is_index = parent not in listings or listings[parent].is_index
            is_own = is_index and parent not in item_folders and siblings[parent] > 1 and parent.count("/") > 3
            name = addresses.name_of(parent.split("/")[-2]) if is_own else None
            if name and fold(name.text) in values:
                return ""  # a broader value, as in "/c/soups/cold"
        return name.text if name else ""

    url_names = {offer: in_url(offer) for menu in menus for offer in menu.choices()}
    for family in _families(menus, url_names):
        name = _elect(family, url_names, values)
        for _, offer in family:
            offer.attribute = name


def _folders(items: Iterable[str]) -> set[str]:
    found: set[str] = set()
    for item in items:
        while (item := addresses.parent_folder(item)) not in found and item.count("/") > 3:
            found.add(item)
    return found


def _families(menus: list[Menu], url_names: Mapping[Offer, str]) -> list[Family]:
    """Menus that share choices are one attribute, unless a menu mixes several, as an item's row of tags may."""
    parts: dict[tuple[Menu, str], list[Offer]] = defaultdict(list)
    for menu in menus:
        for offer in menu.choices():
            parts[menu, offer.parameter or url_names[offer]].append(offer)

    def authority(part: tuple[Menu, str]) -> tuple[bool, bool, int]:
        name = part[0].name
        return bool(name and name.explicit and name.text != "tag"), bool(name), len(parts[part])

    families: list[Family] = []
    homes: dict[tuple[Listing, str], int] = {}
    for menu, key in sorted(parts, key=authority, reverse=True):
        choices = {offer: (offer.listing, fold(offer.value)) for offer in parts[menu, key]}
        met = {homes[choice] for choice in choices.values() if choice in homes}
        if len(met) != 1:
            met = {len(families)}
            families.append([])
        [home] = met
        for offer, choice in choices.items():
            families[homes.setdefault(choice, home)].append((menu, offer))
    return [family for family in families if family]


def _elect(family: Family, url_names: Mapping[Offer, str], values: Container[str]) -> str:
    """Each list has one vote for each kind of witness. One of the site's `values` is a broader value, and no name."""
    votes = {(offer.listing, *vote) for menu, offer in family for vote in _witnesses(menu, offer, url_names[offer])}
    tally: dict[str, float] = defaultdict(float)
    for _, name, weight in votes:
        if weight == _EXPLICIT_LABEL or name in ATTRIBUTES or fold(name) not in values:
            tally[name] += weight
    if tally:
        return max(sorted(tally), key=tally.__getitem__)
    filings = Counter(item for listing in {offer.listing for _, offer in family} for item in listing.items)
    return "tag" if filings.total() > _CROSS_FILED * len(filings) else "category"


def _witnesses(menu: Menu, offer: Offer, url_name: str) -> Iterator[tuple[str, float]]:
    if menu.name:
        yield menu.name.text, _EXPLICIT_LABEL if menu.name.is_attribute else _PLAIN_LABEL
    if url_name:
        yield url_name, _URL
    if menu.hint not in ("", "filter"):
        yield menu.hint, _CLASS
    if stated := offer.listing.attribute_of(offer.value):
        yield stated.text, _HEADING
