"""Finds where a page links to, with what words, and what its markup says of each link."""

import re
from collections.abc import Iterable
from functools import lru_cache

from msgspec.structs import replace
from turbohtml import Element, Node, Text

from gleanery import urls
from gleanery.extract.hints import FURNITURE, Hint, of_element
from gleanery.extract.layout import Layout, text_of
from gleanery.extract.metadata import Head, one_line
from gleanery.records import Link, Trait
from gleanery.structure import InlineLink

_LONGEST_ANCHOR = 200
_LONGEST_CACHED = 300  # characters of an href
_LONGEST_MARKUP = 1_500  # characters of an anchor that is remembered
_MOST_REMEMBERED = 1 << 14
_FEED_TYPES = ("application/rss+xml", "application/atom+xml", "application/rdf+xml")
_RELATIONS = {"nofollow": Trait.NOFOLLOW, "ugc": Trait.NOFOLLOW, "sponsored": Trait.SPONSORED, "next": Trait.NEXT}
_ADVERT_SHAPES = {(300, 250), (336, 280), (300, 600), (160, 600), (120, 600), (320, 100), (970, 250)}
_ROLES = (Trait.NEXT | Trait.FEED | Trait.FRAME | Trait.TRANSLATION).value
"""Traits of the target, which hold whichever link to it is kept."""
_DRAWBACKS = (Trait.HIDDEN | Trait.PIXEL | Trait.ADVERT | Trait.SPONSORED | Trait.NOFOLLOW).value
_FURNITURE, _ADVERT, _HIDDEN = Trait.FURNITURE.value, Trait.ADVERT.value, Trait.HIDDEN.value
_ACTION = Trait.ACTION.value
_TELLING_ATTRIBUTES = frozenset({
    "class", "rel",
    # With these, a script sends the link as a form.
    "data-method", "data-turbo-method", "data-confirm", "data-turbo-confirm",
    "hx-post", "hx-put", "hx-patch", "hx-delete",
})  # fmt: skip
_ACTION_CLASS = re.compile(r"(?i)add[-_]?to[-_]?(?:cart|basket|bag|wishlist|compare)|remove[-_]?from")
_AT_THE_EDGE = FURNITURE | (Hint.HEADER | Hint.UNDISPLAYED).value

_PLAIN_PATH = re.compile(
    r"(https?://[\w.:-]++/|/|(?:\.\./)*+(?![\w+.-]*:))((?:[\w~-][\w.~()+,:=@!-]*+/?)*+)(?:#|\Z)", re.ASCII
)
"""An href that is a way to a directory, and then a path that needs no escaping and has no dot segments."""

_resolve = lru_cache(maxsize=1 << 15)(urls.resolve)

_Anchor = tuple[str, str, str, int]
"""What an anchor's own markup says on any page: its href, its words, a label for want of words, and its traits."""
_anchors: dict[str, _Anchor] = {}
"""The anchors seen lately outside main texts, by their markup. A site repeats them on page after page."""


class Resolver:
    """Turns one page's hrefs into URLs.

    Each is resolved against as little of the base as it depends on, so that a site's pages share the cached answers.
    """

    def __init__(self, url: str, base_href: str | None = None) -> None:
        self._base = (base_href and urls.resolve(url, base_href)) or url
        self.has_base = self._base != url
        self._directory = self._base.partition("?")[0].rpartition("/")[0] + "/"
        self._root = "/".join(self._directory.split("/", 3)[:3]) + "/"
        self._directories: dict[str, str | None] = {}

    def __call__(self, href: str) -> str | None:
        if len(href) > _LONGEST_CACHED:
            return urls.resolve(self._base, href)
        if (plain := _PLAIN_PATH.match(href)) and plain.end() > 1:
            way, path = plain.groups()
            if (directory := self._directories.get(way)) is None:
                directory = self._directories[way] = self._cached(way or "./")
            return directory and directory + path
        return self._cached(href.partition("#")[0])

    def _cached(self, href: str) -> str | None:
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
        self.inline: list[InlineLink] = []
        """Every link in the main text, whatever the limit."""
        self._own = url
        self._resolve = resolve
        self._limit = limit

    def add_head(self, head: Head) -> None:
        """Add the feeds and the next page that `<link>` elements name."""
        for relations, kind, href in head.links:
            feed = "alternate" in relations and kind in _FEED_TYPES
            if (feed or "next" in relations) and (url := self._resolve(href)):
                self.add([Link(url, traits=(Trait.FEED if feed else Trait.NEXT).value)])

    def add(self, links: Iterable[Link]) -> None:
        """Add links, keeping the better of two that have one target."""
        found = self.found
        for link in links:
            if (known := found.get(link.url)) is None:
                if len(found) < self._limit and link.url != self._own:
                    found[link.url] = link
            elif link.traits == known.traits and (link.offset < 0) == (known.offset < 0):
                if len(link.anchor) > len(known.anchor):
                    found[link.url] = link
            else:
                best = link if _merit(link) > _merit(known) else known
                roles = (link.traits | known.traits) & _ROLES
                found[link.url] = replace(best, traits=best.traits | roles) if roles else best

    def add_body(self, layout: Layout, offsets: list[int]) -> None:
        """Add the layout's anchors. `offsets` gives each block's place in the main text, or -1."""
        resolve, blocks = self._resolve, layout.blocks
        offsets = [*offsets, -1]  # for the anchors that are in no block
        links = []
        last_block = cursor = -1
        for (element, block), setting in zip(layout.anchors, _settings(layout), strict=True):
            if (offset := offsets[block]) >= 0:
                href, words, label, traits = _read(element)
                setting &= ~_FURNITURE
            else:
                href, words, label, traits = _anchors.get(markup := element.html) or _remember(element, markup)
            if not href:
                continue
            if (url := resolve(href)) is None:
                self.broken += 1
                continue
            if offset >= 0 and words:
                # Searching on from the last anchor keeps a huge block linear.
                text, start = blocks[block], cursor if block == last_block else 0
                if (place := text.find(words, start)) > start:
                    place = _past_echoes(element, words, text, place)
                last_block, cursor = block, len(text) if place < 0 else place + len(words)
                if place >= 0:
                    offset += place
                    href = url + "".join(href.partition("#")[1:]) if resolve.has_base else href
                    self.inline.append(InlineLink(offset, offset + len(words), href))
            links.append(Link(url, words or label, traits | setting, offset))
        self.add(links)


