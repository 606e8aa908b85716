"""The schema lists the fields that Tantivy holds of a page, and says how a page fills them."""

import re
from collections.abc import Iterator
from typing import Literal, NamedTuple
from urllib.parse import unquote

import tantivy
from msgspec import Struct

from gleanery import urls
from gleanery.index.analysis import Analyser
from gleanery.index.chunks import Chunk, chunks_of
from gleanery.index.names import heading_names, link_names, section_names, title_names, value_names
from gleanery.index.signatures import packed_codes, signatures
from gleanery.index.table import day_number, facet_values
from gleanery.index.terms import codes_in, stems_in, units_in
from gleanery.records import Content, Entry
from gleanery.words import fold

Field = Literal["words", "stems", "title", "names", "suggestions", "facets", "address"]
SEPARATOR = "\x1f"
"""Stands between a facet's name and its value, and between a folded title and the title."""
SUGGESTION_KEY = 16
"""A title is filed under so many of its folded characters."""

_TITLE_REPEATS, _ANCHOR_REPEATS = 3, 2
"""Counting a zone's words several times in one bag is BM25F (Robertson, Zaragoza and Taylor 2004)."""
_LONGEST_SUGGESTION = 80
_LONG_LINE = 16
_FILE_NAME = re.compile(r"/(?!index\.|default\.)(?!\d+/?$)([^/]{2,}?)(?:\.(?:s?html?|php|aspx?)|/)?$")


def _schema() -> tantivy.Schema:
    builder = tantivy.SchemaBuilder()
    builder.add_text_field("words", tokenizer_name="whitespace", index_option="position")
    builder.add_text_field("stems", tokenizer_name="whitespace", index_option="freq")
    builder.add_text_field("title", tokenizer_name="whitespace", index_option="freq")
    builder.add_text_field("names", tokenizer_name="whitespace", index_option="basic")
    builder.add_text_field("suggestions", tokenizer_name="raw", index_option="basic")
    builder.add_text_field("facets", tokenizer_name="raw", index_option="basic")
    builder.add_text_field("address", tokenizer_name="raw", index_option="basic")
    builder.add_integer_field("key", indexed=True)
    builder.add_integer_field("day", fast=True)
    return builder.build()


SCHEMA = _schema()


class Pattern(Struct, frozen=True, array_like=True, gc=False, cache_hash=True):
    """A pattern is a term of one field, or several that must stand in a row."""

    field: Field
    terms: tuple[str, ...]
    slop: int = 0
    """How many positions out of place the terms may be."""


class Analysed(NamedTuple):
    """An analysed page is all that a segment keeps of its words."""

    document: tantivy.Document
    chunks: list[Chunk]
    signatures: bytes
    codes: bytes
    """The `packed_codes` of its bag of stems."""


def address(url: str) -> str:
    """A URL without its scheme, which is what `site:` looks at."""
    return url.partition("://")[2]


def analyse(entry: Entry, content: Content, analyser: Analyser) -> Analysed:
    chunks = list(chunks_of(content))
    body = list(map(analyser.analyse, _without_repeats(chunks)))
    values = (value for values in entry.facets.values() for value in values)
    contents = (chunk.text[start:end] for chunk in chunks for start, end in chunk.contents)
    zones = (entry.title, content.anchors, _file_name(entry.url), content.description, *values, *contents)
    title, anchors, *others = map(analyser.analyse, zones)
    text, headings = b"".join(body), analyser.analyse(content.headings)
    outside = b"".join([title * _TITLE_REPEATS, anchors * _ANCHOR_REPEATS, headings, *others])
    codes = list(map(codes_in, body))
    chunk_names = [_names_in(chunk) for chunk in chunks]

    fields = _labelled(entry)
    # No phrase runs from one value of a field into the next.
    for zone in (title, anchors, *others, text):
        fields.add_text("words", units_in(zone))
    fields.add_text("stems", stems_in(outside) + stems_in(text))
    fields.add_text("title", stems_in(title))
    names = title_names(entry.title).union(*map(value_names, entry.facets.values()))
    names.update(link_names(content.anchors, names))
    if not content.structure.sections:
        names.update(*map(heading_names, content.headings.splitlines()))
    fields.add_text("names", " ".join(sorted(names.union(*chunk_names))))
    signed = [own + packed_codes(" ".join(named).encode()) for own, named in zip(codes, chunk_names, strict=True)]
    return Analysed(fields, chunks, signatures(signed) if chunks[1:] else b"", b"".join([codes_in(outside), *codes]))


def _without_repeats(chunks: list[Chunk]) -> Iterator[str]:
    """The text of each chunk, less the long lines that the page has had before. Generated manuals have many."""
    seen: set[str] = set()
    for chunk in chunks:
        lines = []
        for line in chunk.without_contents().split("\n"):
            if line not in seen:
                lines.append(line)
                if len(line) >= _LONG_LINE:
                    seen.add(line)
        yield "\n".join(lines)


def _names_in(chunk: Chunk) -> set[str]:
    titled = (section for section in chunk.sections if section.kind)
    return {name for section in titled for name in section_names(section, chunk.title(section))}


def _labelled(entry: Entry) -> tantivy.Document:
    fields = tantivy.Document()
    if 0 < len(entry.title) <= _LONGEST_SUGGESTION:
        fields.add_text("suggestions", fold(entry.title)[:SUGGESTION_KEY] + SEPARATOR + entry.title)
    for name, value in facet_values(entry):
        fields.add_text("facets", name + SEPARATOR + value)
    fields.add_text("address", address(entry.url))
    fields.add_integer("key", urls.key(entry.url))
    fields.add_integer("day", day_number(entry.date))
    return fields


def _file_name(url: str) -> str:
    found = _FILE_NAME.search(urls.target(url).partition("?")[0])
    return unquote(found[1]) if found else ""
