"""The text of a PDF file."""

from contextlib import closing

import pypdfium2
from msgspec import Struct

from gleanery.extract.layout import tidy_lines
from gleanery.records import Rejection

MAX_PAGES = 1_000
_HYPHEN_AT_LINE_END = dict.fromkeys((0x02, 0xFFFE))  # PDFium joins the halves of such a word with one of these


class Pdf(Struct, frozen=True):
    text: str
    title: str
    subject: str
    created: str
    """As YYYYMMDD."""


def read_pdf(body: bytes) -> Pdf | Rejection:
    """The text of the first `MAX_PAGES` pages, and what the file says of itself."""
    try:
        with closing(pypdfium2.PdfDocument(body)) as document:
            pages = [_page_text(document, number) for number in range(min(len(document), MAX_PAGES))]
            title, subject, created = map(document.get_metadata_value, ("Title", "Subject", "CreationDate"))
    except (pypdfium2.PdfiumError, UnicodeDecodeError) as error:
        return Rejection("unreadable", f"the PDF is damaged or locked: {error}")
    text = tidy_lines("\n".join(pages).translate(_HYPHEN_AT_LINE_END))
    if not text:
        return Rejection("no text", "the PDF holds only images")
    return Pdf(text, title, subject, created.removeprefix("D:")[:8])


def _page_text(document: pypdfium2.PdfDocument, number: int) -> str:
    with closing(document[number]) as page, closing(page.get_textpage()) as text:
        return str(text.get_text_range())
