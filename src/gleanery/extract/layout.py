"""Walks a page's tree once, and leaves flat lists on which the later steps work."""

import re
from functools import lru_cache
from itertools import islice, repeat

from msgspec import Struct
from turbohtml import Element, Node, Text

from gleanery.extract.hints import CONCEALED_TAG, FURNITURE, Hint, of_element

# The walk compares these by order, to sort a node in few steps.
_INLINE, _SPAN, _LINK, _IGNORED, _EMBEDDED, _BREAK, _BOX, _TITLED, _PREFORMATTED, _CONCEALED = range(10)
_KINDS = {
    tag: kind
    for kind, tags in {
        _TITLED: "h1 h2 h3 h4 h5 h6 dt section",
        _INLINE: "abbr acronym b bdi bdo big cite code data del dfn em font i ins kbd mark nobr q rb ruby s samp"
        " small strike strong sub sup time tt u var map math mi mn mo mrow ms msub msup mtext semantics",
        _SPAN: "span",
        _LINK: "a",
        _EMBEDDED: "area frame iframe",
        _BREAK: "br hr",
        _PREFORMATTED: "pre xmp listing plaintext",
        _CONCEALED: CONCEALED_TAG,
        _IGNORED: "script style template svg select datalist textarea input img picture wbr rp rt meta link title"
        " audio video canvas embed noembed noframes annotation annotation-xml",
    }.items()
    for tag in tags.split()
}
_ROLES = {
    "navigation": "nav",
    "main": "main",
    "banner": "header",
    "contentinfo": "footer",
    "complementary": "aside",
    "dialog": "dialog",
    "alertdialog": "dialog",
}
# `to_text` aligns and indents these, which on a hostile page takes quadratic room. Only within some can links nest.
_PADDED = ("table", "ul", "ol", "dl", "blockquote", "object", "marquee", "applet")
_LEADING_ELSEWHERE = 'a:not([href^="#"]), area, frame, iframe'
# Classes of inline text that is meant for screen readers, or that frameworks add to every heading.
_LABELS = {"sr-only", "visually-hidden", "screen-reader-text", "headerlink", "mw-editsection"}
HEADING_RANKS = {f"h{rank}": rank for rank in range(1, 7)}
_STRUCTURAL = frozenset([*HEADING_RANKS, "dt", "dd", "li", "blockquote", "table", "tr", "td", "th"])
_BREAKS_CODE = "br, div, p, li, tr, button, script, style, svg, " + CONCEALED_TAG
_LINE_END = "\0"  # the parser lets none into a tree
_LINE_ENDS = re.compile(f"\n?{_LINE_END}+\n?")
_WORD = re.compile(r"\w")
NEVER_MAIN = (Hint.NAV | Hint.FOOTER | Hint.CONSENT | Hint.CONCEALED).value
_SAYS_OF_LINKS = FURNITURE | (Hint.HEADER | Hint.ADVERT | Hint.UNDISPLAYED | Hint.CONCEALED).value


class Box(Struct, gc=False):
    """A box is the blocks from `start` up to `end`, with the hints of the elements that hold just those."""

    start: int
    end: int
    hints: int
    template: str
    """The same for boxes whose innermost elements have the same tag and classes."""


class AnchorScope(Struct, gc=False):
    """An anchor scope is an element whose hints bear on the anchors in it."""

    hints: int
    anchors: slice
    start: int
    """How many blocks come before it."""


Part = tuple[str, Element, int, int]
"""A tag, its element, and the start and end of its blocks."""


class Layout(Struct, frozen=True):
    """A layout is a page as blocks of text, in page order, and the boxes that hold them, inner before outer."""

    blocks: list[str]
    linked: list[int]
    """For each block, how many of its characters are in links."""
    boxes: list[Box]
    anchors: list[tuple[Element, int]]
    """Each element that may link somewhere, and the block in which it starts, or -1."""
    zones: list[AnchorScope]
    parts: list[Part]
    """The headings, terms, items, listings, quotations and parts of tables, inner before outer."""
    after_breaks: list[int]
    """The blocks that follow a single `<br>`."""


