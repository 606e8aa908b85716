"""Intent tells whether a searcher wants to learn, to go somewhere or to get something (Broder 2002)."""

import re
from collections.abc import Collection

from gleanery.queries import Intent
from gleanery.search.syntax import is_plain
from gleanery.words import tokens

_ACTIONS = re.compile(
    r"\b(?:download|buy|purchase|for sale|subscribe|coupon|printable|worksheet|pdf|mp3|ebook|wallpaper"
    r"|calculator|converter|solver|generator|online)s?\b|^order\b(?! (?:of|by)\b)|\bfree$"
)
_DOORS = re.compile(
    r"\b(?:(?:log|sign) ?(?:in|on|up)|my account|home ?page|(?:official )?web ?site|official site|portal|www)\b"
)
_ADDRESS = re.compile(r"(?:https?://)?(?:www\.)?([\w.-]+\.[a-z]{2,}(?::\d+)?|[\d.]+:\d+)(/\S*)?")
_COMMON_DOMAIN = re.compile(r"\w[. ](?:com|org|gov|edu)\b|https?://")
_QUESTIONS = frozenset({"how", "what", "why", "when", "who", "which"})


def intent_of(prose: str, sites: Collection[str]) -> Intent:
    """`sites` holds the names by which the collection's sites are known."""
    words = _words(prose)
    if sites and site_named(prose) in sites:
        return "navigational"
    if not words or words.partition(" ")[0] in _QUESTIONS:
        return "informational"
    if _COMMON_DOMAIN.search(prose.lower()) or _DOORS.search(words):
        return "navigational"
    return "transactional" if _ACTIONS.search(words) else "informational"


def site_named(prose: str) -> str:
    """The name of the site that the searcher is after, if they are after one."""
    if not is_plain(prose) and (address := _ADDRESS.fullmatch(prose.strip().lower())) and address[2] in (None, "/"):
        return address[1]
    return _DOORS.sub("", _words(prose)).replace(" ", "")


def _words(prose: str) -> str:
    return " ".join(prose.lower().split() if is_plain(prose) else tokens(prose))
