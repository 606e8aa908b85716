"""Does the label before a group of links name it? It may be the heading of a card, the page or the site instead."""

from collections import Counter
from collections.abc import Mapping

from gleanery.facets import addresses
from gleanery.facets.listings import Listing
from gleanery.facets.pages import SitePage
from gleanery.facets.spelling import fold
from gleanery.facets.wording import Name, name_in
from gleanery.outlines import Group

_RECURRING = 0.05
"""On items, a label is the template's if this share of the groups of its shape have it."""


class Captions:
    """Captions judge each label by what the rest of the site has in the same place."""

    def __init__(self, pages: Mapping[str, SitePage], listings: Mapping[str, Listing]) -> None:
        self._pages, self._listings = pages, listings
        of_items = (listing for listing in set(listings.values()) if not listing.is_index)
        entries = [each for listing in of_items for region in listing.regions for each in region.anchors()]
        self.items = {each.url for each in entries}
        """The targets of all results."""
        self._titles = {fold(each.text) for each in entries}
        firsts = [page.headings[0] for page in pages.values() if page.headings]
        self._usual_headings = {heading for heading, count in Counter(firsts).items() if 2 * count > len(firsts)}
        on_items = [group for url in self.items & pages.keys() for group in pages[url].groups]
        self._item_shapes = Counter(group.shape for group in on_items)
        self._item_labels = Counter((group.shape, group.label) for group in on_items)

    def name(self, group: Group, page: SitePage) -> Name | None:
        source, label = self._listings.get(page.url), group.label
        is_index = page.url not in self.items and (source is None or source.is_index)
        if group.trail or not (is_index or name_in(label)) or (source and _shares_rows(group, source)):
            return None
        if is_index and not name_in(label) and not group.furniture:
            label = next((heading for heading in page.headings[:2] if not self._is_sites(heading, group)), "")
        if (name := name_in(label)) is None or name.is_taxonomy:
            return name
        uses = 0 if group.furniture else self._item_shapes[group.shape]
        if uses and self._item_labels[group.shape, label] < max(2, _RECURRING * uses):
            return None
        if name.explicit:
            return name if is_index or label not in page.headings[:1] or label not in page.title else None
        of_page = (not is_index or addresses.is_home(page.url)) and label in page.title
        return None if of_page or self._is_sites(label, group) or fold(label) in self._titles else name

    def _is_sites(self, heading: str, group: Group) -> bool:
        """Whether the heading is the site's own name, which heads most pages or ends their titles."""
        target = self._pages.get(group.anchors[-1].url)
        ends_title = target is not None and fold(target.title).endswith(fold(heading))
        return ends_title or heading in self._usual_headings


def _shares_rows(group: Group, listing: Listing) -> bool:
    """Whether the links stand in the rows of the list's results, so that the label is that of the results."""
    alike = (each for region in listing.regions for each in region.groups if each.label == group.label)
    return group.shape != listing.shape and any(each.weight == group.weight for each in alike)
