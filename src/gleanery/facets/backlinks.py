"""What items say of their own values, by linking to the lists that hold them.

Lists and items are two witnesses. Where a row of links on item pages agrees with the lists that can be checked, it is
believed about the rest too: lists that were not fetched, were cut short, or are too short to be recognised.
"""

from collections import Counter
from collections.abc import Container, Iterable, Iterator, Mapping
from typing import NamedTuple
from urllib.parse import unquote

from gleanery.facets import addresses
from gleanery.facets.conditions import Condition
from gleanery.facets.findings import Label
from gleanery.facets.menus import Menu
from gleanery.facets.spelling import fold
from gleanery.facets.wording import is_doubtful, name_in, value_in

_AGREED = 0.8
"""The share of the links that can be checked which their lists must confirm."""
_FIXED = 0.75
"""Links that are the same on this share of the items may be a part of the template."""


class Agreement(NamedTuple):
    """An agreement counts how a menu's links on item pages compare with the lists that they lead to."""

    confirmed: int
    refuted: int
    varies: bool

    @property
    def is_confirmed(self) -> bool:
        return self.confirmed > 1 and self.confirmed >= _AGREED * (self.confirmed + self.refuted)

    @property
    def is_unopposed(self) -> bool:
        """The links differ from item to item, and the lists do not contradict them."""
        return self.varies and self.confirmed >= _AGREED * (self.confirmed + self.refuted)


def agreement(menu: Menu, items: Container[str]) -> Agreement:
    """`items` are those of any list. Another page may be an archive, which repeats its posts' links."""
    confirmed = refuted = 0
    for item, anchors in menu.backlinks.items():
        for offer in filter(None, map(menu.offers.get, anchors)):
            if item in offer.listing.items:
                confirmed += 1
            elif item in items and offer.listing.complete and not offer.listing.is_index and not offer.trail:
                refuted += 1
    rows = Counter(frozenset(anchor.text for anchor in anchors) for anchors in menu.backlinks.values())
    return Agreement(confirmed, refuted, len(rows) > 1 and max(rows.values()) < _FIXED * rows.total())


def backlink_labels(menus: Mapping[Menu, Agreement], conditions: Iterable[Condition]) -> Iterator[tuple[str, Label]]:
    """Items and their values, from those of the accepted menus that are items' own."""
    named = {each.listing: each for each in conditions if each.source and each.items is each.listing.items}
    for menu, found in menus.items():
        is_believed = found.is_confirmed and (found.varies or not found.refuted)
        if not (is_believed or (menu.folder and found.is_unopposed)):
            continue
        names = Counter(offer.attribute for offer in menu.choices())
        name = max(names, key=names.__getitem__, default=menu.folder)
        is_marked = bool(menu.hint or menu.name) or found.is_confirmed
        homes = {addresses.parent_folder(offer.url) for offer in menu.choices()}
        for item, anchors in menu.backlinks.items():
            for anchor in anchors if item not in menu.others else ():
                offer, value = menu.offers[anchor], value_in(anchor.text)
                if value is None or addresses.is_home(anchor.url) or addresses.is_everything(anchor.url):
                    continue
                if offer and (found.varies or item in offer.listing.items):
                    known = named.get(offer.listing)
                    yield item, Label(known.name, known.value, item) if known else Label(name, offer.value, item)
                elif found.varies and not offer and not _names_attribute(value, name):
                    home = addresses.parent_folder(anchor.url)
                    is_filed = menu.folder and (is_marked or fold(value) in fold(unquote(anchor.url)))
                    if is_filed or (home in homes and not item.startswith(home) and not is_doubtful(value)):
                        yield item, Label(name, value, item)


def _names_attribute(value: str, name: str) -> bool:
    """As a link "Tags" does, which leads to the index of them all."""
    return (own := name_in(value)) is not None and fold(own.text) == fold(name)
