"""Detect text that is put on a page for search engines and kept from readers."""

from gleanery.records import Page
from gleanery.spam.findings import SUSPECT, Finding
from gleanery.spam.wording import is_content_word, vocabulary
from gleanery.words import tokens

_MIN_CONTENT_WORDS = 20
_MAX_CHARACTERS = 10_000
_QUOTED = 60


def hidden_text(page: Page) -> Finding | None:
    """Flag concealed text that repeats itself, or is about something other than what readers see.

    It only demotes, for the site may be the victim of a break-in, and its visible text as good as ever.
    """
    # Scripts park their settings, as JSON, in elements that nobody sees.
    if not page.hidden_text or page.hidden_text.startswith(("{", "[")):
        return None
    words = list(filter(is_content_word, tokens(page.hidden_text[:_MAX_CHARACTERS])))
    if len(words) < _MIN_CONTENT_WORDS:
        return None
    distinct = set(words)
    is_repetitive = 3 * len(distinct) <= len(words)
    if not is_repetitive and 2 * len(distinct & vocabulary(f"{page.title} {page.text}")) > len(distinct):
        return None
    return Finding("hidden-text", SUSPECT, f"readers cannot see the text that starts {page.hidden_text[:_QUOTED]!r}")
