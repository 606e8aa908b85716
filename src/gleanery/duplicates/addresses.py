"""What a URL says about a page's place among its copies."""

import re

from gleanery import urls

_LANGUAGE = r"[a-z]{2}(?:[-_][a-z]{2,4})?"
_VERSION = r"v\d+|v?\d+(?:\.[\dx]+)+|dev"
_EDITION = re.compile(rf"/(?:{_LANGUAGE}|{_VERSION}|latest|stable|current)(?=/.)", re.IGNORECASE)
_SIDE_EDITION = re.compile(rf"/(?!en\b)(?:{_LANGUAGE}|{_VERSION})/", re.IGNORECASE)
_PRINT_VIEW = re.compile(r"[/?&=.](?:print(?:able|view)?|amp)(?![\w-])", re.IGNORECASE)
_SECOND_HAND = re.compile(r"(?<![a-z])(?:print|mobile|mirror|copy|cached?)(?![a-z])", re.IGNORECASE)


def are_siblings(copy: str, original: str) -> bool:
    """Whether the URLs look like two pages of one site, and not like a page and its print view, mirror or edition."""
    if urls.host(copy) != urls.host(original) or (_PRINT_VIEW.search(copy) and not _PRINT_VIEW.search(original)):
        return False
    return _EDITION.sub("", urls.target(copy)) != _EDITION.sub("", urls.target(original))


def awkwardness(url: str) -> tuple[int, bool, bool, bool, int, str]:
    """A sort key that puts first the address that a person would pass on.

    A translation that repeats another page has not been translated yet, so it gives way, as a numbered version does.
    """
    views = len(_PRINT_VIEW.findall(url) + _SECOND_HAND.findall(url))
    return views, "?" in url, _SIDE_EDITION.search(url) is not None, url.startswith("http:"), len(url), url
