"""From a tree to its outline."""

import re
from collections.abc import Callable, Iterator, Sequence
from itertools import islice, takewhile
from typing import NamedTuple

from turbohtml import Document, Element, Node, Text

from gleanery import urls
from gleanery.extract.outline.controls import control_groups
from gleanery.extract.outline.labels import count_after, label, wording
from gleanery.extract.outline.pagers import Spot, find_pager
from gleanery.extract.outline.places import Place, Places
from gleanery.outlines import Anchor, Group, Outline, pack
from gleanery.records import Link, Trait

_MOST_LINKS = 5000
_MOST_HEADINGS = 3
_SHORTEST_LIST = 3
_SENTENCE = 50
"""A link after this many characters of running text is part of the prose."""
_PARAGRAPH = 100
_SEPARATOR = 3
_MID_SENTENCE = re.compile(r"(?:\D*\s)?(?!(?:in|under|by|as|and|tag\w*|categor\w+)$)(?:[a-z]+|See)")
_EMPHASIS = frozenset({"b", "i", "em", "strong", "code", "span"})
_HEAVIEST_ROW = 400
"""A bare link in a longer block than this stands for only so much of it."""
_MOST_READ = 50_000
_PICTURE = 40
"""What a picture weighs, in characters."""
_MOST_DETAILS = 7
_CARD_PARTS = ("img", "h1", "h2", "h3", "h4", "h5", "h6")


class Survey(NamedTuple):
    packed: bytes
    """For `Page.outline`."""
    links: tuple[Link, ...]
    """The targets of form controls, and the list's next page with `Trait.NEXT`."""


def outline(document: Document, url: str, resolve: Callable[[str], str | None]) -> Survey:
    """Survey the unmodified tree of the page at `url`. `resolve` turns an href into a URL."""
    host = urls.host(url)

    def within_site(href: str) -> str | None:
        target = resolve(href)
        return target if target and urls.host(target) == host else None

    places = Places()
    spots = list(_spots(document, host, within_site, places))
    declared = document.select_one("link[rel~=next][href]")
    pager = find_pager(spots, url, (declared and within_site(declared.attr("href") or "")) or "")

    shapes: dict[int, list[Spot]] = {}
    for spot in spots:
        if spot.place not in pager.places:
            shapes.setdefault(spot.place.shape, []).append(spot)
    groups = [group for alike in shapes.values() for group in _groups(alike, url)]
    has_list = any(len(alike) >= _SHORTEST_LIST and not alike[0].place.furniture for alike in shapes.values())
    controls = list(control_groups(document, url, within_site, places, has_list))

    links = [Link(anchor.url, anchor.text, int(Trait.FURNITURE)) for group in controls for anchor in group.anchors]
    if pager.next in pager.pages:
        links.append(Link(pager.next, "", int(Trait.NEXT)))
    found = Outline((*groups, *controls), _headings(document), _size(document, places), pager.pages, pager.next)
    return Survey(pack(found), tuple(link for link in links if link.url != url))


def _spots(document: Document, host: str, resolve: Callable[[str], str | None], places: Places) -> Iterator[Spot]:
    """The links to other pages of the host, except those in running text."""
    paragraphs: dict[Node | None, bool] = {}
    for link in document.select('a[href]:not([href^="#"])')[:_MOST_LINKS]:
        href = link.attr("href") or ""
        if "//" in href and host not in href:
            continue
        if (not _in_prose(link, paragraphs) or "tag" in (link.attr("rel") or "")) and (target := resolve(href)):
            yield Spot(places.of(link), target, wording(link))


def _in_prose(link: Element, paragraphs: dict[Node | None, bool]) -> bool:
    """A link that opens its block is a record's title, however much follows it."""
    while (before := link.previous_sibling) is None:
        if not isinstance(parent := link.parent, Element) or parent.tag not in _EMPHASIS:
            return False
        link = parent
    if isinstance(before, Text):
        words = before.data.strip()
        if len(words) > _SENTENCE:
            paragraphs[link.parent] = True
        elif _MID_SENTENCE.fullmatch(words):
            return True
        if not words and before.previous_sibling is None:
            return False
    if (block := link.parent) not in paragraphs:
        lengths = [len(node.data.strip()) for node in block or () if isinstance(node, Text)]
        paragraphs[block] = sum(length for length in lengths if length > _SEPARATOR) > _PARAGRAPH
    return paragraphs[block]


