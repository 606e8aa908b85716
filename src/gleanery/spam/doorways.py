"""Detect pages that are written for search engines, and send people somewhere else."""

from gleanery import urls
from gleanery.records import Page
from gleanery.spam.findings import BLATANT, Finding
from gleanery.spam.wording import vocabulary

# An honest "we have moved" notice is shorter than this.
_MIN_WORDS = 40
_RELATED = 0.3


def doorway(page: Page, destination_text: str) -> Finding | None:
    """Flag a page rich in text that at once sends its reader to `page.refresh`, which is about something else."""
    if not page.refresh or urls.identity(page.refresh) == urls.identity(page.url):
        return None
    promised, delivered = vocabulary(page.text), vocabulary(destination_text)
    if len(promised) < _MIN_WORDS or not delivered:
        return None
    share = len(promised & delivered) / len(promised)
    if share >= _RELATED:
        return None
    return Finding("doorway", BLATANT, f"it redirects at once to {page.refresh}, which has {share:.0%} of its words")
