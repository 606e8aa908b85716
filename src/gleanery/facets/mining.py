"""From one site's pages to its filters."""

from collections.abc import Callable, Iterable

from gleanery.facets.findings import SiteFacets
from gleanery.records import Page


def mine(pages: Iterable[Page], resolve: Callable[[str], str | None]) -> SiteFacets:
    """The filters of one host. `resolve` gives the fetched page that stands for a link, if there is one."""
    return SiteFacets()
