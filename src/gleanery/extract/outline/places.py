"""Where an element stands in its page, as far as its ancestors tell."""

import re
from functools import lru_cache
from itertools import islice
from zlib import crc32

from msgspec import Struct
from turbohtml import Element

from gleanery.extract.hints import CONCEALED_TAG, UNDISPLAYED_TAG

_MOST_COLUMNS = 40
_MOST_TELLING_CLASSES = 4
"""An element with more classes lists its content's own tags in them, and says nothing of its links."""

_FURNITURE_TAGS = frozenset({"nav", "aside", "footer"})
_HEADINGS = frozenset({"h1", "h2", "h3", "h4", "h5", "h6"})
_UNSTEADY_TAGS = frozenset({"html", "body", "article", "li", "tr"})
"""Their classes tend to describe one page or one record, not the template."""

_FURNITURE = re.compile(
    r"(?:^| )(?:(?:site|page|main|left|right|primary)[-_]?)?(?:side-?bar|navbar|footer|navigation)(?: |$)"
)
_OTHER_ITEMS = re.compile(
    r"(?:^|[ _-])(?:related|similar|recommend\w*|up-?sells?|cross-?sells?|mini[-_]?cart)(?:[ _-]|$)"
)
_SELECTED = re.compile(r"(?:^|[ _-])(?<!not-)(?:active|selected|current|checked|chosen|applied)(?: |$|-cat)")
_STATE = re.compile(r"active|selected|current|checked|chosen|odd|even|first|last|alt|open|sticky|^(?:is|has)-")
_ATTRIBUTE = re.compile(r"(?:^|[ _-])(tag|category|author|genre|(?<!navbar-)brand)(?:s|list|cloud|links)?(?:[ _-]|$)")
_CATEGORY = re.compile(r"\bcategories|\bcat(?:[-_]?(?:links|item))")
_FILTER = re.compile(r"facet|filter|refine|taxonom")


class Place(Struct, eq=False, gc=False):
    """A place is an element, with what it and its ancestors say about the links in it."""

    element: Element
    parent: "Place | None"
    shape: int
    hint: str = ""
    column: str = ""
    """The heading of the table column."""
    furniture: bool = False
    trail: bool = False
    pager: bool = False
    headline: bool = False
    selected: bool = False
    is_next: bool = False
    """Its `rel` says that it leads to the next page."""
    of_others: bool = False
    """It is in a box that shows other items."""


class Places:
    """The places of one page. Each ancestor is read once, however many links lie below it."""

    def __init__(self) -> None:
        self._known: dict[Element, Place] = {}
        self._columns: dict[Element, list[str]] = {}

    def of(self, element: Element) -> Place:
        """The element's place. The parser bounds the depth of the recursion."""
        if type(parent := element.parent) is not Element:
            return Place(element, None, 0)
        if (above := self._known.get(parent)) is None:
            above = self._known[parent] = self.of(parent)
        tag, attr = element.tag, element.attr
        style = _style(tag, attr("class"), attr("id"), attr("rel" if tag == "a" else "role"))
        shape, column = crc32(style.step, above.shape), above.column
        if tag == "td":
            column = self._column(element)
            shape = crc32(column.encode(), shape)
        return Place(
            element,
            above,
            shape,
            "" if tag in ("article", "main") else above.hint if above.hint and style.is_vague else style.hint,
            column,
            style.furniture or (above.furniture and tag not in ("main", "h1")),
            style.trail or above.trail or (tag == "nav" and "readcrumb" in (element.attr("aria-label") or "")),
            style.pager or above.pager,
            style.headline or above.headline,
            style.selected,
            style.is_next,
            style.of_others or (above.of_others and tag not in ("main", "h1")),
        )

    def _column(self, cell: Element) -> str:
        if (table := cell.closest("table")) is None:
            return ""
        if (names := self._columns.get(table)) is None:
            row = next(table.iter_elements("tr"), table)
            cells = [child for child in row.children if isinstance(child, Element)]
            headed = all(child.tag == "th" for child in cells)
            names = self._columns[table] = [" ".join(child.text.split()) for child in cells] if headed else []
        if not names:
            return ""
        index = sum(isinstance(node, Element) for node in islice(cell.previous_siblings, 2 * _MOST_COLUMNS))
        return names[index] if index < len(names) else ""


class _Style(Struct, frozen=True):
    step: bytes
    hint: str = ""
    is_vague: bool = True
    """The hint names no attribute, so an ancestor's is better."""
    furniture: bool = False
    trail: bool = False
    pager: bool = False
    headline: bool = False
    selected: bool = False
    is_next: bool = False
    of_others: bool = False


@lru_cache(maxsize=8192)
def _style(tag: str, classes: str | None, identifier: str | None, role: str | None) -> _Style:
    names = (classes or "").lower().split()
    steady = "" if tag in _UNSTEADY_TAGS else next((name for name in names if not _STATE.search(name)), "")
    relation = role if role in ("tag", "category", "category tag", "author") else ""
    step = f"/{tag}.{re.sub(r'[0-9]+', '', steady)}{relation}".encode()
    if tag in (CONCEALED_TAG, UNDISPLAYED_TAG):
        step = b""  # a menu has one shape, folded or not
    if tag == "body":
        return _Style(step)
    if tag == "section" or "section" in names:
        identifier = None  # it spells out a heading
    words = " ".join((*names, identifier or "", role or "")).lower()
    hint = _hint(words) if len(names) <= _MOST_TELLING_CLASSES else ""
    is_related = _OTHER_ITEMS.search(words) is not None
    return _Style(
        step,
        hint=hint,
        is_vague=hint in ("", "filter"),
        furniture=is_related or tag in _FURNITURE_TAGS or _FURNITURE.search(words) is not None,
        trail="crumb" in words,
        pager=any(word in words for word in ("pagin", "pager", "paging", "pagenav", "page-n", "page-link", "pages")),
        headline=tag in _HEADINGS,
        selected=_SELECTED.search(words) is not None,
        is_next="next" in (role or ""),
        of_others=is_related and not hint,  # "related-tags" are the page's own
    )


def _hint(words: str) -> str:
    if _CATEGORY.search(words):
        return "category"
    if named := _ATTRIBUTE.search(words):
        return named[1]
    return "filter" if _FILTER.search(words) else ""