def lay_out(root: Element, unread: int = NEVER_MAIN) -> Layout:
    """Break text into blocks where a browser would break lines.

    Boxes with one of the `unread` hints give only their anchors. The walk is the largest cost of extraction, so it
    keeps its state in closures and calls little. The parser bounds its depth.
    """
    _spell_out_roles(root)
    wrappers = _wrappers(root)
    layout = Layout([], [], [], [], [], [], [])
    blocks, linked, boxes, anchors = layout.blocks, layout.linked, layout.boxes, layout.anchors
    parts, after_breaks = layout.parts, layout.after_breaks
    pieces: list[str] = []
    link_chars = 0

    def end_block() -> None:
        nonlocal link_chars
        text = "".join(pieces).strip()
        if "\n" in text or "  " in text or "\t" in text or not text.isascii():
            text = " ".join(text.split())
        blocks.append(text)
        linked.append(link_chars)
        pieces.clear()
        link_chars = 0

    def visit(parent: Element, in_link: bool) -> None:
        nonlocal link_chars
        touching = False  # whether an element came just before, with no text between
        for node in parent:
            if type(node) is Text:
                touching = False
                data = node.data
                if pieces or data.strip():
                    pieces.append(data)
                    if in_link:
                        link_chars += len(data)
                continue
            if type(node) is not Element:
                continue
            tag = node.tag
            kind = _KINDS.get(tag, _BOX)
            if kind == _INLINE:
                visit(node, in_link)
            elif kind <= _LINK:
                if node.attr("class") in _LABELS:
                    anchors.extend(zip(node.iter_elements("a", include_self=True), repeat(-1)))
                    continue
                # Style sheets set such neighbours apart far more often than a word runs across them.
                if touching and pieces and pieces[-1][-1:].isalnum() and _next_text(node)[:1].isalnum():
                    pieces.append(" ")
                if kind == _SPAN or (href := node.attr("href")) is None:
                    visit(node, in_link)
                elif href[:1] != "#":
                    anchors.append((node, len(blocks)))
                    visit(node, True)
                elif _WORD.search(node.text):  # or else it is a permalink's sign, or a footnote's way back
                    visit(node, True)
                touching = True
            elif kind <= _BREAK:
                if kind == _EMBEDDED:
                    anchors.append((node, -1))
                elif kind == _BREAK and pieces:
                    end_block()
                    if tag == "br":
                        after_breaks.append(len(blocks))
                elif kind == _BREAK and after_breaks and after_breaks[-1] == len(blocks):
                    after_breaks.pop()
            else:
                if pieces:
                    end_block()
                start, first_anchor = len(blocks), len(anchors)
                # The id of a heading, a term or a section is made from its title, and says nothing of its place.
                hints, template = _traits_of(tag, node.attr("class"), None if kind == _TITLED else node.attr("id"))
                if hints & unread and (kind == _CONCEALED or node not in wrappers):
                    anchors.extend(zip(node.select(_LEADING_ELSEWHERE), repeat(-1)))
                elif kind != _PREFORMATTED:
                    visit(node, in_link)
                    if pieces:
                        end_block()
                    if tag in _STRUCTURAL:
                        parts.append((tag, node, start, len(blocks)))
                elif text := _code_of(node):
                    parts.append(("pre", node, start, start + 1))
                    anchors.extend(zip(node.iter_elements("a"), repeat(start)))
                    blocks.append(text)
                    linked.append(0)
                if hints & _SAYS_OF_LINKS and len(anchors) > first_anchor and node not in wrappers:
                    layout.zones.append(AnchorScope(hints, slice(first_anchor, len(anchors)), start))
                if (end := len(blocks)) > start:
                    if boxes and (last := boxes[-1]).start == start and last.end == end:
                        last.hints |= hints
                    else:
                        boxes.append(Box(start, end, hints, template))

    visit(root, False)
    visit = None  # type: ignore[assignment]  # it refers to itself, and would keep the tree until a collection
    if pieces:
        end_block()
    return layout


@lru_cache(maxsize=1 << 14)
def _traits_of(tag: str, classes: str | None, identifier: str | None) -> tuple[int, str]:
    """An element's hints and template. A site repeats its names on every page, so most calls hit the cache."""
    return of_element(tag, classes, identifier), f"{tag}.{classes}"


def _next_text(element: Element) -> str:
    """The first text in an element or, as an empty one may be drawn as a separator, just after it."""
    return next(element.strings, "") or (after.data if type(after := element.next_sibling) is Text else "")


def _spell_out_roles(root: Element) -> None:
    """Turn roles into tags and classes, so that the walk need not ask every element for them."""
    for element in root.select("[role], [itemprop=articleBody]"):
        if element.attr("itemprop") == "articleBody":
            element.add_class("articlebody")
        if element.tag != "a" and (landmark := _ROLES.get(element.attr("role") or "")):
            element.tag = landmark


def _wrappers(root: Element) -> set[Node]:
    """The elements around the heart of the page. Their names, such as "with-nav", don't describe their contents."""
    hearts = [*islice(root.iter_elements(("main", "h1")), 4), *islice(root.iter_elements("article"), 1)]
    if not hearts and len(paragraphs := list(islice(root.iter_elements("p"), 100))) >= 5:
        hearts = [paragraphs[len(paragraphs) // 2]]
    return {*root.children, *hearts, *(ancestor for heart in hearts for ancestor in heart.ancestors)}


def _code_of(listing: Element) -> str:
    """The text of a preformatted element. Highlighters often make each line an element, and add a button."""
    for element in listing.select(_BREAKS_CODE):
        if element.tag == "br":
            element.replace_with(Text("\n"))
        elif element.tag in ("div", "p", "li", "tr"):
            element.append(Text(_LINE_END))
        else:
            element.extract()
    code = listing.text
    return tidy_code(_LINE_ENDS.sub("\n", code) if _LINE_END in code else code)


def tidy_code(code: str) -> str:
    """The code with its indentation and inner blank lines, and with no space at the ends of lines."""
    return "\n".join(map(str.rstrip, code.replace("\xa0", " ").splitlines())).strip("\n")


def text_of(element: Element, most_pieces: int | None = None) -> str:
    """An element's text, broken where a browser would break it. Long texts may be cut after `most_pieces` nodes."""
    if next(element.iter_elements(_PADDED), None):
        return " ".join(islice(element.strings, most_pieces))
    return element.to_text()


def tidy_lines(text: str) -> str:
    """The text without blank lines, and with single spaces between words."""
    return "\n".join(filter(None, map(" ".join, map(str.split, text.splitlines()))))
