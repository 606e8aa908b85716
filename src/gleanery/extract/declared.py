"""The attributes that a page states about itself: JSON-LD, microdata, Open Graph and breadcrumbs.

Only properties that many pages share a value of are read, and a few quantities to range and sort by.
"""

import re
from collections import Counter
from collections.abc import Iterator
from html import unescape
from math import ceil

from turbohtml import Document, Element
from turbohtml.extract import MicrodataItem

from gleanery.extract.metadata import Head
from gleanery.records import Facets
from gleanery.words import section_number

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
_META_PROPERTIES = (*_OPEN_GRAPH, "product:price:amount", "og:price:amount")
_LISTED_WITH_COMMAS = frozenset({"tag", "category", "cuisine", "genre", "operating system", "color", "material"})
_NOT_THE_SUBJECT = re.compile(r"Organization|WebSite|Person|Comment|Review|ImageObject|ItemList|WP[A-Z]\w+")
_PLUMBING = re.compile(
    r"uncategori[sz]ed|none|null|undefined|n/?a|unknown|default|admin(?:istrator)?|true|false|\W*|[\d\W]{5,}"
    r"|.*(?://|[{}<>@=]|\w_\w|\w:\w|: (?:true|false)$|^[_/]|^(?-i:[a-z])[\w-]*: ).*",
    re.IGNORECASE,
)
"""Placeholders, and the keys and flags that a site's software keeps among its tags."""
_SITE_PART = re.compile(
    r"(?:(?:all|our|the|my) )?(?:all|home|(?:home|front) ?page|index|main|general|other|misc|featured|archives?"
    r"|blogs?|blog posts?|posts?|articles?|pages?|products?|shop|store|catalog(?:ue)?|collections?|categor(?:y|ies)"
    r"|tags?|topics?|forums?|resources?|content|(?:19|20)\d\d)",
    re.IGNORECASE,
)
"""Such a category or tag names a part of any site, and says nothing of the page."""
_SEPARATOR = re.compile(r",(?!\d{3})|[，>|\n]")
_THREAD = re.compile(r"DiscussionForumPosting|QAPage|Question")
_WORKS = re.compile(r"Book|Movie|VisualArtwork|Painting|Sculpture|MusicAlbum|VideoGame|TVSeries")
_PRICE = re.compile(r"\d{1,9}(?:\.\d\d?|\.\d\d00+)?")
"""Schema.org asks for a point and no grouping. "1.200" and "1,200" could each be read in two ways, and are left."""
_DURATION = re.compile(r"P(?:0+Y)?(?:0+M)?(?:(\d{1,3})D)?T(?:(\d{1,4})H)?(?:(\d{1,5})M)?(?:(\d{1,6})(?:\.\d+)?S)?")
_TRAIL = "[class*=readcrumb], [aria-label*=readcrumb]"

Statement = tuple[str, str]
Thing = dict[str, object]


def declared(document: Document, head: Head) -> Facets:
    """Facts that make good filters."""
    things = list(_subjects(document.json_ld())) if head.json_ld else []
    marked = document.select_one(f"[itemscope], {_TRAIL}") is not None
    has_properties = not head.meta.keys().isdisjoint(_META_PROPERTIES)
    if not (things or marked or has_properties):
        return {}
    if marked:
        things += _subjects([_as_json(item) for item in document.microdata()])
    things = _unless_cards(things)
    elements = document.select("meta[property]") if has_properties else ()
    metas = [(meta.attr("property") or "", meta.attr("content") or "") for meta in elements]
    statements = [*_properties(things), *_open_graph(metas)]
    if not any(name == "category" for name, _ in statements):
        trail = _declared_trail(things) or (_visible_trail(document) if marked else [])
        statements += [("category", _unnumbered(step.strip())) for step in trail]

    found: dict[str, dict[str, str]] = {}
    for name, text in statements:
        value = " ".join(unescape(unescape(text)).split())  # templates often escape twice
        if _is_value(value):
            found.setdefault(name, {}).setdefault(value.casefold(), value)
    # Dozens of keywords are written for search engines, not for readers.
    facets = {name: tuple(values.values()) for name, values in found.items() if len(values) <= _MOST_VALUES}
    return facets | {name: (value,) for name, value in reversed([*_quantities(things, dict(metas))])}


