"""Apply the spam rules that need nothing but the page."""

from gleanery.records import Page
from gleanery.spam.findings import Finding
from gleanery.spam.hidden import hidden_text
from gleanery.spam.parking import parked_domain
from gleanery.spam.planted import foreign_trade
from gleanery.spam.stuffing import keyword_stuffing

_RULES = (keyword_stuffing, hidden_text, parked_domain, foreign_trade)


def inspect(page: Page) -> tuple[Finding, ...]:
    """Give what speaks against a page. For nearly all pages, and for the operator's own records, that is nothing."""
    return () if page.is_record else tuple(finding for rule in _RULES if (finding := rule(page)))
