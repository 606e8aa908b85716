"""Which links are worth placing? Placing is most of an outline's cost, and most links say nothing about filters."""

import re
from bisect import bisect_left
from itertools import accumulate, islice, pairwise
from zlib import crc32

from turbohtml import Element, Node, Text

from gleanery import urls
from gleanery.extract.hints import Hint
from gleanery.extract.layout import AnchorScope, Layout
from gleanery.extract.outline.pagers import may_turn_page

_MOST_LINKS = 5000
_SHORTEST_ARTICLE = 2000
_LEAST_LIST_SHARE = 0.3
_LONGEST_ROW = 800
"""Links further apart than this many characters are not rows of one list, unless they are headlines."""
_LONGEST_BYLINE = 200
_LARGE_MENU = 20
_SAMPLE, _MANY_LINKS = 4, 100
"""Large menus are read on one page in so many, or in twice as many where pages have many links."""
_LONGEST_ENTRANCE = 12
"""An address as short as "/shop/" or "/index.html" is always in the sample."""
_MENU, _SIDE = (Hint.NAV | Hint.FOOTER | Hint.ASIDE).value, (Hint.SIDEBAR | Hint.HEADER).value
_CONTENT = (Hint.MAIN | Hint.CONTENT).value
_FILTERS = Hint.FILTER.value
_MOST_FRAGMENTS = 3
"""A few, such as "#results", only scroll. Links with more are references to parts of pages."""
_HEADLINES = ("h1", "h2", "h3")
_CODE_TAGS = frozenset({"code", "pre", "tt"})

_OPENING, _LONGEST_DATE = 12, 24
_DATE_OR_BULLET = re.compile(r"\W*|.*\d.*")
_PARAGRAPH = 80
"""A block with this many characters outside links is prose."""
_MID_SENTENCE = re.compile(r"(?:\D*\s)?(?!(?:in|under|by|as|and|tag\w*|categor\w+)$)(?:[a-z]+|See)")

_CAPTION = re.compile(r"[^:：]{2,60}(?:: |：)")
_FILING_CLASS = re.compile(r"tag|cat|term|taxonom|meta|crumb|pag|author|label|field", re.IGNORECASE)
_FILING_URL = re.compile(
    r"\b(?:tags?|[ck]ategor(?:y|i\w*)|etiquet\w+|schlagwort|aut(?:h?or|eur)(?:e?s)?|taxonomy)[/=:#.]", re.IGNORECASE
)
_FILING_RELATIONS = frozenset({"next", "tag", "category", "category tag", "author"})

RawLink = tuple[Element, str, int]
"""An element, its href, and the block in which it starts, or -1 if it is in a menu."""


def telling_links(layout: Layout, url: str) -> list[RawLink]:
    """The links within the host outside running text and code. Of an article's, those that may file or page it."""
    host = urls.host(url)
    target = urls.target(url)
    period = _SAMPLE * (2 if len(layout.anchors) > _MANY_LINKS else 1)
    is_sample = len(target) <= _LONGEST_ENTRANCE or crc32(target.encode()) % period == 0
    links = _outside_large_menus(layout, host, target, is_sample)
    if len({href.partition("#")[2] for _, href, _ in links if "#" in href}) > _MOST_FRAGMENTS:
        links = [link for link in links if "#" not in link[1] or not _is_reference(link)]
    links = [link for link in links if link[2] < 0 or not _in_text(link, layout)]
    if _could_be_list(links, layout):
        return [each for each in links if is_sample or each[2] >= 0 or "?" in each[1] or _is_telling(each, layout)]
    return [link for link in links if _is_telling(link, layout)]


def _outside_large_menus(layout: Layout, host: str, target: str, is_sample: bool) -> list[RawLink]:
    """A site's large menus are alike on every page, so a sample of pages shows them well enough.

    What refines the page's own address differs from page to page, and is always read.
    """
    anchors = layout.anchors[:_MOST_LINKS]
    in_menu = bytearray(len(anchors))
    for zone in layout.zones:
        if zone.hints & (_MENU | _SIDE) and len(inner := in_menu[zone.anchors]) > _LARGE_MENU:
            # A wrapper is named for the sidebar within it, as in "content-with-sidebar".
            is_wrapper = not zone.hints & _MENU and (
                zone.hints & _CONTENT or 1 in inner or _holds_content(zone, layout)
            )
            # A post's own footer may hold dozens of its tags.
            if not (is_wrapper or zone.hints & _FILTERS or anchors[zone.anchors.start][0].closest("article")):
                in_menu[zone.anchors] = b"\1" * len(inner)
    return [
        (element, href, -1 if is_menu else block)
        for (element, block), is_menu in zip(anchors, in_menu, strict=True)
        if (href := element.attr("href"))
        and (host in href if "//" in href else href[0] != "#")
        and (is_sample or not is_menu or "?" in href or href.startswith(target))
    ]