def _unnumbered(step: str) -> str:
    """A bare number, as in "3 Ingredient Recipes", is a part of the name."""
    return step.removeprefix(number) if (number := section_number(step)).rstrip().endswith(".") else step


def _is_value(text: str) -> bool:
    is_short = len(text) <= _LONGEST_VALUE and len(text.split()) <= _MOST_WORDS
    return is_short and not _PLUMBING.fullmatch(text) and not _SITE_PART.fullmatch(text)


def _subjects(data: object, depth: int = 4) -> Iterator[Thing]:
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


def _unless_cards(things: list[Thing]) -> list[Thing]:
    """A list marks up each of its cards, and their facts are not the list's."""
    kinds = Counter(str(thing.get("@type")) for thing in things)
    return [thing for thing in things if kinds[str(thing.get("@type"))] <= 2]


def _quantities(things: list[Thing], metas: dict[str, str]) -> Iterator[Statement]:
    """The lowest price with its currency, the minutes that a thing takes, and the year of a work."""
    offers = [offer for thing in things for offer in _subjects(thing.get("offers"))]
    offers += [part for offer in offers for part in _subjects(offer.get("priceSpecification"))]
    prices = [(_text(each.get("price") or each.get("lowPrice")), _text(each.get("priceCurrency"))) for each in offers]
    for site in ("product", "og"):
        prices.append((metas.get(f"{site}:price:amount", ""), metas.get(f"{site}:price:currency", "")))
    # A price of nothing stands for "ask us" more often than for "free".
    if stated := [(float(price), unit) for price, unit in prices if _PRICE.fullmatch(price) and float(price)]:
        price, unit = min(stated, key=lambda each: (each[0], not each[1]))
        yield "price", f"{price:.2f}".rstrip("0").rstrip(".")
        if len(unit) == 3 and unit.isalpha():
            yield "currency", unit.upper()
    for thing in things:
        whole = _minutes(thing.get("totalTime") or thing.get("timeRequired") or thing.get("duration"))
        if minutes := whole or _minutes(thing.get("prepTime")) + _minutes(thing.get("cookTime")):
            yield "minutes", str(minutes)
        made = _text(thing.get("dateCreated") or thing.get("datePublished") or thing.get("copyrightYear"))
        if _WORKS.search(str(thing.get("@type"))) and re.fullmatch(r"[12]\d{3}-?", made[:5]):
            yield "year", made[:4]


def _minutes(duration: object) -> int:
    """An ISO 8601 duration, such as "PT1H30M", rounded up. Anything else is 0."""
    parts = _DURATION.fullmatch(_text(duration))
    days, hours, minutes, seconds = map(int, parts.groups(0)) if parts else (0, 0, 0, 0)
    return 1440 * days + 60 * hours + minutes + ceil(seconds / 60)


def _text(value: object) -> str:
    return str(value) if type(value) in (int, float) else next(iter(_texts(value)), "").strip()


def _properties(things: list[Thing]) -> Iterator[Statement]:
    for thing in things:
        is_thread = _THREAD.search(str(thing.get("@type")))
        for key, name in _PROPERTIES.items():
            if key not in thing or (is_thread and name == "author"):
                continue
            for text in _texts(thing.get(key)):
                parts = _SEPARATOR.split(unescape(text)) if name in _LISTED_WITH_COMMAS else [text]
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


def _open_graph(metas: list[Statement]) -> Iterator[Statement]:
    for key, content in metas:
        if name := _OPEN_GRAPH.get(key):
            yield from ((name, part) for part in content.split(","))


def _declared_trail(things: list[Thing]) -> list[str]:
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
