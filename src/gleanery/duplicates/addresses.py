"""Tell what a URL says about a page's place among its copies."""

import re
from math import inf

from gleanery import urls

_LANGUAGE = r"[a-z]{2}(?:[-_][a-z]{2,4})?"
_NUMBER = r"\d{1,4}(?:\.(?:\d{1,4}|x))*"
_UNRELEASED = r"dev(?:el)?|nightly|next|beta|unstable|master|main"
_EDITION = re.compile(
    rf"/(?:{_LANGUAGE}|v{_NUMBER}|(?=\d+\.){_NUMBER}|{_UNRELEASED}|latest|stable|current)(?=/.)", re.IGNORECASE
)
_TRANSLATION = re.compile(rf"/(?!en\b){_LANGUAGE}/", re.IGNORECASE)
_PREVIEW = re.compile(rf"/(?:{_UNRELEASED}|v?{_NUMBER}[-.]?(?:a|b|alpha|beta|rc|dev)\d*)/", re.IGNORECASE)
# A bare number, as in /docs/16/, counts only if it is small, and no part of a date.
_VERSION_NUMBER = re.compile(rf"(?:/v|(?<!\d)/(?=\d+\.|\d\d?/)|[a-z]-v?(?=\d+\.))({_NUMBER})/", re.IGNORECASE)
_PRINT_VIEW = re.compile(r"[/?&=.](?:print(?:able|view)?|amp)(?![\w-])", re.IGNORECASE)
_SECOND_HAND = re.compile(r"(?<![a-z])(?:print|mobile|mirror|copy|cached?)(?![a-z])", re.IGNORECASE)
_DECORATION = re.compile(r"(?:/index|/default)?(?:\.\w{2,5})?/?$")


def place_on_site(url: str) -> str:
    """The same for the spellings of one address. It is empty for a home page."""
    return _DECORATION.sub("", urls.target(url).lower())


def are_siblings(copy: str, original: str) -> bool:
    """Whether the URLs look like two pages of one site, and not like a page and its print view, mirror or edition."""
    if urls.host(copy) != urls.host(original) or (_PRINT_VIEW.search(copy) and not _PRINT_VIEW.search(original)):
        return False
    return _EDITION.sub("", urls.target(copy)) != _EDITION.sub("", urls.target(original))


def awkwardness(url: str) -> tuple[object, ...]:
    """A sort key that puts first the address that a person would pass on.

    A translation that repeats another page has not been translated yet, so it gives way. So does a numbered version:
    to one such as `stable` that has no number, or else to a later number, or else to any release if it is a preview.
    """
    views = len(_PRINT_VIEW.findall(url) + _SECOND_HAND.findall(url))
    is_translation = _TRANSLATION.search(url) is not None
    return views, "?" in url, is_translation, _age(urls.target(url)), url.startswith("http:"), len(url), url


def _age(path: str) -> tuple[float, ...]:
    if _PREVIEW.search(path):
        return (2,)
    if version := _VERSION_NUMBER.search(path):
        numbers = (-inf if part in "xX" else -int(part) for part in version[1].split("."))
        return (1, *numbers, inf)
    return (0,)
