"""The spam rules that need nothing but the page."""

from gleanery.records import Page
from gleanery.spam.findings import Finding
from gleanery.spam.hidden import hidden_text
from gleanery.spam.parking import parked_domain
from gleanery.spam.stuffing import keyword_stuffing


def inspect(page: Page) -> tuple[Finding, ...]:
    """What speaks against a page; for nearly all pages, nothing."""
    return tuple(finding for rule in (keyword_stuffing, hidden_text, parked_domain) if (finding := rule(page)))
