"""Mining takes one site's pages through every step, and gives its filters."""

from collections import defaultdict
from collections.abc import Callable, Container, Iterable, Iterator, Mapping

from gleanery import urls
from gleanery.facets.backlinks import agreement, backlink_labels
from gleanery.facets.conditions import Condition, find_conditions
from gleanery.facets.declarations import declared_labels, quantities
from gleanery.facets.evidence import DOUBTFUL, SHOWN, Assessor, Sign, explain, score
from gleanery.facets.findings import DrillDown, Label, Proposal, SiteFacets
from gleanery.facets.languages import language_code
from gleanery.facets.listings import Listing, find_listings
from gleanery.facets.menus import Menu, find_menus
from gleanery.facets.naming import name_attributes
from gleanery.facets.options import BUILT_IN
from gleanery.facets.pages import read_pages
from gleanery.facets.results import mostly
from gleanery.facets.sections import section_conditions
from gleanery.facets.spelling import fold
from gleanery.records import Page

_MOST_PROPOSALS = 5

Labelled = Iterable[tuple[str, Label]]
"""Items with their labels, the most direct evidence first."""


def mine(
    parsed: Iterable[Page], resolve: Callable[[str], str | None], represent: Callable[[str], str] = str
) -> SiteFacets:
    """The filters of one host, from its lists, its items' links to them, and what its pages declare.

    `resolve` follows a link through redirects to the URL of a fetched page, if there is one. `represent` gives the
    page that stands for a fetched page and its copies. Labels are keyed by that.
    """
    pages = read_pages(parsed, resolve)

    def identify(url: str) -> str:
        original = represent(url) if url in pages else url
        # A tag's list may be a copy of its only post, but is not that item.
        return original if original == url or urls.is_archive(original) == urls.is_archive(url) else url

    listings = find_listings(pages, identify)
    # An index of lists may have sections too, but they name attributes.
    of_items = [listing for listing in dict.fromkeys(listings.values()) if not listing.is_index]
    sections = [each for listing in of_items for each in section_conditions(listing, len(pages))]
    sectioned = {each.listing for each in sections}
    queries = {url: listing for url, listing in listings.items() if listing not in sectioned}

    menus, offered = find_menus(pages, queries, identify)
    priced = {identify(url) for url, page in pages.items() if "price" in page.declared}
    assessor = Assessor(set(queries.values()), len(pages), priced)
    signs = {menu: assessor.signs(menu) for menu in menus}
    shown = [menu for menu in menus if score(signs[menu]) >= SHOWN]
    name_attributes(shown, queries)
    conditions = [*find_conditions(pages, queries, shown, offered), *sections]
    agreements = {menu: agreement(menu, assessor.items) for menu in shown}
    filters = _filters([*_listed(conditions), *backlink_labels(agreements, conditions)])
    values = {(label.name, fold(label.value)) for _, label in filters}
    conditions = [each for each in conditions if (each.name, fold(each.value)) in values]

    filtered = {condition.listing for condition in conditions}
    lists = _list_pages(filtered, listings)
    items = {identify(url) for url in pages if url not in lists}
    filters = [(item, label) for item, label in filters if item in items]
    declaring = [page for page in pages.values() if page.declared and page.url not in lists]
    folders = {fold(offer.value) for menu in menus if Sign.SECTIONS in signs[menu] for offer in menu.choices()}
    labels = _by_item([*filters, *declared_labels(declaring, filters, folders, identify)])

    doubtful = {menu: signs[menu] for menu in menus if DOUBTFUL <= score(signs[menu]) < SHOWN}
    proposals = _proposals(doubtful, queries, {url for url in lists if listings[url] in filtered}, items)
    return SiteFacets(labels, lists, _graph(conditions, labels), proposals, quantities(declaring, identify))


def _listed(conditions: Iterable[Condition]) -> Iterator[tuple[str, Label]]:
    for each in conditions:
        yield from ((item, Label(each.name, each.value, each.listing.items[item])) for item in each.items)


def _filters(labelled: list[tuple[str, Label]]) -> list[tuple[str, Label]]:
    """Less the values that exclude nothing, which is "All" in any language, and the attributes that group nothing.

    A value that items give themselves is no "All", and need only set them apart from the site's other items.
    """
    holders: dict[str, dict[str, set[str]]] = defaultdict(lambda: defaultdict(set))
    own = set()
    for item, label in labelled:
        holders[label.name][fold(label.value)].add(item)
        if label.evidence == item:
            own.add((label.name, fold(label.value)))
    kept = set()
    on_site = len({item for item, _ in labelled})
    for name, values in holders.items():
        covered = len(set().union(*values.values()))
        telling = [value for value in values if len(values[value]) < (on_site if (name, value) in own else covered)]
        groups = len(telling) > 1 and any(len(values[value]) > 1 for value in telling)
        if groups or any((name, value) in own for value in telling):
            kept |= {(name, value) for value in telling}
    return [(item, label) for item, label in labelled if (label.name, fold(label.value)) in kept]


def _proposals(
    menus: Mapping[Menu, list[Sign]], listings: Mapping[str, Listing], known: Container[str], items: Container[str]
) -> tuple[Proposal, ...]:
    """The best of the doubtful menus, but for those that only repeat the `known` lists."""
    fresh = [menu for menu in menus if mostly(offer.url not in known for offer in menu.choices())]
    name_attributes(fresh, listings)
    proposals: dict[str, Proposal] = {}
    for menu in sorted(fresh, key=lambda menu: (-score(menus[menu]), -len(menu.offers))):
        choices = [offer for offer in menu.choices() if offer.is_constant and offer.url not in known]
        conditions = (Condition(each.attribute, each.value, each.listing, each.listing.items) for each in choices)
        labels = _by_item(_filters([(item, label) for item, label in _listed(conditions) if item in items]))
        if len(names := {label.name for own in labels.values() for label in own}) == 1:
            [name] = names
            proposals.setdefault(name, Proposal(name, explain(menus[menu]), labels))
        if len(proposals) == _MOST_PROPOSALS:
            break
    return tuple(proposals.values())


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


def _by_item(labelled: Labelled) -> dict[str, tuple[Label, ...]]:
    """Each item's values, once each, under names that clash with none of the engine's."""
    first: dict[str, dict[tuple[str, str], Label]] = defaultdict(dict)
    is_spoken = False
    for item, label in labelled:
        first[item].setdefault((label.name, fold(label.value)), label)
        is_spoken = is_spoken or (label.name == "language" and bool(language_code(label.value)))

    def renamed(label: Label) -> Label:
        name = "listed language" if label.name == "language" and not is_spoken else _own_name(label.name)
        return label if name == label.name else Label(name, label.value, label.evidence)

    return {item: tuple(renamed(own[key]) for key in sorted(own)) for item, own in first.items()}


def _own_name(name: str) -> str:
    return f"listed {name}" if fold(name) in BUILT_IN else name


def _graph(conditions: list[Condition], items: Container[str]) -> tuple[DrillDown, ...]:
    """A list that only items link to hangs from the home page."""

    def parent(source: str) -> str:
        return urls.origin(source) + "/" if source in items else source

    return tuple(
        DrillDown(parent(each.source), each.listing.url, _own_name(each.name), each.value, len(each.items))
        for each in conditions
        if each.source
    )
