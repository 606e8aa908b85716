"""From one site's pages to its filters."""

from collections import Counter, defaultdict
from collections.abc import Callable, Iterable, Iterator, Mapping

from gleanery.facets.conditions import Condition, find_conditions
from gleanery.facets.findings import DrillDown, Label, SiteFacets
from gleanery.facets.listings import Listing, find_listings
from gleanery.facets.menus import find_menus
from gleanery.facets.naming import name_attributes
from gleanery.facets.sections import section_conditions
from gleanery.facets.sheets import Sheet, read_sheets
from gleanery.facets.spelling import fold
from gleanery.records import Page

BUILT_IN = frozenset({"site", "lang", "year", "filetype", "topic"})
"""The engine's own filters. A site's attribute of the same name becomes "listed year" and so on."""

_TEMPLATE_FILLED = ("author", "category", "tag")
_UNIVERSAL, _UNIVERSAL_PAGES = 0.9, 5
"""Templates fill some declarations in. A value on this share of at least so many pages tells none of them apart."""

Labels = dict[str, dict[tuple[str, str], Label]]
"""By item, and then by name and folded value."""


def mine(
    pages: Iterable[Page], resolve: Callable[[str], str | None], represent: Callable[[str], str] = str
) -> SiteFacets:
    """The filters of one host, from its lists and from what its pages declare.

    `resolve` follows a link through redirects to the URL of a fetched page, if there is one. `represent` gives the
    page that stands for a fetched page and its copies. Labels are keyed by that.
    """
    sheets = read_sheets(pages, resolve)

    def identify(url: str) -> str:
        return represent(url) if url in sheets else url

    listings = find_listings(sheets, identify)
    conditions = _conditions(sheets, listings, identify) if listings else []
    filtered = {condition.listing for condition in conditions}
    lists = _list_pages(filtered, listings)
    fetched = {identify(url) for url in sheets.keys() - lists}

    labels: Labels = defaultdict(dict)
    for condition in conditions:
        name = _own_name(condition.name)
        key = name, fold(condition.value)
        for item in condition.items:
            if item in fetched and key not in labels[item]:
                labels[item][key] = Label(name, condition.value, condition.listing.items[item])
    _add_declared(labels, [sheet for sheet in sheets.values() if sheet.declared and sheet.url not in lists], identify)
    return SiteFacets(
        {
            item: tuple(sorted(own.values(), key=lambda label: (label.name, label.value)))
            for item, own in labels.items()
        },
        lists,
        tuple(_graph(conditions)),
    )


def _conditions(
    sheets: Mapping[str, Sheet], listings: Mapping[str, Listing], identify: Callable[[str], str]
) -> list[Condition]:
    menus, offered = find_menus(sheets, listings)
    name_attributes(menus, listings)
    conditions = find_conditions(sheets, listings, menus, offered)
    filtered = {condition.listing for condition in conditions}
    for listing in dict.fromkeys(listings.values()):
        if listing not in filtered:
            conditions += section_conditions(listing, identify)
    return _telling(conditions)


def _telling(conditions: list[Condition]) -> list[Condition]:
    """Less the values that exclude nothing, which is "All" in any language, and the attributes that group nothing."""
    holders: dict[str, dict[str, set[str]]] = defaultdict(lambda: defaultdict(set))
    for condition in conditions:
        holders[condition.name][fold(condition.value)].update(condition.items)
    kept = set()
    for name, values in holders.items():
        everything = len(set().union(*values.values()))
        telling = [value for value, items in values.items() if len(items) < everything]
        if len(telling) > 1 and any(len(values[value]) > 1 for value in telling):
            kept |= {(name, value) for value in telling}
    return [condition for condition in conditions if (condition.name, fold(condition.value)) in kept]


def _list_pages(filtered: set[Listing], listings: Mapping[str, Listing]) -> frozenset[str]:
    """The filtered lists, and the others that hold mostly the same items. A table of contents is neither."""
    items = {item for listing in filtered for item in listing.items}
    alike = {
        listing
        for listing in set(listings.values())
        if listing.url not in items and 2 * sum(item in items for item in listing.items) > len(listing.items)
    }
    return frozenset(url for url, listing in listings.items() if listing in filtered or listing in alike)


def _add_declared(labels: Labels, sheets: list[Sheet], identify: Callable[[str], str]) -> None:
    """A declared value that the site also lists goes under the list's name, and only once."""
    listed = {value: label for own in labels.values() for (_, value), label in own.items()}
    uses = Counter((name, value) for sheet in sheets for name, values in sheet.declared.items() for value in values)
    declaring = Counter(name for sheet in sheets for name in sheet.declared)
    for sheet in sheets:
        item = identify(sheet.url)
        mined = {value for _, value in labels.get(item, ())}
        for name, values in sheet.declared.items():
            for value in values:
                universal = uses[name, value] >= max(_UNIVERSAL_PAGES, _UNIVERSAL * declaring[name])
                if fold(value) not in mined and not (universal and name in _TEMPLATE_FILLED):
                    like = listed.get(fold(value)) or Label(_own_name(name), value, "")
                    labels[item].setdefault((like.name, fold(value)), Label(like.name, like.value, sheet.url))


def _own_name(name: str) -> str:
    return f"listed {name}" if fold(name) in BUILT_IN else name


def _graph(conditions: list[Condition]) -> Iterator[DrillDown]:
    for each in conditions:
        if each.source:
            yield DrillDown(each.source, each.listing.url, _own_name(each.name), each.value, len(each.items))