def _read(element: Element) -> _Anchor:
    href = element.attr("href")
    if href is None and element.tag in ("frame", "iframe"):
        href, words, traits = element.attr("src"), "", Trait.FRAME.value | _shape(element) & Trait.PIXEL.value
    else:
        words, traits = _words(element), 0
    label = ""
    if not words:
        label, pictured = _wordless(element)
        traits |= pictured
    for name in element.attrs:
        if name in _TELLING_ATTRIBUTES:
            traits |= _of_attribute(name, element.attr(name) or "")
    return href if href and href[0] != "#" else "", words, label, traits


def _remember(element: Element, markup: str) -> _Anchor:
    anchor = _read(element)
    if len(markup) <= _LONGEST_MARKUP:
        if len(_anchors) >= _MOST_REMEMBERED:
            _anchors.clear()
        _anchors[markup] = anchor
    return anchor


def _past_echoes(element: Element, words: str, text: str, place: int) -> int:
    """Where a link's words stand in its block, given where they first occur: they may also come just before it."""
    if type(before := element.previous_sibling) is Text:
        for _ in range(before.data.count(words)):
            place = max(place, text.find(words, place + len(words)))
    return place


def _settings(layout: Layout) -> list[int]:
    """For each anchor, the traits that the elements around it give."""
    settings = [0] * len(layout.anchors)
    for zone in reversed(layout.zones):
        # Outer zones come first, so all the anchors of this one have the same traits so far.
        start, stop = zone.anchors.start, zone.anchors.stop
        if (traits := settings[start] | _of_hints(zone.hints)) != settings[start]:
            settings[start:stop] = [traits] * (stop - start)
    return settings


@lru_cache(maxsize=1 << 12)
def _of_attribute(name: str, value: str) -> int:
    if name == "rel":
        return sum({_RELATIONS[word].value for word in value.lower().split() if word in _RELATIONS})
    if name == "class":
        return _of_hints(of_element("a", value, None)) & _ADVERT | (_ACTION if _ACTION_CLASS.search(value) else 0)
    return 0 if value.lower() == "get" else _ACTION


@lru_cache(maxsize=1 << 10)
def _of_hints(hints: int) -> int:
    return (
        (_FURNITURE if hints & _AT_THE_EDGE else 0)
        | (_ADVERT if hints & Hint.ADVERT.value else 0)
        | (_HIDDEN if hints & Hint.CONCEALED.value else 0)
    )


def _words(element: Element) -> str:
    only: Node = element
    while len(only) == 1:
        only = only[0]
    if type(only) is not Text:
        return one_line(text_of(element, most_pieces=50), _LONGEST_ANCHOR)
    words = only.data
    return " ".join(words.split()) if len(words) <= _LONGEST_ANCHOR else one_line(words, _LONGEST_ANCHOR)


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


def _merit(link: Link) -> tuple[bool, bool, bool, bool, int]:
    return (
        not link.traits & _ACTION,
        bool(link.anchor) and not link.traits & _HIDDEN,
        not link.traits & _DRAWBACKS,
        link.offset >= 0,
        len(link.anchor),
    )
