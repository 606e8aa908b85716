"""What item pages declare about themselves, fitted to what the site's lists say."""

from collections import Counter
from collections.abc import Callable, Container, Iterator

from gleanery import urls
from gleanery.facets.findings import Label
from gleanery.facets.pages import SitePage
from gleanery.facets.spelling import fold
from gleanery.facets.wording import value_in
from gleanery.outlines import QUANTITIES
from gleanery.records import Facets

_TEMPLATE_FILLED = ("author", "brand", "category", "tag")
_VAGUE = ("category", "tag")
"""Markup has only these names for whatever attributes a site keeps."""
_ENOUGH_PAGES = 5
_UNIVERSAL = 0.9
_PERSONAL = 0.8


def declared_labels(
    pages: list[SitePage], mined: list[tuple[str, Label]], folders: Container[str], identify: Callable[[str], str]
) -> Iterator[tuple[str, Label]]:
    """Items and their further labels. A tag that the site also lists goes under the list's name, and only once.

    Where the site's links give an item an attribute, markup adds no value that has no list. Those are keywords for
    search engines, or the site's own name as the author. `folders` are the folded names of the site's sections.
    """
    if not pages:
        return
    listed = {fold(label.value): label for _, label in mined}
    known = {(item, fold(label.value)) for item, label in mined}
    filed = {(item, label.name) for item, label in mined}
    noise = _noise(pages)
    for page in pages:
        item = identify(page.url)
        for name, texts in page.declared.items():
            for text in texts if name not in QUANTITIES else ():
                value = value_in(text)
                if value and (item, fold(value)) not in known and (name, text) not in noise:
                    like = listed.get(fold(value))
                    if like and (name in _VAGUE or name == like.name):
                        yield item, Label(like.name, like.value, page.url)
                    elif (item, name) not in filed and not (name == "category" and _is_folder(text, page.url, folders)):
                        yield item, Label(name, value, page.url)


def quantities(pages: list[SitePage], identify: Callable[[str], str]) -> dict[str, Facets]:
    """The numbers that each item declares."""
    own = ((page.url, {name: page.declared[name] for name in QUANTITIES if name in page.declared}) for page in pages)
    return {identify(url): found for url, found in own if found}


def _is_folder(text: str, url: str, folders: Container[str]) -> bool:
    """Site generators declare the folder that a page is in as its section, by its title or in its own spelling."""
    return fold(text) in folders or (text.islower() and f"/{text}/" in urls.target(url))


def _noise(pages: list[SitePage]) -> set[tuple[str, str]]:
    """What a template writes on nearly every page, and categories that are nearly all some one page's title."""
    noise = set()
    for name in _TEMPLATE_FILLED:
        declared = [page.declared[name] for page in pages if name in page.declared]
        uses = Counter(value for values in declared for value in values)
        noise |= {(name, value) for value in uses if uses[value] >= max(_ENOUGH_PAGES, _UNIVERSAL * len(declared))}
        single = {(name, value) for value in uses if uses[value] == 1}
        if name == "category" and len(single) >= max(2 * _ENOUGH_PAGES, _PERSONAL * len(uses)):
            noise |= single
    return noise
