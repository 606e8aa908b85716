"""Indexes that fit on one page: "Tags", then a heading for each tag with its items below."""

from gleanery.facets.conditions import Condition
from gleanery.facets.evidence import NEGLIGIBLE
from gleanery.facets.listings import Listing
from gleanery.facets.results import mostly
from gleanery.facets.wording import ATTRIBUTES, Name, is_doubtful, is_position, name_in, value_in


def section_conditions(listing: Listing, site_size: int) -> list[Condition]:
    """Any long page has sections, so the page's own heading must name an attribute outright."""
    front = listing.front
    own = [*front.headings[:1], *(heading for heading in front.headings if heading in front.title)]
    names = [name.text for each in own if (name := name_in(each)) and (name.text in ATTRIBUTES or " by " in each)]
    # In a large reference, some one page is about a thing called "Level".
    if not names or (len(listing.items) < NEGLIGIBLE * site_size and not Name(names[0]).is_taxonomy):
        return []
    sections = [
        Condition(
            names[0],
            value,
            listing,
            {listing.targets[each.url] for each in group.anchors if each.url in listing.targets},
        )
        for region in listing.regions
        if region.page is front or len(listing.regions[0].groups) > 1
        for group in region.groups
        if group.label not in own and (value := value_in(group.label))
    ]
    is_archive = mostly(is_position(each.value) or is_doubtful(each.value) for each in sections)
    return [] if is_archive or len({each.value for each in sections}) < 2 else sections