def _groups(spots: Sequence[Spot], url: str) -> Iterator[Group]:
    """Links of one shape, cut wherever a new label comes between them."""
    neighbours = [None, *(spot.place for spot in spots), None]
    caption, members = "", list[tuple[Spot, Element]]()
    for spot, before, after in zip(spots, neighbours, neighbours[2:], strict=False):
        if spot.place.column or spot.place.trail:
            found = None if before else spot.place.column
        else:
            found = label(spot.place, before, after)
        if found is not None and found != caption:
            yield from _group(members, caption, url)
            caption, members = found, []
        members.append((spot, _record(spot.place, before, after)))
    yield from _group(members, caption, url)


def _group(members: Sequence[tuple[Spot, Element]], caption: str, url: str) -> Iterator[Group]:
    anchors: dict[str, Anchor] = {}
    for spot, _ in members:
        if spot.url != url and not (spot.url in anchors and anchors[spot.url].text):
            anchors[spot.url] = Anchor(spot.url, spot.text + count_after(spot.place.element), _selected(spot.place))
    if not anchors:
        return
    place = members[0][0].place
    cards = place.headline or next(place.element.iter_elements(_CARD_PARTS), None) is not None
    weight = 0
    if not place.furniture:
        weight = _weight(list(dict.fromkeys(record for _, record in members)), cards)
    found = tuple(anchors.values())
    yield Group(place.shape, found, caption, place.hint, weight, place.furniture, place.trail, cards=cards)


def _weight(records: list[Element], cards: bool) -> int:
    if not cards:
        return sum(min(_length(record.text[:_MOST_READ]), _HEAVIEST_ROW) for record in records)
    # In flat markup, a headline's date and summary are its siblings.
    details = [
        node
        for record in records
        if record.tag in _CARD_PARTS
        for node in takewhile(_is_detail, islice(record.next_siblings, _MOST_DETAILS))
    ]
    return _PICTURE * len(records) + sum(_length(node.text[:_MOST_READ]) for node in (*records, *details))


def _is_detail(node: Node) -> bool:
    return not isinstance(node, Element) or (node.tag not in _CARD_PARTS and len(node.text) < _HEAVIEST_ROW)


def _record(place: Place, before: Place | None, after: Place | None) -> Element:
    """The row or card: the largest element that holds this link and no other of its shape."""
    if before is None and after is None:
        return place.element.closest("article" if place.headline else "li, tr") or place.element
    while (parent := place.parent) is not None:
        before, after = before and before.parent, after and after.parent
        if parent is before or parent is after:
            break
        place = parent
    return place.element


def _selected(place: Place) -> bool:
    link, parent = place.element, place.parent
    in_selected_row = parent is not None and parent.selected and parent.element.tag in ("li", "span", "dd")
    return place.selected or in_selected_row or link.attr("aria-current", "false") != "false"


def _headings(document: Document) -> tuple[str, ...]:
    found = [heading for rank in ("h1", "h2", "h3") for heading in document.select(rank)[:_MOST_HEADINGS]]
    own = [heading for heading in found if heading.select_one('a[href]:not([href^="#"])') is None]
    return tuple(wording(heading) for heading in own[:_MOST_HEADINGS])


def _size(document: Document, places: Places) -> int:
    if (body := document.select_one("body")) is None:
        return 0
    unread = [element for tag in ("script", "style", "select") for element in document.select(tag)]
    unread = [element for element in unread if element.closest("head, nav, aside, footer") is None]
    return max(0, _length(body.text) - sum(_length(element.text) for element in (*unread, *places.furniture)))


def _length(text: str) -> int:
    """Characters other than spaces, since markup is indented freely."""
    return len(text) - text.count(" ") - text.count("\n") - text.count("\t")
