"""What a single page shows of its menus and results, before the rest of its site is known."""

from collections.abc import Iterator

from gleanery.facets import addresses
from gleanery.facets.wording import (
    ATTRIBUTES,
    count_in,
    invites_browsing,
    is_presentation,
    is_recommendation,
    is_sorting,
    name_in,
)
from gleanery.outlines import Group, Outline
from gleanery.records import Page

_YEARS = 1500
"""A larger number in brackets is more often a date than a count."""


def is_menu(group: Group, url: str) -> bool:
    """Whether the group is plainly marked as a choice of filters."""
    if group.trail or is_presentation(group.label):
        return False
    if group.control or invites_browsing(group.label):
        return True
    sample = group.anchors[-1]
    if not group.cards and (group.hint or addresses.is_filed(sample.url)):
        return True
    if len(group.anchors) > 1 and all(0 < (count_in(anchor.text) or 0) < _YEARS for anchor in group.anchors[-2:]):
        return True
    # In an article, "Languages" or "Themes" heads a section like any other.
    name = name_in(group.label)
    if name and (name.is_taxonomy or (group.furniture and name.text in ATTRIBUTES)):
        return True
    return "?" in sample.url and addresses.extends(url, sample.url) and _is_refinement(group, url)


def _is_refinement(group: Group, url: str) -> bool:
    """Its links all set the same parameter of this page's URL, as the "edit" and "history" tabs of a wiki do too."""
    parameters = {addresses.parameter(url, anchor.url, anchor.text) for anchor in group.anchors}
    same_page = addresses.address(url).path == addresses.address(group.anchors[-1].url).path
    return same_page and len(group.anchors) > 1 and len(parameters) == 1 and not parameters & {"", "action", "do"}


def likely_results(outline: Outline, menus: list[Group], expected: bool) -> list[str]:
    """The links of the heaviest shape, if they are much of the page or a menu promised a list here."""
    shapes: dict[int, list[Group]] = {}
    for group in outline.groups:
        if group.weight and not group.trail and group not in menus and not is_recommendation(group.label):
            shapes.setdefault(group.shape, []).append(group)
    weight, groups = max(
        ((sum(group.weight for group in alike), alike) for alike in shapes.values()),
        key=lambda found: (found[1][0].cards, found[0]),
        default=(0, []),
    )
    if not expected and 2 * weight < outline.unlinked:
        return []
    return [anchor.url for group in groups for anchor in group.anchors]


def presentations(page: Page, outline: Outline) -> Iterator[str]:
    """Links to the same list or record in another order, view or format."""
    path = page.url.partition("?")[0]
    variants = (f"{path}?", f"{path}.")
    for link in page.links:
        if link.url.startswith(variants) and addresses.address(link.url).presented and link.url not in outline.pages:
            yield link.url
    for group in outline.groups:
        if is_sorting(group.label):
            yield from (anchor.url for anchor in group.anchors)
