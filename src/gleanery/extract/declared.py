"""The attributes that a page states about itself: JSON-LD, microdata, Open Graph and breadcrumbs.

Only properties that many pages share a value of are read. A price or a serial number would be a filter of one.
"""

import re
from collections.abc import Iterator
from html import unescape

from turbohtml import Document, Element
from turbohtml.extract import MicrodataItem

from gleanery.records import Facets

_MOST_VALUES = 20
_LONGEST_VALUE = 60
_MOST_WORDS = 6

_PROPERTIES = {
    "articleSection": "category",
    "category": "category",
    "recipeCategory": "category",
    "applicationCategory": "category",
    "keywords": "tag",
    "author": "author",
    "brand": "brand",
    "color": "color",
    "material": "material",
    "genre": "genre",
    "director": "director",
    "recipeCuisine": "cuisine",
    "suitableForDiet": "diet",
    "educationalLevel": "level",
    "proficiencyLevel": "level",
    "learningResourceType": "resource type",
    "bookFormat": "format",
    "employmentType": "employment type",
    "operatingSystem": "operating system",
    "programmingLanguage": "programming language",
}
_OPEN_GRAPH = {
    "article:section": "category",
    "article:tag": "tag",
    "book:tag": "tag",
    "video:tag": "tag",
    "product:brand": "brand",
    "product:category": "category",
    "product:color": "color",
    "product:material": "material",
}
_LISTED_WITH_COMMAS = frozenset({"tag", "category", "cuisine", "genre", "operating system"})
_NOT_THE_SUBJECT = re.compile(r"Organization|WebSite|Person|Comment|Review|ImageObject|ItemList|WP[A-Z]\w+")
_PLACEHOLDER = re.compile(r"(?i)uncategori[sz]ed|none|null|n/?a|unknown|default|admin|home|\W*|.*(?://|[{}<>@]).*")
_TRAIL = "[class*=readcrumb], [aria-label*=readcrumb]"

Statement = tuple[str, str]


def declared(document: Document) -> Facets:
    """Facts that make good filters."""
    things = list(_subjects(document.json_ld() if document.select_one('script[type*="ld+json"]') else []))
    marked = document.select_one(f"[itemscope], {_TRAIL}") is not None
    if marked:
        things += _subjects([_as_json(item) for item in document.microdata()])
    statements = [*_properties(things), *_open_graph(document)]
    if not any(name == "category" for name, _ in statements):
        trail = _declared_trail(things) or (_visible_trail(document) if marked else [])
        statements += [("category", step) for step in trail]

    found: dict[str, dict[str, str]] = {}
    for name, text in statements:
        value = " ".join(unescape(text).split())
        if len(value) <= _LONGEST_VALUE and len(value.split()) <= _MOST_WORDS and not _PLACEHOLDER.fullmatch(value):
            found.setdefault(name, {}).setdefault(value.casefold(), value)
    # Dozens of keywords are written for search engines, not for readers.
    return {name: tuple(values.values()) for name, values in found.items() if len(values) <= _MOST_VALUES}


def _subjects(data: object, depth: int = 4) -> Iterator[dict[str, object]]:
    """The things that the page describes at its top level."""
    if depth and isinstance(data, list):
        for each in data:
            yield from _subjects(each, depth - 1)
    elif depth and isinstance(data, dict):
        if not _NOT_THE_SUBJECT.search(str(data.get("@type"))):
            yield data
        for key in ("@graph", "mainEntity", "breadcrumb"):
            yield from _subjects(data.get(key), depth - 1)


def _as_json(item: MicrodataItem | str, depth: int = 4) -> object:
    if isinstance(item, str):
        return item
    properties = item.properties.items() if depth else ()
    return {"@type": item.type} | {name: [_as_json(each, depth - 1) for each in own] for name, own in properties}


def _properties(things: list[dict[str, object]]) -> Iterator[Statement]:
    described = [thing for thing in things if not _PROPERTIES.keys().isdisjoint(thing)]
    # A list marks up each of its cards, and their facts are not the list's.
    if len(described) > 2 and len({str(thing.get("@type")) for thing in described}) <= len(described) // 2:
        return
    for thing in described:
        for key, name in _PROPERTIES.items():
            for text in _texts(thing.get(key)):
                parts = re.split(r"[,，>\n]", unescape(text)) if name in _LISTED_WITH_COMMAS else [text]
                yield from ((name, _without_vocabulary(part)) for part in parts)


def _texts(value: object, depth: int = 4) -> list[str]:
    if isinstance(value, str):
        return [value]
    if depth and isinstance(value, list):
        return [text for each in value for text in _texts(each, depth - 1)]
    if depth and isinstance(value, dict):
        return _texts(value.get("name") or value.get("@value") or value.get("item"), depth - 1)
    return []


def _without_vocabulary(text: str) -> str:
    """ "https://schema.org/GlutenFreeDiet" as "Gluten Free"."""
    term = re.fullmatch(r"https?://schema\.org/(\w+?)(?:Diet)?", text)
    return re.sub(r"(?<=[a-z])(?=[A-Z])", " ", term[1]) if term else text


def _open_graph(document: Document) -> Iterator[Statement]:
    for meta in document.select("meta[property][content]"):
        if name := _OPEN_GRAPH.get(meta.attr("property") or ""):
            yield from ((name, part) for part in (meta.attr("content") or "").split(","))


def _declared_trail(things: list[dict[str, object]]) -> list[str]:
    """The steps between the home page and this one."""
    for thing in things:
        if "BreadcrumbList" in str(thing.get("@type")) and isinstance(steps := thing.get("itemListElement"), list):
            return [text for step in steps[1:-1] for text in _texts(step)[:1]]
    return []


def _visible_trail(document: Document) -> list[str]:
    trail = next((each for each in document.select(_TRAIL) if _is_trail(each)), None)
    if trail is None:
        return []
    links = trail.select("a[href]")
    ends_in_link = trail.text.rstrip().endswith(links[-1].text.strip())
    return [link.text for link in links[1 : -1 if ends_in_link else None]]


def _is_trail(element: Element) -> bool:
    """Wrappers of a whole page carry such classes too, as in "has-breadcrumbs"."""
    return 0 < len(element.select("a[href]")) <= _MOST_WORDS + 2 and element.select_one("h1, article") is None
