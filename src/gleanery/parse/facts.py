"""The facts are what analysis gives for one page."""

from msgspec import Struct

from gleanery.duplicates.sketches import Sketch
from gleanery.records import Facets
from gleanery.spam.findings import Finding
from gleanery.topic.features import TopicFeatures


class Facts(Struct, frozen=True, array_like=True, gc=False):
    """Facts are what a build needs to know of a page without reading its text."""

    title: str
    lang: str
    date: str
    filetype: str
    facets: Facets
    canonical: str
    has_outline: bool
    digest: int
    """Of the words that are indexed, and their structure."""
    length: int
    """Of the text, in characters."""
    sketch: Sketch
    features: TopicFeatures
    findings: tuple[Finding, ...]
    translation_of: str
    """A digest that this page shares with its translations, if it has any."""
    titling: tuple[str, str]
    is_list: bool