def _holds_content(zone: AnchorScope, layout: Layout) -> bool:
    """Whether a box that is named as the page's content, and as nothing else, has most of the zone's links."""
    starts = [block for _, block in layout.anchors[zone.anchors] if block >= 0]
    boxes = (box for box in layout.boxes if box.hints & _CONTENT and not box.hints & (_MENU | _SIDE))
    inner = (box for box in boxes if starts and starts[0] < box.end and box.start <= starts[-1])
    return any(
        (starts[0] < box.start or box.end <= starts[-1])
        and 2 * (bisect_left(starts, box.end) - bisect_left(starts, box.start)) > len(starts)
        for box in inner
    )


def _is_reference(link: RawLink) -> bool:
    """Whether a link with a fragment cites a part of a page. A post's headline may lead to the top of the post."""
    element, href, _ = link
    if "?" in href or _FILING_URL.search(href):
        return False
    parent = element.parent
    return not (type(parent) is Element and parent.tag in _HEADLINES and parent.closest("article"))


def _in_text(link: RawLink, layout: Layout) -> bool:
    """Whether the link is a part of code or of a sentence, other than a byline."""
    element, href, block = link
    line, linked = (layout.blocks[block], layout.linked[block]) if block < len(layout.blocks) else ("", 0)
    if len(line) > linked and _in_prose(element, line, linked):
        is_byline = len(line) - linked < _LONGEST_BYLINE and _FILING_URL.search(href)
        return not is_byline and element.attr("rel") not in _FILING_RELATIONS
    return _is_code(element.parent) or (len(element) > 0 and _is_code(element[0]))


def _is_code(node: Node | None) -> bool:
    return type(node) is Element and (node.tag in _CODE_TAGS or (node.attr("class") or "").startswith("code"))


def _in_prose(element: Element, line: str, linked: int) -> bool:
    """A link that opens its block, or follows only a date, is a record's title, however much follows it."""
    before = element.previous_sibling
    lead_in = before.data.strip() if type(before) is Text else ""
    if len(line) - linked > max(_PARAGRAPH, 2 * linked):
        if len(lead_in) > _LONGEST_DATE:
            return True
        start = line.find(element.text.strip().partition("\n")[0][:_OPENING].rstrip(), 0, _LONGEST_DATE + _OPENING)
        return start < 0 or _DATE_OR_BULLET.fullmatch(line, 0, start) is None
    return bool(lead_in and _MID_SENTENCE.fullmatch(lead_in))


def _could_be_list(links: list[RawLink], layout: Layout) -> bool:
    """A generous guess at whether the rows and cards around the links are much of the page."""
    size = sum(map(len, layout.blocks))
    if size < _SHORTEST_ARTICLE or len(links) * _LONGEST_ROW < _LEAST_LIST_SHARE * size:
        return size < _SHORTEST_ARTICLE
    starts = [0, *accumulate(map(len, layout.blocks))]
    rows = [starts[block] for _, _, block in links if block >= 0]
    gaps = (end - start for start, end in pairwise([*rows, size]))
    return sum(gap for gap in gaps if gap <= _LONGEST_ROW) >= _LEAST_LIST_SHARE * size


def _is_telling(link: RawLink, layout: Layout) -> bool:
    """Whether the link looks like a headline, a pager, or one of the page's own tags, categories or breadcrumbs."""
    element, href, block = link
    parent = element.parent
    if not isinstance(parent, Element) or not isinstance(row := parent.parent, Element):
        return False
    if element.attr("rel") in _FILING_RELATIONS or may_turn_page(element.text):
        return True
    classes = f"{element.attr('class', '')} {parent.attr('class', '')} {row.attr('class', '')}"
    if "menu" in classes:
        return False
    if _FILING_URL.search(href) or _FILING_CLASS.search(classes):
        return True
    if not 0 <= block < len(layout.blocks):
        return element.closest("article") is not None
    if "title" in classes or element.closest("h1, h2, h3") or next(element.iter_elements(_HEADLINES), None):
        return True
    if parent.tag in ("td", "dd"):
        pieces = islice((row if parent.tag == "td" else parent).strings, _LONGEST_BYLINE)
        return sum(map(len, pieces)) < _LONGEST_BYLINE
    return len(line := layout.blocks[block]) < _LONGEST_BYLINE and _CAPTION.match(line) is not None
