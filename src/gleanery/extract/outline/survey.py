"""A survey reduces a page's tree to its outline."""

from collections.abc import Callable, Iterator, Sequence
from itertools import filterfalse, islice, takewhile
from operator import sub
from typing import NamedTuple

from turbohtml import Document, Element, Node

from gleanery import urls
from gleanery.extract.layout import Layout
from gleanery.extract.metadata import Head
from gleanery.extract.outline.controls import control_groups
from gleanery.extract.outline.labels import count_after, is_linked, label, wording
from gleanery.extract.outline.pagers import PlacedLink, find_pager
from gleanery.extract.outline.places import Place, Places
from gleanery.extract.outline.triage import telling_links
from gleanery.outlines import Anchor, Group, Outline, pack
from gleanery.records import Link, Trait

_MOST_HEADINGS = 3
_SHORTEST_LIST = 3
_HEAVIEST_ROW = 400
"""A bare link in a longer block than this stands for only so much of it."""
_MOST_READ = 50_000
_PICTURE = 40
"""What a picture weighs, in characters."""
_MOST_DETAILS = 7
_CARD_PARTS = ("img", "h1", "h2", "h3", "h4", "h5", "h6")


class Survey(NamedTuple):
    """A survey's result is the outline, and the links that only the survey finds."""

    packed: bytes
    """For `Page.outline`."""
    links: tuple[Link, ...]
    """The targets of form controls, and the list's next page with `Trait.NEXT`."""


def outline(document: Document, head: Head, url: str, resolve: Callable[[str], str | None], layout: Layout) -> Survey:
    """Survey the page at `url`. `resolve` turns an href into a URL."""
    host = urls.host(url)
    roots = (f"http://{host}/", f"https://{host}/")

    def within_site(href: str) -> str | None:
        target = resolve(href)
        return target if target and target.startswith(roots) else None

    places = Places()
    placed = []
    for element, href, block in telling_links(layout, url):
        if target := within_site(href):
            place = places.of(element)
            place.furniture |= block < 0
            placed.append(PlacedLink(place, target, wording(element)))
    declared = next((href for relations, _, href in head.links if "next" in relations), "")
    pager = find_pager(placed, url, (declared and within_site(declared)) or "")

    shapes: dict[int, list[PlacedLink]] = {}
    for link in placed:
        if link.place not in pager.places:
            shapes.setdefault(link.place.shape, []).append(link)
    groups = [group for alike in shapes.values() for group in _groups(alike, url)]
    has_list = any(len(alike) >= _SHORTEST_LIST and not alike[0].place.furniture for alike in shapes.values())
    controls = list(control_groups(document, url, within_site, places, has_list))

    links = [Link(anchor.url, anchor.text, int(Trait.FURNITURE)) for group in controls for anchor in group.anchors]
    if pager.next in pager.pages:
        links.append(Link(pager.next, "", int(Trait.NEXT)))
    unlinked = sum([size for size in map(sub, map(len, layout.blocks), layout.linked) if size > 0])
    headings = _headings(document) if groups else ()
    found = Outline((*groups, *controls), headings, unlinked, pager.pages, pager.next)
    return Survey(pack(found), tuple(link for link in links if link.url != url))


def _groups(placed: Sequence[PlacedLink], url: str) -> Iterator[Group]:
    """Links of one shape, cut wherever a new label comes between them."""
    neighbours = [None, *(link.place for link in placed), None]
    caption, members = "", list[tuple[PlacedLink, Element]]()
    for link, before, after in zip(placed, neighbours, neighbours[2:], strict=False):
        if link.place.column or link.place.trail:
            found = None if before else _column_label(link.place)
        else:
            found = label(link.place, before, after)
        if found is not None and found != caption:
            yield from _group(members, caption, url)
            caption, members = found, []
        members.append((link, link.place.element if link.place.furniture else _record(link.place, before, after)))
    yield from _group(members, caption, url)


def _column_label(place: Place) -> str:
    """A column's heading names the first link in a cell. The board and tags below a thread's title are not "Topic"."""
    cell = place.element.closest("td") if place.column else None
    links = cell.iter_elements("a") if cell is not None else ()
    first = next((link for link in links if link.text.strip()), None)
    return place.column if first in (None, place.element) else ""


def _group(members: Sequence[tuple[PlacedLink, Element]], caption: str, url: str) -> Iterator[Group]:
    anchors: dict[object, Anchor] = {}
    for link, _ in members:
        # An item's tags may all lead to sections of one index.
        key = link.place.element.attr("href") if link.place.hint and not link.place.headline else link.url
        if link.url != url and not (key in anchors and anchors[key].text):
            anchors[key] = Anchor(link.url, link.text + count_after(link.place.element), _selected(link.place))
    if not anchors:
        return
    place = members[0][0].place
    part = None if place.headline else next(place.element.iter_elements(_CARD_PARTS), None)
    cards, headed = place.headline or part is not None, place.headline or (part is not None and part.tag != "img")
    weight = 0
    if not place.furniture:
        weight = _weight(list(dict.fromkeys(record for _, record in members)), cards, headed)
    found = tuple(anchors.values())
    yield Group(
        place.shape, found, caption, place.hint, weight, place.furniture, place.trail, False, cards, place.of_others
    )


def _weight(records: list[Element], cards: bool, headed: bool) -> int:
    """Only a headline stands for a whole post. The portrait beside a forum's reply does not."""
    if not headed:
        return sum(min(_length(record), _HEAVIEST_ROW) + _PICTURE * cards for record in records)
    # In flat markup, a headline's date and summary are its siblings.
    details = [
        node
        for record in records
        if record.tag in _CARD_PARTS
        for node in takewhile(_is_detail, islice(record.next_siblings, _MOST_DETAILS))
    ]
    return _PICTURE * len(records) + sum(_length(node) for node in (*records, *details))


def _length(node: Node) -> int:
    return len(" ".join(node.text[:_MOST_READ].split()))


def _is_detail(node: Node) -> bool:
    return not isinstance(node, Element) or (node.tag not in _CARD_PARTS and len(node.text) < _HEAVIEST_ROW)


def _record(place: Place, before: Place | None, after: Place | None) -> Element:
    """The row or card: the largest element that holds this link and no other of its shape."""
    if before is None and after is None:
        # An empty link is stretched over its card by a style sheet.
        is_card = place.headline or len(place.element) == 0
        return place.element.closest("article" if is_card else "li, tr") or place.element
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
    found = (heading for rank in ("h1", "h2", "h3") for heading in islice(document.iter_elements(rank), _MOST_HEADINGS))
    return tuple(map(wording, islice(filterfalse(is_linked, found), _MOST_HEADINGS)))
