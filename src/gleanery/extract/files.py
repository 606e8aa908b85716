"""Makes pages of the captures that are not HTML: PDFs, office files, Markdown, plain text and imported records."""

import re
from urllib.parse import unquote

import msgspec
import turbohtml
from msgspec.structs import replace

from gleanery import urls
from gleanery.extract import language, metadata
from gleanery.extract.assembly import assemble
from gleanery.extract.conversion import Conversion, Properties, from_markdown, from_plain_text
from gleanery.extract.days import first_day
from gleanery.extract.formats import MEDIA_TYPES
from gleanery.extract.layout import lay_out, tidy_lines
from gleanery.extract.links import LinkCollector, Resolver
from gleanery.extract.markup import decode, too_many_tags
from gleanery.extract.titles import file_title
from gleanery.records import Capture, Facets, Page, Rejection
from gleanery.structure import BlockKind, Section, Structure

_SPREADSHEETS = ("xlsx", "xls", "ods")
_URL_PARTS = re.compile(r"(?i)[/?&=;]|%2F")
_TITLE_WITHIN = 500  # characters from the start


class _Record(msgspec.Struct):
    """The body of an imported record."""

    url: str
    title: str = ""
    text: str = ""
    lang: str = ""
    date: str = ""
    facets: Facets = {}


def from_record(capture: Capture) -> Page:
    """The page of an imported record, whose text is kept as it was given."""
    record = msgspec.json.decode(capture.body, type=_Record)
    words = "\n".join([record.title, record.text, *(value for values in record.facets.values() for value in values)])
    lang = record.lang or language.detect(words)
    return Page(
        record.url, record.title, record.text, lang=lang, date=record.date, facets=record.facets, is_record=True
    )


def from_file(capture: Capture, filetype: str, max_links: int) -> Page | Rejection:
    """The page of a file of a type that `formats.sniff` gave. The readers of the larger formats load on first use."""
    directives = metadata.directives(capture.headers)
    page = Page(capture.url, filetype=filetype, noindex="noindex" in directives)
    if filetype == "pdf":
        from gleanery.extract.pdf import read_pdf

        if isinstance(pdf := read_pdf(capture.body), Rejection):
            return pdf
        return _described(replace(page, text=pdf.text, structure=pdf.structure), pdf.properties, capture)
    if isinstance(conversion := _convert(capture, filetype), Rejection):
        return conversion
    if rejection := too_many_tags(conversion.html.count("<")):
        return rejection
    page = _filled(page, conversion.html, 0 if "nofollow" in directives else max_links)
    if not page.text:
        return Rejection("no text", "the file is empty, or holds only images")
    return _described(page, conversion.properties, capture)


def _convert(capture: Capture, filetype: str) -> Conversion | Rejection:
    if filetype in ("txt", "md"):
        source = decode(capture.body, capture.header("content-type"))
        return from_markdown(source) if filetype == "md" else from_plain_text(source)
    from gleanery.extract.office import read_office

    return read_office(capture.body)


def _filled(page: Page, html: str, max_links: int) -> Page:
    document = turbohtml.parse(html, positions=False)
    assert document.root is not None
    layout = lay_out(document.root, unread=0)
    main = assemble(layout, [True] * len(layout.blocks))
    links = LinkCollector(page.url, Resolver(page.url), max_links)
    links.add_body(layout, main.offsets)
    # No fragment leads into a file that a browser downloads or shows as text.
    sections = tuple(replace(section, anchor="") for section in main.sections)
    return replace(
        page,
        text=main.text,
        description=metadata.description(metadata.Head(document), document),
        links=tuple(links.found.values()),
        structure=Structure(sections, main.lines, tuple(links.inline)),
    )


def _described(page: Page, properties: Properties, capture: Capture) -> Page:
    """The page with its title, headings, description, language and date."""
    headings = [section for section in page.structure.sections if section.kind == BlockKind.HEADING]
    heading, first_line = _top_heading(page, headings), page.text.partition("\n")[0]
    if page.filetype in _SPREADSHEETS:  # their headings name sheets, and their first lines columns
        heading = first_line = ""
    elif page.filetype in ("epub", "md") and properties.title:  # a person wrote it for this very text
        heading = properties.title
    name, last_segment = _name(capture), unquote(urls.target(page.url).partition("?")[0].rstrip("/").rpartition("/")[2])
    # Every page is found by the last part of its path, and a file that is served by a script by its own name too.
    about = properties.about[: metadata.LONGEST_DESCRIPTION], page.description, "" if name == last_segment else name
    return replace(
        page,
        title=file_title(properties.title, heading, first_line, page.text, name or last_segment),
        headings="\n".join(section.title(page.text) for section in headings),
        description=tidy_lines("\n".join(about)),
        lang=language.identify(page.text, capture.header("content-language")),
        date=first_day([properties.date], capture.fetched_at),
    )


def _name(capture: Capture) -> str:
    """The name under which a browser would save the file, or else one that its address holds."""
    if disposition := capture.header("content-disposition"):
        from email import message_from_string

        if name := message_from_string(f"Content-Disposition: {disposition}").get_filename():
            return metadata.one_line(name)
    parts = map(unquote, reversed(_URL_PARTS.split(urls.target(capture.url))))
    return next((part for part in parts if part.lower().endswith(tuple(MEDIA_TYPES))), "")


def _top_heading(page: Page, headings: list[Section]) -> str:
    """The first heading of the highest rank near the start."""
    near = [section for section in headings if section.start <= _TITLE_WITHIN]
    top = min(near, key=lambda section: page.structure.lines[page.text.count("\n", 0, section.start)], default=None)
    return top.title(page.text) if top else ""
