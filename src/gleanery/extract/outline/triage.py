"""Which links are worth placing? Most pages are articles, and most of an article's links say nothing about filters."""

import re
from collections import Counter
from itertools import accumulate, islice, pairwise

from turbohtml import Element, Text

from gleanery import urls
from gleanery.extract.layout import Layout
from gleanery.extract.outline.pagers import may_turn_page

_MOST_LINKS = 5000
_SHORTEST_ARTICLE = 2000
_LEAST_LIST_SHARE = 0.3
_LONGEST_ROW = 800
"""Links further apart than this many characters are not rows of one list, unless they are headlines."""
_LONGEST_BYLINE = 200
_LARGE_MENU, _SAMPLE = 25, 8

_OPENING, _LONGEST_DATE = 12, 24
_DATE_OR_BULLET = re.compile(r"\W*|.*\d.*")
_PARAGRAPH = 80
"""A block with this many characters outside links is prose."""
_MID_SENTENCE = re.compile(r"(?:\D*\s)?(?!(?:in|under|by|as|and|tag\w*|categor\w+)$)(?:[a-z]+|See)")

_CAPTION = re.compile(r"[^:：]{2,60}(?:: |：)")
_FILING_CLASS = re.compile(r"tag|cat|term|taxonom|meta|crumb|pag", re.IGNORECASE)
_FILING_URL = re.compile(r"\b(?:tags?|category|categories)[/=:]", re.IGNORECASE)


def telling_links(layout: Layout, url: str) -> list[Element]:
    """The links within the host that are not in running text. Of an article's, only those that file it or page it."""
    host = urls.host(url)
    links = [
        (link, block)
        for link, block in layout.anchors[:_MOST_LINKS]
        if (href := link.attr("href")) and href[0] != "#" and ("//" not in href or host in href)
        if block < 0 or not _in_prose(link, block, layout) or "tag" in (link.attr("rel") or "")
    ]
    if _could_be_list(links, layout):
        chosen = [link for link, _ in links]
        is_sample = urls.target(url) == "/" or urls.key(url) % _SAMPLE == 0
        return chosen if is_sample or len(chosen) <= _LARGE_MENU else _without_large_menus(chosen)
    return [link for link, block in links if may_turn_page(link.text) or _files_page(link, block, layout)]


def _without_large_menus(links: list[Element]) -> list[Element]:
    """A site's header and footer are the same on every page, so a sample of pages shows them well enough."""
    bars = [link.closest("header, footer") for link in links]
    large = {
        bar for bar, size in Counter(bars).items() if bar and size > _LARGE_MENU and not bar.closest("main, article")
    }
    return [link for link, bar in zip(links, bars, strict=True) if bar not in large]


def _in_prose(link: Element, block: int, layout: Layout) -> bool:
    """A link that opens its block, or follows only a date, is a record's title, however much follows it."""
    if block == len(layout.blocks):
        return False
    line, linked = layout.blocks[block], layout.linked[block]
    if len(line) - linked > max(_PARAGRAPH, 2 * linked):
        start = line.find(link.text.strip().partition("\n")[0][:_OPENING].rstrip(), 0, _LONGEST_DATE + _OPENING)
        return start < 0 or _DATE_OR_BULLET.fullmatch(line, 0, start) is None
    before = link.previous_sibling if len(line) > linked else None
    return isinstance(before, Text) and _MID_SENTENCE.fullmatch(before.data.strip()) is not None


def _could_be_list(links: list[tuple[Element, int]], layout: Layout) -> bool:
    """A generous guess at whether the rows and cards around the links are much of the page."""
    starts = [0, *accumulate(map(len, layout.blocks))]
    if starts[-1] < _SHORTEST_ARTICLE:
        return True
    rows = [(link, starts[block]) for link, block in links if block >= 0]
    gaps = ((link, end - start) for (link, start), (_, end) in pairwise([*rows, (None, starts[-1])]) if link)
    covered = sum(gap for link, gap in gaps if gap <= _LONGEST_ROW or link.closest("h1, h2, h3") is not None)
    return covered >= _LEAST_LIST_SHARE * starts[-1]


def _files_page(link: Element, block: int, layout: Layout) -> bool:
    """Whether the link looks like one of the page's own tags, categories or breadcrumbs."""
    parent = link.parent
    if not isinstance(parent, Element) or not isinstance(row := parent.parent, Element):
        return False
    classes = f"{link.attr('class', '')} {parent.attr('class', '')} {row.attr('class', '')}"
    if "menu" in classes:
        return False
    if link.attr("rel") in ("next", "tag", "category", "category tag") or _FILING_URL.search(link.attr("href") or ""):
        return True
    if _FILING_CLASS.search(classes):
        return True
    if parent.tag in ("td", "dd"):
        pieces = islice((row if parent.tag == "td" else parent).strings, _LONGEST_BYLINE)
        return sum(map(len, pieces)) < _LONGEST_BYLINE
    line = layout.blocks[block] if 0 <= block < len(layout.blocks) else ""
    return len(line) < _LONGEST_BYLINE and _CAPTION.match(line) is not None
