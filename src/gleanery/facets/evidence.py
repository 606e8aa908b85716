"""How likely is it that a menu offers a filter?

No one sign decides. A real filter sorts a site's items into values that are plain words, under a name. Its lists share
a template, are little but their items, and stand apart from them; and the items often link back. A manual's tables of
contents and cross-references show a few of these signs, and others that speak against them.
"""

from collections import Counter, defaultdict
from collections.abc import Collection, Iterator, Set
from enum import Enum

from gleanery.facets import addresses
from gleanery.facets.backlinks import agreement
from gleanery.facets.listings import Listing
from gleanery.facets.menus import Menu
from gleanery.facets.results import mostly
from gleanery.facets.wording import are_months, are_years, is_alphabet, is_code, is_language_code, is_position, value_in

SHOWN, DOUBTFUL = 3.0, 2.0
"""The scores from which a menu is shown as a filter, and from which it is proposed to the operator."""

_TAXONOMIES = ("tag", "category")
_TAXONOMY_FOLDERS = (*_TAXONOMIES, "author")
_LEAST_VALUES, _LEAST_ITEMS = 3, 5
_TITLE_WORDS = 4
_CODED = 0.3
"""The share of a menu's values that may look like code."""
_ALIKE = 0.6
"""The share of a menu's lists that must show their results in the same way."""
_VARIED = 0.6
"""The distinct values that a menu must have for each list."""
_PURE = 0.5
"""The share of their pages' own text that bare lists must make up."""
_CROSSED, _OVERLAPPING = 0.25, 0.6
"""Shares of a menu's items: under several of its values, and in its average list."""
_BROAD, _NARROW = 0.5, 0.1
"""Shares of all the items that the site lists in the same way."""
_MARGINAL, NEGLIGIBLE = 0.05, 0.02
"""Shares of all the site's pages."""
_STRAYS = 0.25
"""Links to other pages, for each that leads to a list."""
_SPARSE = 0.8
"""Values for each item."""


class Sign(Enum):
    """A sign is a reason for or against a menu, with its weight and its wording for the operator."""

    TAXONOMY_NAME = 3.0, "the site calls it tags or categories"
    TAXONOMY_FOLDER = 5.0, "its lists are in a folder of tags, categories or authors"
    ATTRIBUTE_NAME = 1.5, "its label names an attribute"
    ATTRIBUTE_FOLDER = 1.5, "its lists are in a folder that names an attribute"
    STATED = 2.0, "its lists' headings name an attribute"
    CAPTION = 0.5, "it has a caption"
    CLASS = 0.5, "its markup calls it a filter"
    HASHTAGS = 1.5, "its values are written as hashtags"
    CONTROL = 3.0, "it is a form, or refines a list's address"
    COUNTS = 2.0, "its counts are right"
    DRILL_DOWN = 1.5, "it leads to parts of the list beside it"
    CONFIRMED = 1.0, "items link back to their lists"
    ECHO = 0.5, "its lists are headed by their values"
    CARDS = 1.0, "its lists show items on cards"
    PURE = 0.5, "its lists are little but their items"
    PAGED = 1.0, "its lists run to several pages"
    APART = 1.0, "its lists are kept apart from their items"
    CROSSED = 1.0, "items have several of its values"
    PRICED = 1.5, "its items are goods, with prices"
    BROAD = 1.0, "it covers most items"

    FEW = -0.5, "it has few values or items"
    LONE = -3.0, "it is a single link, which nothing marks as a value"
    SPARSE = -1.5, "it has about as many values as items"
    OVERLAPPING = -2.0, "its lists hold much the same items"
    WORDY = -0.5, "its lists are mostly other text"
    NARROW = -1.5, "it covers few of the site's items"
    MARGINAL = -1.0, "it touches few of the site's pages"
    CHAPTERS = -2.0, "its lists are chapters of a book"
    SECTIONS = -0.5, "its lists are the site's own folders, whose items are filed by other means"
    STRAYS = -0.5, "some of its links lead to other things than lists"
    NOT_LISTS = -2.5, "most of its links lead to other things than lists"
    MIXED = -2.5, "its lists are of different kinds"
    REPEATED = -2.5, "the same words lead to many lists"
    TITLES = -2.5, "its values are as long as titles"
    POSITIONS = -4.0, "its values are letters or numbered sections"
    ARCHIVE = -8.0, "its values are the months or years of an archive"
    BUTTONS = -4.0, "its controls act on the page, under the same words each time"
    UNANSWERED = -4.0, "its links lead to pages that list none of the items"
    CODE = -4.0, "its values look like names in a program"

    def __init__(self, weight: float, wording: str) -> None:
        self.weight, self.wording = weight, wording


