"""One set of filters for all sites."""

from collections.abc import Mapping, Sequence

from gleanery.facets.findings import Label
from gleanery.facets.options import FacetOptions
from gleanery.records import Facets


def merge(
    given: Mapping[str, Facets], mined: Mapping[str, Sequence[Label]], options: FacetOptions
) -> dict[str, Facets]:
    """Each page's filters, by URL, from those that it came with and those that were mined."""
    merged = {url: dict(facets) for url, facets in given.items() if facets}
    for url, labels in mined.items():
        facets = merged.setdefault(url, {})
        for label in labels:
            if label.value not in facets.get(label.name, ()):
                facets[label.name] = (*facets.get(label.name, ()), label.value)
    return merged
