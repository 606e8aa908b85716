"""An outline is a page reduced to its groups of links. Extraction records it, and facet mining reads it."""

from msgspec import Struct, msgpack

_VERSION = b"\x02"

QUANTITIES = ("price", "currency", "minutes", "year")
"""The declared facts that measure an item, or give the unit, where all others sort it."""


class Anchor(Struct, frozen=True, array_like=True, gc=False, cache_hash=True):
    """An anchor is one link of a group."""

    url: str
    text: str
    """What the reader sees. A count beside it is appended in brackets, however the page wrote it."""
    selected: bool = False
    """The choice is in force on this page, so the link undoes it or leads nowhere new."""


class Group(Struct, frozen=True, array_like=True, gc=False):
    """A group is the links within the host that stand alike under one label: a list, a menu or a row of tags."""

    shape: int
    """A digest of the tags and classes above the links. Pages of one template share it."""
    anchors: tuple[Anchor, ...]
    label: str = ""
    """The heading, legend or caption that introduces the links."""
    hint: str = ""
    """What class names and the like call them: an attribute's name, or just "filter"."""
    weight: int = 0
    """Characters of text in the rows or cards that hold the links."""
    furniture: bool = False
    """In navigation, a sidebar, a footer or a box of recommendations."""
    trail: bool = False
    """Breadcrumbs."""
    control: bool = False
    """The options of a <select>, check boxes or radio buttons."""
    cards: bool = False
    """The links are headlines or pictures, rather than bare lines."""
    of_others: bool = False
    """In a box of related items, so that any tags among the links are those items', and not the page's."""


class Outline(Struct, frozen=True, array_like=True, gc=False):
    """An outline is all that mining needs of one page's markup."""

    groups: tuple[Group, ...] = ()
    headings: tuple[str, ...] = ()
    """The first few that are not links, from the highest rank down."""
    unlinked: int = 0
    """Characters of text that are in no link."""
    pages: tuple[str, ...] = ()
    """The other pages of the same list, as its pager offers them."""
    next: str = ""
    """Where "next" leads: to the next page of a list, or to the next chapter of a book."""


def pack(outline: Outline) -> bytes:
    return _VERSION + msgpack.encode(outline)


def unpack(packed: bytes) -> Outline:
    """The outline in `Page.outline`. It is empty if the page has none, or one in another format."""
    return _decoder.decode(packed[1:]) if packed.startswith(_VERSION) else Outline()


_decoder = msgpack.Decoder(Outline)
