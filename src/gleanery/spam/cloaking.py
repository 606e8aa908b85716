"""Detect sites that show crawlers one thing and people another."""

from gleanery.spam.findings import BLATANT, Finding
from gleanery.spam.wording import vocabulary

_MIN_WORDS = 20
_STEADY = 0.8
_DIFFERENT = 0.5


def cloaking(as_crawler: str, as_browser: str, as_crawler_again: str) -> Finding | None:
    """Judge the main texts of three fetches of one URL, made in this order.

    A page that changes with every fetch proves nothing, and neither does one that shows a browser more.
    """
    first, shown, second = vocabulary(as_crawler), vocabulary(as_browser), vocabulary(as_crawler_again)
    if min(len(first), len(shown)) < _MIN_WORDS or len(first & second) < _STEADY * len(first | second):
        return None
    share = len(first & shown) / len(first)
    if share >= _DIFFERENT:
        return None
    return Finding("cloaking", BLATANT, f"a browser is shown {share:.0%} of the words that the crawler is")