def score(signs: Collection[Sign]) -> float:
    """The sum of the weights. A site's folders make a true filter but a poor one, so the operator decides on those."""
    total = sum(sign.weight for sign in signs)
    return min(total, DOUBTFUL) if Sign.SECTIONS in signs else total


def explain(signs: Collection[Sign]) -> str:
    """The signs as a sentence."""
    in_favour = "; ".join(sign.wording for sign in signs if sign.weight > 0)
    against = "; ".join(sign.wording for sign in signs if sign.weight < 0) or "nothing else marks it as a filter"
    return f"For: {in_favour}. Against: {against}."


class Assessor:
    """The assessor finds the signs that each menu of one site shows."""

    def __init__(self, listings: Collection[Listing], size: int, priced: Set[str]) -> None:
        """`size` is the number of the site's pages, and `priced` are the items that state a price."""
        self._size, self._priced = size, priced
        self._listed: dict[int, set[str]] = defaultdict(set)
        """The items that each template of results shows anywhere."""
        for listing in listings:
            self._listed[listing.shape].update(listing.items)
        filed = (each for each in listings if not each.is_index and addresses.filing(each.url) in _TAXONOMIES)
        self._filed = {item for listing in filed for item in listing.items}
        self.items = {item for listing in listings if not listing.is_index for item in listing.items}

    def signs(self, menu: Menu) -> list[Sign]:
        return [sign for sign, holds in (*self._of_words(menu), *self._of_lists(menu)) if holds]

    def _of_words(self, menu: Menu) -> Iterator[tuple[Sign, bool]]:
        choices, name = menu.choices(), menu.name
        values = {offer.value for offer in choices} or set(filter(None, (value_in(each.text) for each in menu.offers)))
        if name and name.explicit:
            weaker = Sign.ATTRIBUTE_NAME if name.is_attribute else Sign.CAPTION
            yield Sign.TAXONOMY_NAME if name.is_taxonomy else weaker, True
        are_buttons = menu.marked and len(values) < _VARIED * _effects(menu)
        if menu.folder and not are_buttons and mostly([_stands_apart(offer.listing) for offer in choices] or [True]):
            yield Sign.TAXONOMY_FOLDER if menu.folder in _TAXONOMY_FOLDERS else Sign.ATTRIBUTE_FOLDER, True
        yield Sign.CLASS, bool(menu.hint)
        yield Sign.HASHTAGS, mostly(anchor.text[:1] == "#" and anchor.text[1:2].isalpha() for anchor in menu.offers)
        yield Sign.BUTTONS if are_buttons else Sign.CONTROL, menu.marked
        yield Sign.UNANSWERED, not choices and 2 * len(menu.unanswered) > len({each.url for each in menu.offers})
        yield Sign.CODE, sum(map(is_code, values)) > max(1, _CODED * len(values))
        yield Sign.TITLES, mostly(anchor.text.count(" ") >= _TITLE_WORDS for anchor in menu.offers if anchor.text)
        # An archive whose own heading is a link stands under that of the menu before it.
        is_unnamed = not menu.folder and not (name and name.is_attribute and not name.is_taxonomy)
        is_yearly = are_years(values) and not menu.marked and (name is None or name.is_taxonomy)
        yield Sign.ARCHIVE, is_unnamed and (are_months(values) or is_yearly)
        is_vouched_for = bool(name and name.explicit) or menu.marked
        is_indexed = mostly(map(is_position, values)) or mostly(map(is_language_code, values))
        yield Sign.POSITIONS, is_alphabet(values) or (is_indexed and not is_vouched_for and not menu.folder)

    def _of_lists(self, menu: Menu) -> Iterator[tuple[Sign, bool]]:
        choices = menu.choices()
        lists = {offer.listing for offer in choices}
        if not lists:
            return
        values = {offer.value for offer in choices}
        filings = Counter(item for listing in lists for item in listing.items)
        shapes = Counter(shape for listing in lists for shape in listing.item_shapes())
        alike = max(shapes.values())
        [(shape, _)] = Counter(offer.listing.shape for offer in choices).most_common(1)
        coverage = len(filings) / max(len(self._listed[shape]), 1)
        is_few = len(lists) < _LEAST_VALUES or len(filings) < _LEAST_ITEMS
        is_pure = mostly(sum(region.own_share for region in listing.regions) >= _PURE for listing in lists)
        has_cards = mostly(listing.regions[0].cards for listing in lists)
        is_echoed = mostly(offer.listing.echoes(offer.value) for offer in choices)
        is_filed = bool(menu.folder) or any(offer.trail for offer in choices)
        backlinks = agreement(menu, self.items)

        yield Sign.COUNTS, mostly(offer.counted for offer in choices)
        yield Sign.DRILL_DOWN, len({offer.value for offer in choices if offer.drills_down}) >= max(2, len(values) / 2)
        yield Sign.CONFIRMED, backlinks.is_confirmed and backlinks.confirmed >= _LEAST_ITEMS
        stated = (offer.listing.attribute_of(offer.value) for offer in choices)
        yield Sign.STATED, not menu.folder and mostly(bool(name and name.is_attribute) for name in stated)
        yield Sign.ECHO, is_echoed
        yield Sign.CARDS if has_cards else Sign.PURE, has_cards or is_pure
        yield Sign.PAGED, any(listing.front.other_pages for listing in lists)
        yield Sign.APART, not menu.folder and addresses.are_apart({each.url: each.items for each in lists})
        is_crossed = sum(count > 1 for count in filings.values()) >= _CROSSED * len(filings)
        yield Sign.CROSSED, is_crossed and not is_few and (is_pure or has_cards)
        yield Sign.PRICED, bool(menu.folder and not self._priced.isdisjoint(filings))
        yield Sign.BROAD, coverage >= _BROAD and not is_few

        yield Sign.FEW, is_few
        yield Sign.LONE, len(values) == 1 and not (menu.marked or (is_filed and (is_echoed or backlinks.confirmed > 0)))
        yield Sign.SPARSE, len(values) >= max(_LEAST_ITEMS, _SPARSE * len(filings), filings.total() / 2)
        yield Sign.OVERLAPPING, not is_few and filings.total() > _OVERLAPPING * len(lists) * len(filings)
        yield Sign.WORDY, not is_pure and not has_cards
        yield Sign.NARROW, (coverage < _NARROW or len(filings) < NEGLIGIBLE * self._size) and not menu.marked
        yield Sign.MARGINAL, len(filings) < _MARGINAL * self._size and not menu.marked
        yield Sign.CHAPTERS, mostly(listing.is_chapter for listing in lists)
        is_named = bool(menu.folder or menu.marked or (menu.name and menu.name.explicit))
        are_folders = not is_named and self._priced.isdisjoint(filings) and mostly(map(_is_folder, lists))
        yield Sign.SECTIONS, are_folders and mostly(item in self._filed for item in filings)
        strays = 0 if menu.folder else len(menu.others) / len(lists)
        yield Sign.NOT_LISTS if strays > 1 else Sign.STRAYS, strays > _STRAYS
        yield Sign.MIXED, alike < _ALIKE * len(lists)
        # Combined filters and translated sites have several lists for one value.
        is_excused = menu.marked or any(offer.drills_down for offer in choices) or (menu.folder and is_echoed)
        yield Sign.REPEATED, not is_excused and len(values) < _VARIED * len(lists)


def _effects(menu: Menu) -> int:
    """How many different things a menu's controls do. A filter has about as many words for them.

    "Add to cart" sets a parameter to another value each time, and a switch of language leads from each tag's list to
    its translation.
    """
    choices = menu.choices()
    settings = {
        pair for each in choices for pair in addresses.address(each.url).conditions if pair[0] == each.parameter
    }
    filed = {each.listing for each in choices if menu.folder and not (each.parameter or each.drills_down)}
    return max(len(settings), len(filed))


def _is_folder(listing: Listing) -> bool:
    """As "/notes/" is, which lists the pages below it."""
    home = addresses.folder(addresses.address(listing.url).path)
    return mostly(item.startswith(home) for item in listing.items)


def _stands_apart(listing: Listing) -> bool:
    """As "/tags/bread" does, but not a manual's "/topics/models", which has its own pages beside or below it."""
    return listing.is_index or addresses.is_apart(listing.url, listing.items)
