"""Finds where a page's own matter begins: its headline, the bylines around it, and whether a list follows."""

from collections.abc import Callable, Iterator

from gleanery import urls
from gleanery.extract.assembly import Assembly
from gleanery.extract.days import MAY_BE_DAY
from gleanery.extract.hints import Hint
from gleanery.extract.layout import HEADING_RANKS, Layout
from gleanery.extract.metadata import one_line
from gleanery.structure import BlockKind, InlineLink, Section

_BYLINES_ABOVE, _BYLINES_BELOW, _FURTHEST_BYLINE = 2, 6, 20  # blocks
_BYLINE = Hint.BYLINE.value
_LIST_SHARE, _ARCHIVE_SHARE = 0.6, 0.15
_HEADING = BlockKind.HEADING.value


class Opening:
    """Knows a page's headline, which is the `<h1>` in or nearest to the main text, and what stands around it."""

    def __init__(self, layout: Layout, main: Assembly, title: str) -> None:
        self._layout, self._main, self._title = layout, main, title
        offsets = main.offsets
        first = next((at for at, offset in enumerate(offsets) if offset >= 0), 0)
        tops = [(start, end) for tag, _, start, end in layout.parts if tag == "h1" and start < end]
        tops.sort(key=lambda top: (offsets[top[0]] < 0, abs(top[0] - first)))
        self._start = tops[0][0] if tops else first
        self._sections = [section for section in main.sections if section.kind == _HEADING]
        titles = [section.title(main.text) for section in self._sections]
        headlines = [one_line(layout.blocks[start]) for start, _ in tops[:2]]
        self.headlines = list(dict.fromkeys([*headlines, *titles[:2]]))
        """What may be the page's own title, the likeliest first."""
        is_own = tops and offsets[self._start] >= 0 and not layout.linked[self._start]
        self.own_headline = headlines[0] if is_own else ""
        """The `<h1>` of the main text, if it has one that is not a link, as a site's masthead would be."""
        self.subtitle = "".join(layout.blocks[self._start + 1 : self._start + 2])
        self.headings = "\n".join([*headlines[:1], *titles] if tops and offsets[self._start] < 0 else titles)
        """The headline and the headings of the main text, one to a line."""

    def bylines(self) -> Iterator[str]:
        """The blocks just below the headline, just above it, and named as bylines near it; but no code."""
        blocks, start = self._layout.blocks, self._start
        below = range(start + 1, min(start + 1 + _BYLINES_BELOW, len(blocks)))
        named = [
            at
            for box in self._layout.boxes
            if box.hints & _BYLINE and -_BYLINES_BELOW < box.start - start < _FURTHEST_BYLINE
            for at in range(box.start, box.end)[:_BYLINES_BELOW]
        ]
        places = (*below, *range(start - 1, -1, -1)[:_BYLINES_ABOVE], *named)
        near = [at for at in places if MAY_BE_DAY.search(blocks[at], 0, 200)]
        if near:
            others = {at for tag, _, at, _ in self._layout.parts if tag in ("pre", "h1")}
            yield from (blocks[at] for at in near if at not in others)

    def is_list(self, links: list[InlineLink], resolve: Callable[[str], str | None], own: tuple[str, str]) -> bool:
        """Whether the main text is mostly links, or its headings mostly lead to the site's other pages.

        An address such as `/tag/rye/` or `/2020/03/page/2/` needs less: some links, or one such heading.
        """
        linked = sum(link.end - link.start for link in links) / (len(self._main.text) or 1)
        if linked > _LIST_SHARE or (
            urls.is_archive(own[0]) and (linked > _ARCHIVE_SHARE or self._has_linked_heading())
        ):
            return True
        if not links:
            return False
        text, hosts = self._main.text, {urls.host(url) for url in own if url}
        hrefs = {link.start: link.href for link in links if text[link.end : link.end + 1] in ("\n", "")}
        teased = end = 0
        # A heading that leads home is a masthead.
        selves = {urls.without_index(each) for url in own if url for each in (url, urls.origin(url))}
        for section in self._sections:
            url = section.start >= end and section.start in hrefs and resolve(hrefs[section.start])
            if url and urls.without_index(url) not in selves and urls.host(url) in hosts and self._teases(section):
                teased, end = teased + section.end - section.start, section.end
        return teased > _LIST_SHARE * len(text)

    def _has_linked_heading(self) -> bool:
        blocks, linked = self._layout.blocks, self._layout.linked
        return any(
            linked[start] >= len(blocks[start]) and not heading.select_one('a[href^="#"]')
            for tag, heading, start, end in self._layout.parts
            if tag in HEADING_RANKS and self._start <= start < end
        )

    def _teases(self, section: Section) -> bool:
        """Whether a heading could be another page's title. A forum heads each post with a name, or its subject."""
        title = section.title(self._main.text)
        is_reply = bool(self.headlines) and title.endswith(f": {self.headlines[0]}")
        return (" " in title or not title.isascii()) and not is_reply and title not in self._title
