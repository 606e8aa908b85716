"""Indexes that fit on one page: "Tags", then a heading for each tag with its items below."""

from collections.abc import Callable, Iterator

from gleanery.facets.conditions import Condition
from gleanery.facets.listings import Listing
from gleanery.facets.wording import is_position, name_in, value_in


def section_conditions(listing: Listing, identify: Callable[[str], str]) -> Iterator[Condition]:
    """Any long page has sections, so the page's own heading must name an attribute outright."""
    front = listing.front
    names = (name_in(heading) for heading in front.headings if heading in front.title or heading == front.headings[0])
    name = next((name.text for name in names if name and name.explicit), None)
    if name is None:
        return
    sections = [
        (value, {identify(anchor.url) for anchor in group.anchors} & listing.items.keys())
        for region in listing.regions
        for group in region.groups
        if group.label not in front.title and (value := value_in(group.label))
    ]
    if 2 * sum(is_position(value) for value, _ in sections) <= len(sections):
        yield from (Condition(name, value, listing, items, listing.url) for value, items in sections)
