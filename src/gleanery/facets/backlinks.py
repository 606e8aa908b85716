"""What items say of their own values, by linking to the lists that hold them.

Lists and items are two witnesses. Where a row of links on item pages agrees with the lists that can be checked, it is
believed about the rest too: lists that were not fetched, were cut short, or are too short to be recognised.
"""

from collections import Counter
from collections.abc import Container, Iterable, Iterator, Mapping
from typing import NamedTuple
from urllib.parse import unquote_plus

from gleanery.facets import addresses
from gleanery.facets.conditions import Condition
from gleanery.facets.findings import Label
from gleanery.facets.menus import Menu
from gleanery.facets.spelling import fold
from gleanery.facets.wording import is_doubtful, name_in, value_in
from gleanery.outlines import Anchor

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
        """The links differ from item to item, and the lists bear them out as often as not."""
        return self.varies and self.confirmed >= self.refuted


def agreement(menu: Menu, items: Container[str]) -> Agreement:
    """`items` are those of any list. Another page may be an archive, which repeats its posts' links."""
    confirmed = refuted = 0
    for item, anchors in menu.backlinks.items():
        for offer in filter(None, map(menu.offers.get, anchors)):
            if item in offer.listing.items:
                confirmed += 1
            elif item in items and offer.listing.complete and not offer.listing.is_index and not offer.trail:
                refuted += item not in offer.listing.mentions
    rows = Counter(frozenset(anchor.text for anchor in anchors) for anchors in menu.backlinks.values())
    [(usual, count)] = rows.most_common(1) or [(frozenset(), 0)]
    # Nearly all of a blog may be in one category, but then the rest is in others.
    varies = count < _FIXED * rows.total() or (len(usual) == 1 and any(usual.isdisjoint(row) for row in rows))
    return Agreement(confirmed, refuted, varies)


def backlink_labels(menus: Mapping[Menu, Agreement], conditions: Iterable[Condition]) -> Iterator[tuple[str, Label]]:
    """Items and their values, from those of the accepted menus that are items' own."""
    named = {each.listing: each for each in conditions if each.source and each.items is each.listing.items}
    spellings = _spellings(menus)
    settled = {menu.folder for menu, found in menus.items() if found.is_confirmed and found.varies}
    for menu, found in menus.items():
        is_believed = found.is_confirmed and (found.varies or not found.refuted)
        # The category on the card of the next post is right half of the time, and the post's own is always right.
        is_labelled = menu.name is not None and menu.name.is_attribute and found.confirmed > 2 * found.refuted
        is_rivalled = found.refuted > 0 and menu.folder in settled and not is_labelled
        if not (is_believed or (menu.folder and found.is_unopposed and not is_rivalled)):
            continue
        names = Counter(offer.attribute for offer in menu.choices())
        name = max(names, key=names.__getitem__, default=menu.folder)
        homes = {addresses.parent_folder(offer.url) for offer in menu.choices()}
        rows = ((item, anchor) for item, row in menu.backlinks.items() if item not in menu.others for anchor in row)
        for item, anchor in rows:
            if offer := menu.offers[anchor]:
                if found.varies or item in offer.listing.items:
                    # Two tags, such as "C" and "C++", may have been given one address, and only one has the list.
                    is_its_list = item in offer.listing.items or not offer.listing.complete
                    known = named.get(offer.listing) if is_its_list else None
                    yield item, Label(known.name, known.value, item) if known else Label(name, offer.value, item)
            elif found.varies and (value := _unlisted_value(anchor, item, menu, found, homes)):
                yield item, Label(name, spellings.get(anchor.url, value), item)


def _unlisted_value(anchor: Anchor, item: str, menu: Menu, found: Agreement, homes: Container[str]) -> str | None:
    """The value of a link that leads to no known list, if it leads to where the menu's lists are kept."""
    value = value_in(anchor.text)
    if value is None or addresses.is_unfiltered(anchor.url):
        return None
    if not menu.folder:
        home = addresses.parent_folder(anchor.url)
        return value if home in homes and not item.startswith(home) and not is_doubtful(value) else None
    # A link "Tags" leads to the index of them all, and a sentence may link to a tag's list under any words.
    if (name := name_in(value)) and name.text == menu.folder:
        return None
    is_marked = menu.hint or menu.name or found.is_confirmed
    return value if is_marked or fold(value) in fold(unquote_plus(anchor.url)) else None


def _spellings(menus: Iterable[Menu]) -> dict[str, str]:
    """The commonest words for each list, as a byline may call it something else than the row of tags does."""
    uses = Counter(anchor for menu in menus for row in menu.backlinks.values() for anchor in row)
    values = ((anchor.url, value_in(anchor.text)) for anchor, _ in reversed(uses.most_common()))
    return {url: value for url, value in values if value and not addresses.taxonomy_index(url)}
