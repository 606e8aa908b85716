"""What a URL says about a page's place among its copies."""

import re

from gleanery import urls

_LANGUAGE = r"[a-z]{2}(?:[-_][a-z]{2,4})?"
_VERSION = r"v\d+|v?\d+(?:\.[\dx]+)+|latest|stable|current|dev"
_EDITION = re.compile(rf"/(?:{_LANGUAGE}|{_VERSION})(?=/.)", re.IGNORECASE)
_TRANSLATION = re.compile(rf"/(?!en\b){_LANGUAGE}/", re.IGNORECASE)
_VIEW = re.compile(r"(?<![a-z])(?:print(?:able|view)?|amp|mobile|mirror|copy|cached?)(?![a-z])", re.IGNORECASE)


def are_editions(first: str, second: str) -> bool:
    """Whether two URLs differ only in their host and in folders named for a language or a version."""
    return _EDITION.sub("", urls.target(first)) == _EDITION.sub("", urls.target(second))


def awkwardness(url: str) -> tuple[int, bool, bool, bool, int, str]:
    """A sort key that puts first the address that a person would pass on.

    A translation that repeats another page has not been translated yet, so it gives way.
    """
    is_translation = _TRANSLATION.search(url) is not None
    return len(_VIEW.findall(url)), "?" in url, is_translation, url.startswith("http:"), len(url), url
