"""Defines the values that the stages hand to one another."""

from collections.abc import Iterable
from enum import IntFlag, auto
from typing import Literal

from msgspec import Struct

from gleanery.structure import Structure

Facets = dict[str, tuple[str, ...]]
"""Attribute name to values."""

REDIRECTS = frozenset({301, 302, 303, 307, 308})

_WIRE_HEADERS = frozenset({b"content-encoding", b"transfer-encoding", b"content-length"})

DOCUMENT_TYPE = "application/vnd.gleanery.document+json"
"""The type of an imported capture whose body is a `Page` already."""


class Capture(Struct, frozen=True):
    """A capture is one reply from the web, or one imported file. Its body is free of transfer and content codings."""

    url: str
    fetched_at: float
    status: int
    headers: tuple[tuple[str, str], ...]
    body: bytes
    kind: Literal["response", "resource", "conversion"] = "response"
    """Fetched, imported or rendered in a browser, by the names of WARC's record types."""
    via: str = ""
    """The page whose link led here."""
    private: bool = False
    """It was fetched with credentials."""

    def header(self, name: str) -> str:
        """The first value of a header, named in lower case, or an empty string."""
        return next((value for key, value in self.headers if key.lower() == name), "")


def kept_headers(raw: Iterable[tuple[bytes, bytes]]) -> tuple[tuple[str, str], ...]:
    """A reply's headers for its capture, less those that would misdescribe a decoded body."""
    kept = (header for header in raw if header[0].lower() not in _WIRE_HEADERS)
    return tuple((name.decode(errors="replace"), value.decode(errors="replace")) for name, value in kept)


class Note(Struct, frozen=True):
    """A note is something learnt about a URL that has no body to store."""

    url: str
    fetched_at: float
    event: Literal["unchanged", "failed", "host down", "disallowed", "cloaked", "noindex", "deleted"]
    detail: str = ""


class Trait(IntFlag):
    """A trait is something that the markup says about a link."""

    NOFOLLOW = auto()  # rel=nofollow or ugc
    SPONSORED = auto()
    HIDDEN = auto()
    ADVERT = auto()
    FURNITURE = auto()  # in navigation, a footer or a sidebar
    IMAGE = auto()  # the anchor is the image's alt text
    BANNER = auto()
    PIXEL = auto()
    FRAME = auto()
    FEED = auto()
    NEXT = auto()  # the next page of the same list
    TRANSLATION = auto()  # this page in another language
    ACTION = auto()  # following it would change something, such as a cart


class Link(Struct, frozen=True, array_like=True, gc=False):
    """A link leads from a page to `url`, and `anchor` is its words."""

    url: str
    anchor: str = ""
    traits: int = 0
    """`Trait` bits, as a plain number: enum arithmetic is too slow for every link of every page."""
    offset: int = -1
    """Where the link stands in the page's main text, or -1 if it is outside it."""


class Page(Struct, frozen=True):
    """A page is all that one parse of a capture gives."""

    url: str
    title: str = ""
    text: str = ""
    """The main text. Each block begins a line, code keeps its indentation, and tabs part a table row's cells."""
    headings: str = ""
    description: str = ""
    """What the page says of itself outside its text: meta description and keywords, alt text."""
    lang: str = ""
    date: str = ""
    """The day of publication as YYYY-MM-DD, if it is known."""
    filetype: str = "html"
    links: tuple[Link, ...] = ()
    """One link per target, in page order; none when the page says nofollow."""
    broken_links: int = 0
    canonical: str = ""
    refresh: str = ""
    """Where the page at once sends its reader."""
    noindex: bool = False
    needs_script: bool = False
    hidden_text: str = ""
    """Text that is styled so that no reader sees it."""
    facets: Facets = {}
    """Attributes that the page declares, or that were imported with it."""
    outline: bytes = b""
    """The page's lists and menus, packed for facet mining."""
    structure: Structure = Structure()
    translations: tuple[tuple[str, str], ...] = ()
    """The language tag, in lower case, and the URL of each version that `hreflang` names. It may name this page."""
    titling: tuple[str, str] = ("", "")
    """The `<title>` as it is written and the headline that could replace it, to compare across the site."""
    is_list: bool = False
    """Its main text is mostly links, or teasers of other pages."""
    is_record: bool = False
    """The operator gave it as a record of fields, so it is neither a copy nor spam."""

    def context(self, link: Link, reach: int = 120) -> str:
        """The words on either side of a link, within its block."""
        if link.offset < 0:
            return ""
        before = self.text[max(0, link.offset - reach) : link.offset].rpartition("\n")[2]
        return before + self.text[link.offset : link.offset + len(link.anchor) + reach].partition("\n")[0]


class Rejection(Struct, frozen=True):
    """A rejection says why a URL was skipped, dropped or merged, with a short name to count by and the evidence."""

    reason: str
    detail: str = ""

    def __str__(self) -> str:
        return f"{self.reason}: {self.detail}" if self.detail else self.reason


class Entry(Struct, frozen=True):
    """An entry is what a build decided about one searchable page. It is small, and may change with every build."""

    url: str
    title: str
    lang: str
    date: str
    filetype: str
    facets: Facets
    digest: int
    """Changes when, and only when, the page's `Content` does."""
    changed_at: float
    """When this text was first captured."""
    checked_at: float
    """When the page was last fetched with success."""
    relevance: float = 1.0
    topics: tuple[str, ...] = ()
    authority: float = 0.0
    """Percentile of link rank, from 0 to 1."""
    spam: float = 0.0
    is_list: bool = False
    stale: bool = False
    """The last attempt to fetch it again failed."""
    copies: tuple[str, ...] = ()
    """The duplicates that this page stands for."""
    derived: Facets = {}
    """The filters that the engine works out itself, as the operator has corrected them: site, language, price..."""
    translation_of: str = ""
    """A digest that this page shares with its translations. Empty if it has none."""
    text_digest: int = 0
    """Changes when the page's own words do, whatever links to it."""


class Content(Struct, frozen=True):
    """A page's content is the words by which it is found, besides its title."""

    text: str
    headings: str = ""
    description: str = ""
    anchors: str = ""
    """The anchors of incoming links, one a line."""
    structure: Structure = Structure()
