"""From one site's pages to its filters."""

from collections import defaultdict
from collections.abc import Callable, Container, Iterable, Mapping

from gleanery import urls
from gleanery.facets.conditions import Condition, find_conditions
from gleanery.facets.declarations import declared_labels
from gleanery.facets.findings import DrillDown, Label, SiteFacets
from gleanery.facets.listings import Listing, find_listings
from gleanery.facets.menus import find_menus
from gleanery.facets.naming import name_attributes
from gleanery.facets.options import BUILT_IN
from gleanery.facets.results import mostly
from gleanery.facets.sections import section_conditions
from gleanery.facets.sheets import Sheet, read_sheets
from gleanery.facets.spelling import fold
from gleanery.records import Page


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
    lists = _list_pages({condition.listing for condition in conditions}, listings)
    fetched = set(map(identify, sheets))

    labels: dict[str, list[Label]] = defaultdict(list)
    for each in conditions:
        for item in each.items:
            if item in fetched:
                labels[item].append(Label(each.name, each.value, each.listing.items[item]))
    declaring = [sheet for sheet in sheets.values() if sheet.declared and sheet.url not in lists]
    for item, label in list(declared_labels(declaring, labels, identify)):
        labels[item].append(label)
    return SiteFacets({item: _distinct(own) for item, own in labels.items()}, lists, _graph(conditions, labels))


def _conditions(
    sheets: Mapping[str, Sheet], listings: Mapping[str, Listing], identify: Callable[[str], str]
) -> list[Condition]:
    # An index of lists may have sections too, but they name attributes.
    of_items = [listing for listing in dict.fromkeys(listings.values()) if not listing.is_index]
    sections = [each for listing in of_items for each in section_conditions(listing, identify)]
    sectioned = {each.listing for each in sections}
    queries = {url: listing for url, listing in listings.items() if listing not in sectioned}
    menus, offered = find_menus(sheets, queries)
    name_attributes(menus, queries)
    return _telling([*find_conditions(sheets, queries, menus, offered), *sections])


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
    """The filtered lists, and the others that hold those or their items. A table of contents is neither."""
    items = {item for listing in filtered for item in listing.items}
    alike = {
        listing
        for listing in set(listings.values())
        if listing.url not in items
        and mostly(item in items or listings.get(item) in filtered for item in listing.items)
    }
    return frozenset(url for url, listing in listings.items() if listing in filtered or listing in alike)


def _own_name(name: str) -> str:
    return f"listed {name}" if fold(name) in BUILT_IN else name


def _distinct(labels: list[Label]) -> tuple[Label, ...]:
    """Each value once, with its first evidence, which is the most direct."""
    first = {(label.name, fold(label.value)): label for label in reversed(labels)}
    return tuple(Label(_own_name(name), label.value, label.evidence) for (name, _), label in sorted(first.items()))


def _graph(conditions: list[Condition], items: Container[str]) -> tuple[DrillDown, ...]:
    """A list that only items link to hangs from the home page."""

    def parent(source: str) -> str:
        return urls.origin(source) + "/" if source in items else source

    return tuple(
        DrillDown(parent(each.source), each.listing.url, _own_name(each.name), each.value, len(each.items))
        for each in conditions
        if each.source
    )
