"""The schema lists the fields that Tantivy holds of a page, and says how a page fills them."""

import re
import zlib
from typing import Literal, NamedTuple
from urllib.parse import unquote

import msgspec
import tantivy
from msgspec import Struct

from gleanery import urls
from gleanery.index.analysis import Analyser
from gleanery.index.names import heading_names, title_names
from gleanery.index.sections import SectionTable
from gleanery.index.table import day_number, facet_values
from gleanery.records import Content, Entry
from gleanery.structure import InlineLink, Structure
from gleanery.words import fold

Field = Literal["words", "stems", "title", "names", "suggestions", "facets", "address"]
SEPARATOR = "\x1f"
"""Stands between a facet's name and its value, and between a folded title and the title."""

_TITLE_REPEATS, _ANCHOR_REPEATS = 3, 2
"""Counting a zone's words several times in one bag is BM25F (Robertson, Zaragoza and Taylor 2004)."""
_LONGEST_SUGGESTION = 200
_FILE_NAME = re.compile(r"/(?!index\.|default\.)([^/]+?)(?:\.(?:s?html?|php|aspx?)|(\.\w{2,5}))$")


def _schema() -> tantivy.Schema:
    builder = tantivy.SchemaBuilder()
    builder.add_text_field("words", tokenizer_name="whitespace", index_option="position")
    builder.add_text_field("stems", tokenizer_name="whitespace", index_option="freq")
    builder.add_text_field("title", tokenizer_name="whitespace", index_option="freq")
    builder.add_text_field("names", tokenizer_name="whitespace", index_option="basic")
    builder.add_text_field("suggestions", tokenizer_name="raw", index_option="basic")
    builder.add_text_field("facets", tokenizer_name="raw", index_option="basic", fast=True)
    builder.add_text_field("address", tokenizer_name="raw", index_option="basic")
    builder.add_integer_field("key", indexed=True)
    builder.add_integer_field("day", fast=True)
    builder.add_bytes_field("stored", stored=True)
    return builder.build()


SCHEMA = _schema()


class Pattern(NamedTuple):
    """A pattern is a term of one field, or several that must stand in a row."""

    field: Field
    terms: tuple[str, ...]
    slop: int = 0
    """How many positions out of place the terms may be."""


class _Rest(Struct, frozen=True, array_like=True):
    headings: str
    anchors: str
    lines: bytes
    links: tuple[InlineLink, ...]


class StoredPage(Struct, frozen=True, array_like=True):
    """A stored page is a page's `Content`, in a form that is quick to cut a snippet from."""

    text: str
    description: str
    sections: SectionTable
    rest: bytes
    """What no search reads, compressed harder than Tantivy would."""

    @classmethod
    def of(cls, content: Content) -> "StoredPage":
        structure = content.structure
        rest = msgspec.msgpack.encode(_Rest(content.headings, content.anchors, structure.lines, structure.links))
        sections = SectionTable.of(content.text, structure.sections)
        return cls(content.text, content.description, sections, zlib.compress(rest, 3))

    def content(self) -> Content:
        rest = msgspec.msgpack.decode(zlib.decompress(self.rest), type=_Rest)
        structure = Structure(self.sections.sections(), rest.lines, rest.links)
        return Content(self.text, rest.headings, self.description, rest.anchors, structure)


def name_term(name: int) -> str:
    return f"{name:x}"


def address(url: str) -> str:
    """A URL without its scheme, which is what `site:` looks at."""
    return url.partition("://")[2]


def document(entry: Entry, content: Content, analyser: Analyser) -> tuple[tantivy.Document, str]:
    """A page as Tantivy takes it, and its bag of stems. No phrase runs from one value of `words` into the next."""
    stored, fields = StoredPage.of(content), tantivy.Document()
    values = [value for values in entry.facets.values() for value in values]
    zones = [entry.title, _file_name(entry.url), content.anchors, content.text, content.description, *values]
    units, (title, file_name, anchors, *others) = zip(*map(analyser.analyse, zones), strict=True)
    headings = analyser.analyse(content.headings)[1]
    bag = " ".join([*[title] * _TITLE_REPEATS, *[anchors] * _ANCHOR_REPEATS, file_name, headings, *others])
    for zone in filter(None, units):
        fields.add_text("words", zone)
    fields.add_text("stems", bag)
    fields.add_text("title", title)

    names = title_names(entry.title).union(memoryview(stored.sections.names).cast("I"))
    if not content.structure.sections:
        names.update(*map(heading_names, content.headings.splitlines()))
    fields.add_text("names", " ".join(map(name_term, sorted(names))))
    if 0 < len(entry.title) <= _LONGEST_SUGGESTION:
        fields.add_text("suggestions", fold(entry.title) + SEPARATOR + entry.title)
    for name, value in facet_values(entry):
        fields.add_text("facets", name + SEPARATOR + value)
    fields.add_text("address", address(entry.url))
    fields.add_integer("key", urls.key(entry.url))
    fields.add_integer("day", day_number(entry.date))
    fields.add_bytes("stored", msgspec.msgpack.encode(stored))
    return fields, bag


def _file_name(url: str) -> str:
    found = _FILE_NAME.search(urls.target(url).partition("?")[0])
    return unquote(found[1] + (found[2] or "")) if found else ""
