"""The rows of an export: one for each page or section, and one for each page that has gone."""

from collections.abc import Iterator
from typing import NamedTuple, Protocol

from msgspec import Struct
from msgspec.structs import astuple

from gleanery import urls
from gleanery.facets.schema import numbers
from gleanery.markdown import markdown_sections, to_markdown
from gleanery.records import Entry, Facets
from gleanery.structure import Structure

_StoredPage = tuple[Entry, str, Structure]


class PageStore(Protocol):
    """What an export reads of a snapshot."""

    def lease(self) -> None: ...

    def structured_pages(self) -> Iterator[_StoredPage]: ...

    def structured_page(self, url: str) -> _StoredPage | None: ...


class Exported(Struct, frozen=True):
    """One searchable page, as an export gives it."""

    url: str
    title: str
    text: str
    site: str
    lang: str
    date: str | None
    relevance: float
    facets: Facets
    topics: tuple[str, ...]
    filetype: str
    numbers: dict[str, float]
    """The quantities that the page states about itself, such as its price."""


class ExportedMarkdown(Exported, frozen=True):
    markdown: str


class ExportedSection(Struct, frozen=True):
    url: str
    link: str
    title: str
    section: list[str]
    """The headings above it, outermost first."""
    markdown: str


class Deleted(Struct, frozen=True):
    url: str
    deleted: bool = True


class Rows(NamedTuple):
    """The rows of an export are made as they are read. A table needs the names of their fields beforehand."""

    columns: tuple[str, ...]
    rows: Iterator[Struct]


def exported(entry: Entry, text: str) -> Exported:
    about = urls.host(entry.url), entry.lang, entry.date or None, entry.relevance, entry.facets, entry.topics
    return Exported(entry.url, entry.title, text, *about, entry.filetype, numbers(entry))


def select(
    store: PageStore, markdown: bool = False, sections: bool = False, changes: list[tuple[str, bool]] | None = None
) -> Rows:
    """`changes` limits the rows to some URLs, each with whether to say so if it has gone."""
    shape = ExportedSection if sections else ExportedMarkdown if markdown else Exported

    def rows_of(entry: Entry, text: str, structure: Structure) -> Iterator[Struct]:
        if sections:
            parts = [(part.link, part.path, part.markdown) for part in markdown_sections(entry.url, text, structure)]
            for link, path, words in parts or [(entry.url, [], "")]:  # a record may have no text
                yield ExportedSection(entry.url, link, entry.title, path, words)
        elif markdown:
            yield ExportedMarkdown(*astuple(exported(entry, text)), to_markdown(entry.url, text, structure))  # type: ignore[call-arg]
        else:
            yield exported(entry, text)

    def changed_rows(changes: list[tuple[str, bool]]) -> Iterator[Struct]:
        store.lease()
        for url, was_held in changes:
            # A page that is now another's copy has gone, though its URL may still find that other.
            if (page := store.structured_page(url)) and urls.key(page[0].url) == urls.key(url):
                yield from rows_of(*page)
            elif was_held:
                yield Deleted(url)

    if changes is None:
        return Rows(shape.__struct_fields__, (row for page in store.structured_pages() for row in rows_of(*page)))
    return Rows((*shape.__struct_fields__, "deleted"), changed_rows(changes))
