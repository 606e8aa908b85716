"""Tell what a URL says about a page's place among its copies."""

import re

from gleanery import editions, urls

_LANGUAGE = r"[a-z]{2}(?:[-_][a-z]{2,4})?"
_IN_LANGUAGE = re.compile(rf"/{_LANGUAGE}(?=/.)", re.IGNORECASE)
_TRANSLATION = re.compile(rf"/(?!en\b){_LANGUAGE}/", re.IGNORECASE)
_FOLDER_NUMBER = re.compile(r"[0-9]{1,9}(?=[^/]{0,30}/.)")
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
    first, second = (_IN_LANGUAGE.sub("", urls.target(editions.unversioned(url)[0])) for url in (copy, original))
    return first != second


def awkwardness(url: str) -> tuple[object, ...]:
    """A sort key that puts first the address that a person would pass on.

    A translation that repeats another page has not been translated yet, so it gives way. So does a numbered version:
    to one such as `stable` that has no number, or else to a later number, or else to any release if it is a preview.
    Of two addresses that differ only in the numbers of their folders, such as years, the later is taken too.
    """
    views = len(_PRINT_VIEW.findall(url) + _SECOND_HAND.findall(url))
    is_translation = _TRANSLATION.search(url) is not None
    target = urls.target(url)
    form = urls.origin(url) + _FOLDER_NUMBER.sub("0", target)
    numbers = [-int(number) for number in _FOLDER_NUMBER.findall(target)]
    return views, "?" in url, is_translation, editions.age(url), url.startswith("http:"), len(form), form, numbers, url
