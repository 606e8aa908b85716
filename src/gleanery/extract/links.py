"""Where a page links to, with what words, and what its markup says of each link."""

from collections.abc import Iterable, Iterator
from functools import lru_cache

import numpy as np
from msgspec.structs import replace
from turbohtml import Element, Text

from gleanery import urls
from gleanery.extract.hints import FURNITURE, Hint, of_element
from gleanery.extract.layout import Layout, text_of
from gleanery.extract.metadata import Head, one_line
from gleanery.records import Link, Trait

_LONGEST_ANCHOR = 200
_LONGEST_CACHED = 300
_FEED_TYPES = ("application/rss+xml", "application/atom+xml", "application/rdf+xml")
_RELATIONS = {"nofollow": Trait.NOFOLLOW, "ugc": Trait.NOFOLLOW, "sponsored": Trait.SPONSORED, "next": Trait.NEXT}
_ADVERT_SHAPES = {(300, 250), (336, 280), (300, 600), (160, 600), (120, 600), (320, 100), (970, 250)}
_ROLES = (Trait.NEXT | Trait.FEED | Trait.FRAME).value
"""Traits of the target, which hold whichever link to it is kept."""
_DRAWBACKS = (Trait.HIDDEN | Trait.PIXEL | Trait.ADVERT | Trait.SPONSORED | Trait.NOFOLLOW).value
_FURNITURE, _ADVERT, _HIDDEN = Trait.FURNITURE.value, Trait.ADVERT.value, Trait.HIDDEN.value
_AT_THE_EDGE = FURNITURE | (Hint.HEADER | Hint.UNDISPLAYED).value

_resolve = lru_cache(maxsize=1 << 15)(urls.resolve)


class Resolver:
    """Turns one page's hrefs into URLs.

    Each is resolved against as little of the base as it depends on, so that a site's pages share the cached answers.
    """

    def __init__(self, url: str, base_href: str | None = None) -> None:
        self._base = (base_href and urls.resolve(url, base_href)) or url
        self._directory = self._base.partition("?")[0].rpartition("/")[0] + "/"
        self._root = "/".join(self._directory.split("/", 3)[:3]) + "/"

    def __call__(self, href: str) -> str | None:
        href = href.partition("#")[0]
        if len(href) > _LONGEST_CACHED:
            return urls.resolve(self._base, href)
        if href.startswith(("/", "https://", "http://")):
            return _resolve(self._root, href)
        if href.startswith(".") or (href[:1].isalnum() and not href.lower().startswith("http")):
            return _resolve(self._directory, href)
        return urls.resolve(self._base, href)


class LinkCollector:
    """Gathers one link for each target, in page order."""

    def __init__(self, url: str, resolve: Resolver, limit: int) -> None:
        self.found: dict[str, Link] = {}
        self.broken = 0
        """How many links name no web address."""
        self._own = url
        self._resolve = resolve
        self._limit = limit

    def add_head(self, head: Head) -> None:
        """Add the feeds and the next page that `<link>` elements name."""
        for relations, kind, href in head.links:
            feed = "alternate" in relations and kind in _FEED_TYPES
            if (feed or "next" in relations) and (url := self._resolve(href)):
                self.add([Link(url, traits=(Trait.FEED if feed else Trait.NEXT).value)])

    def add_body(self, layout: Layout, offsets: list[int]) -> None:
        """Add the layout's anchors. `offsets` gives each block's place in the main text, or -1."""
        self.add(self._anchored(layout, offsets))

    def add(self, links: Iterable[Link]) -> None:
        """Add links, keeping the better of two that have one target."""
        found = self.found
        for link in links:
            if known := found.get(link.url):
                best = link if _merit(link) > _merit(known) else known
                roles = (link.traits | known.traits) & _ROLES
                found[link.url] = replace(best, traits=best.traits | roles) if roles else best
            elif len(found) < self._limit and link.url != self._own:
                found[link.url] = link

    def _anchored(self, layout: Layout, offsets: list[int]) -> Iterator[Link]:
        settings = _settings(layout)
        last_block = cursor = -1
        for (element, block), setting in zip(layout.anchors, settings, strict=True):
            href = element.attr("href")
            framed = href is None and element.tag in ("frame", "iframe")
            if framed:
                href = element.attr("src")
            if not href or href[0] == "#":
                continue
            url = self._resolve(href)
            if url is None:
                self.broken += 1
                continue
            if len(self.found) >= self._limit and url not in self.found:
                continue
            anchor = "" if framed else _words(element)
            offset = offsets[block] if 0 <= block < len(offsets) else -1
            if offset >= 0 and anchor:
                # Searching on from the last anchor keeps a huge block linear.
                text = layout.blocks[block]
                place = text.find(anchor, cursor if block == last_block else 0)
                last_block, cursor = block, len(text) if place < 0 else place + len(anchor)
                offset += max(place, 0)
            traits = setting if offset < 0 else setting & ~_FURNITURE
            if not traits and (classes := element.attr("class")):
                traits = _of_hints(of_element("a", classes, None)) & _ADVERT
            if framed:
                traits |= Trait.FRAME.value | _shape(element) & Trait.PIXEL.value
            if not anchor:
                anchor, pictured = _wordless(element)
                traits |= pictured
            if relations := element.attr("rel"):
                traits |= _of_relations(relations)
            yield Link(url, anchor, traits, offset)


def _settings(layout: Layout) -> list[int]:
    """For each anchor, the traits that the elements around it give."""
    traits = np.zeros(len(layout.anchors), np.uint16)
    for zone in layout.zones:
        traits[zone.anchors] |= _of_hints(zone.hints)
    settings: list[int] = traits.tolist()
    return settings


@lru_cache(maxsize=1 << 10)
def _of_hints(hints: int) -> int:
    return (
        (_FURNITURE if hints & _AT_THE_EDGE else 0)
        | (_ADVERT if hints & Hint.ADVERT.value else 0)
        | (_HIDDEN if hints & Hint.CONCEALED.value else 0)
    )


@lru_cache(maxsize=1 << 8)
def _of_relations(relations: str) -> int:
    return sum({_RELATIONS[word].value for word in relations.lower().split() if word in _RELATIONS})


def _words(element: Element) -> str:
    only = element[0] if len(element) == 1 else None
    return one_line(only.data if type(only) is Text else text_of(element, most_pieces=50), _LONGEST_ANCHOR)


def _wordless(element: Element) -> tuple[str, int]:
    """What stands for the anchor of a link that has no text, and the traits of its image."""
    image = element if element.tag == "area" else next(element.iter_elements("img"), None)
    label = (image and image.attr("alt")) or element.attr("aria-label") or element.attr("title") or ""
    return one_line(label, _LONGEST_ANCHOR), Trait.IMAGE.value | _shape(image) if image else 0


def _shape(image: Element) -> int:
    """The traits of an image's or a frame's declared size."""
    try:
        width, height = (int((image.attr(side) or "").removesuffix("px")) for side in ("width", "height"))
    except ValueError:
        return 0
    if max(width, height) <= 2:
        return Trait.PIXEL.value
    return Trait.BANNER.value if (width, height) in _ADVERT_SHAPES or width >= max(300, 5 * height) else 0


def _merit(link: Link) -> tuple[bool, bool, bool, int]:
    return (
        bool(link.anchor) and not link.traits & _HIDDEN,
        not link.traits & _DRAWBACKS,
        link.offset >= 0,
        len(link.anchor),
    )
