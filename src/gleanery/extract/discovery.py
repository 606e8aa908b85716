"""Which URLs does a sitemap, a sitemap index or a feed list?"""

import io
import re
import zlib
from xml.parsers import expat

from msgspec import Struct

from gleanery import urls
from gleanery.extract.days import first_day
from gleanery.extract.formats import first_tag

MAX_DECODED = 50 << 20
_GZIP = b"\x1f\x8b"
_SITEMAP_ROOTS = (b"urlset", b"sitemapindex")
_FEED_ROOTS = (b"rss", b"feed", b"rdf")
_URL_LINES = re.compile(rb"(?:\xef\xbb\xbf)?\s*+(?:https?://[^\s<]++\s*+){1,5}+(?:$|https?://)")
_DEEPEST = 100


class ListedUrl(Struct, frozen=True, gc=False):
    """One entry of a sitemap or a feed."""

    url: str
    date: str = ""
    """The day of the last change as YYYY-MM-DD, if it is given."""


class UrlList(Struct, frozen=True):
    """The pages and the further sitemaps that one file lists."""

    pages: tuple[ListedUrl, ...] = ()
    sitemaps: tuple[str, ...] = ()
    problem: str = ""
    """Why the file could not be read to its end. What came before the fault is listed."""


def is_listing(body: bytes) -> bool:
    """Whether an uncompressed body begins like a sitemap or a feed. It reads too little for HTML to notice."""
    return _root(body) in _SITEMAP_ROOTS + _FEED_ROOTS or bool(_URL_LINES.match(body, 0, 1 << 14))


def listed(body: bytes, url: str, content_type: str = "") -> UrlList | None:
    """What the body lists, or None if it is not such a list. The declared type gives only the charset."""
    # A gzipped file may be gzipped again for transfer, by a server that does not say so.
    for _ in range(2):
        if body.startswith(_GZIP):
            try:
                body = zlib.decompressobj(wbits=31).decompress(body, MAX_DECODED + 1)
            except zlib.error:
                return None
    if not is_listing(body):
        return None
    if len(body) > MAX_DECODED:
        return UrlList(problem=f"it is over {MAX_DECODED >> 20} MiB when decoded")
    root = _root(body)
    if not root:
        return _lines(body)
    xml = body[body.index(b"<") :]
    return _Sitemap(url).read(xml) if root in _SITEMAP_ROOTS else _feed(xml, url, content_type)


def _root(body: bytes) -> bytes:
    return first_tag(body).rpartition(b":")[2]


def _lines(body: bytes) -> UrlList:
    lines = body.decode("utf-8-sig", "replace").splitlines()
    return UrlList(tuple(ListedUrl(url) for line in lines if (url := urls.normalise(line))))


def _feed(xml: bytes, url: str, content_type: str) -> UrlList | None:
    import feedparser

    # Told of no XML type, feedparser would read a feed that declares no encoding as Latin-1.
    headers = {"content-location": url, "content-type": "application/xml;" + content_type.partition(";")[2]}
    try:
        # Given bytes rather than a stream, feedparser would try them as a file name.
        feed = feedparser.parse(
            io.BytesIO(xml),
            response_headers=headers,
            sanitize_html=False,
            resolve_relative_uris=False,
        )
    except Exception as error:  # its handlers for extensions raise whatever odd values lead to
        return UrlList(problem=f"the feed is malformed: {error}")
    if not feed.get("version") and not feed.entries:
        return None
    pages = []
    for entry in feed.entries:
        if entry.get("link") and (target := urls.resolve(url, entry.link)):
            # An entry's own `get` warns when it stands one date in for another.
            moment = dict.get(entry, "updated_parsed") or entry.get("published_parsed")
            pages.append(ListedUrl(target, first_day(["{}-{:02}-{:02}".format(*moment)] if moment else [])))
    return UrlList(tuple(pages))


class _Sitemap:
    """Reads a sitemap as a stream. Expat loads no external entity unless it is given a handler for them."""

    def __init__(self, url: str) -> None:
        self._url = url
        self._pages: list[ListedUrl] = []
        self._sitemaps: list[str] = []
        self._depth = 0
        self._text: list[str] = []
        self._fields: dict[str, str] = {}
        self._days: dict[str, str] = {}

    def read(self, xml: bytes) -> UrlList:
        parser = expat.ParserCreate()
        parser.buffer_text = True
        parser.StartElementHandler = self._open
        parser.EndElementHandler = self._close
        parser.CharacterDataHandler = self._text.append
        problem = ""
        try:
            parser.Parse(xml, True)
        except (expat.ExpatError, ValueError, LookupError) as error:
            problem = f"the XML is malformed: {error}"
        return UrlList(tuple(self._pages), tuple(self._sitemaps), problem)

    def _open(self, name: str, attributes: dict[str, str]) -> None:
        self._depth += 1
        self._text.clear()
        if self._depth > _DEEPEST:
            raise ValueError(f"it nests over {_DEEPEST} elements deep")

    def _close(self, name: str) -> None:
        self._depth -= 1
        name = name.rpartition(":")[2]
        # An image or a video has a <loc> too, one level further in.
        if self._depth == 2:
            self._fields.setdefault(name, "".join(self._text).strip())
        elif self._depth == 1:
            location, changed = self._fields.get("loc"), self._fields.get("lastmod", "")[:10]
            self._fields.clear()
            if location and (url := urls.resolve(self._url, location)):
                if name == "sitemap":
                    self._sitemaps.append(url)
                elif name == "url":
                    if changed not in self._days:
                        self._days[changed] = first_day([changed])
                    self._pages.append(ListedUrl(url, self._days[changed]))
