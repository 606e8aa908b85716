"""Finds how far each heading and term reaches, and the fragment by which a browser would open the page at it."""

from functools import cached_property
from itertools import islice
from typing import cast

from msgspec import Struct
from turbohtml import Element, Node, Text

from gleanery.extract.layout import HEADING_RANKS, Layout, Part
from gleanery.structure import BlockKind, Section

_SHORTEST_BODY = 40  # characters; less beside a heading is a date or a button
_LONGEST_PRELUDE = 40  # characters that may stand between an anchor and its title
_MOST_LEVELS, _MOST_SIBLINGS = 6, 8
_HEADING, _TERM = BlockKind.HEADING.value, BlockKind.TERM.value
_NAMED = "[id], a[name]"


class _Scope(Struct, gc=False):
    """The blocks under one title."""

    start: int
    end: int
    rank: int
    """0 for a term."""
    box_end: int
    """The end of the smallest box that the title opens and that has a body, or 0."""
    element: Element


def sections(layout: Layout, titles: list[Part], ends: list[int]) -> tuple[Section, ...]:
    """A section for each heading and term. Block i of the layout ends at `ends[i + 1]` in the text."""
    if not titles:
        return ()
    anchors, found = _Anchors(titles[0][1]), list[Section]()
    for scope in _scopes(layout, titles, ends):
        start, anchor = ends[scope.start] + 1, anchors.of(scope.element)
        if not anchor and not scope.rank and found and found[-1].start == ends[scope.start - 1] + 1:
            anchor = found[-1].anchor  # a title on the line above, such as another form of this term
        found.append(Section(start, ends[scope.end], _HEADING if scope.rank else _TERM, anchor))
    return tuple(found)


def _scopes(layout: Layout, titles: list[Part], ends: list[int]) -> list[_Scope]:
    """A heading reaches to the next of its rank, and a term to the end of its descriptions.

    Ranks mislead where notes and cards have headings of their own. So a heading that opens a box reaches no further
    than the box, and does not end a section whose own box holds it.
    """
    title_ends = {start: end for _, _, start, end in titles}
    opened: dict[int, list[int]] = {start: [] for start in title_ends}
    for box in layout.boxes:
        if box.start in opened and ends[box.end] - ends[title_ends[box.start]] >= _SHORTEST_BODY:
            opened[box.start].append(box.end)
    descriptions = {start: end for tag, _, start, end in layout.parts if tag == "dd" and start < end}
    scopes: list[_Scope] = []
    around: list[_Scope] = []
    for tag, element, start, title_end in titles:
        while around and around[-1].end <= start:
            around.pop()
        rank, end, box_end = HEADING_RANKS.get(tag, 0), len(layout.blocks), 0
        if rank:
            box_end = min(opened[start], default=0)
            while around and around[-1].rank >= rank and not 0 < box_end <= around[-1].box_end:
                around.pop().end = start
            if around and box_end:
                end = max(opened[start])
        else:
            end = title_end
            while end in descriptions:
                end = descriptions[end]
        scopes.append(_Scope(start, min(end, around[-1].end) if around else end, rank, box_end, element))
        around.append(scopes[-1])
    return scopes


class _Anchors:
    """Knows which element each fragment leads to: the first with that id, or else the first `<a>` of that name."""

    def __init__(self, element: Element) -> None:
        *_, self._document = element.ancestors
        ids = cast(list[str], self._document.xpath("//@id"))
        self._ids_differ = len(set(ids)) == len(ids)

    @cached_property
    def _targets(self) -> dict[str | None, Element]:
        by_name = {link.attr("name"): link for link in reversed(self._document.select("a[name]"))}
        return by_name | {named.attr("id"): named for named in reversed(self._document.select("[id]"))}

    def of(self, title: Element) -> str:
        """The name of the title, of something in it, of a box that it opens, or of an empty element just before."""
        if name := self._name(title) or self._name_within(title):
            return name
        node, prelude = title, 0
        for _ in range(_MOST_LEVELS):
            nearest, siblings = "", 0
            for sibling in node.previous_siblings:
                if isinstance(sibling, Element):
                    prelude += len(sibling.text.strip())
                    if not prelude and not nearest:
                        nearest = self._name(sibling) or self._name_within(sibling)
                    siblings += 1
                elif isinstance(sibling, Text):
                    prelude += len(sibling.data.strip())
                if prelude > _LONGEST_PRELUDE or siblings > _MOST_SIBLINGS:
                    return nearest
            if not isinstance(parent := node.parent, Element) or parent.tag == "body":
                return nearest
            if name := self._name(parent) or nearest:
                return name
            node = parent
        return ""

    def _name(self, element: Element) -> str:
        if (name := element.attr("id")) and (self._ids_differ or self._targets.get(name) == element):
            return name
        return name if (name := element.attr("name")) and self._targets.get(name) == element else ""

    def _name_within(self, node: Node) -> str:
        return next(filter(None, map(self._name, islice(node.select(_NAMED), _MOST_SIBLINGS))), "")
