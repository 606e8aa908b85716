"""Turns Word, PowerPoint, Excel, OpenDocument, RTF and EPUB files into plain HTML, which is then read as any page is.

anydoc reads the formats, and bounds how far a file may unpack.
"""

from collections.abc import Iterable, Iterator
from html import escape

import anydoc

from gleanery.extract.conversion import Conversion
from gleanery.extract.office_packages import folded_cells, properties
from gleanery.records import Rejection

MAX_CELLS = 300_000
_TOO_MANY_CELLS = Rejection("too large", f"its tables have over {MAX_CELLS:,} cells")


def read_office(body: bytes) -> Conversion | Rejection:
    """The file's content and properties, or why it cannot be read."""
    if folded_cells(body) > MAX_CELLS:
        return _TOO_MANY_CELLS
    try:
        # As objects, a table's cells take most of a kilobyte each, so they are first counted in the cheaper Markdown.
        if anydoc.to_markdown_bytes(body, ocr="reject").count(" |") > MAX_CELLS:
            return _TOO_MANY_CELLS
        document = anydoc.to_document(body)
    except anydoc.EncryptedError:
        return Rejection("locked", "the file is encrypted")
    except anydoc.ResourceLimitError as error:
        return Rejection("too large", f"when unpacked: {error}"[:200])
    except anydoc.ConvertError as error:
        return Rejection("unreadable", f"the file is damaged: {error}"[:200])
    blocks = [*document.blocks, *(block for note in document.notes for block in note.blocks)]
    return Conversion("".join(_blocks(blocks)), properties(body))


def _blocks(blocks: Iterable[anydoc.Block] | None) -> Iterator[str]:
    for block in blocks or ():
        if block.content is not None:
            tag = f"h{min(block.level, 6)}" if block.level else "p"
            yield f"<{tag}>{''.join(_inlines(block.content))}</{tag}>"
        elif block.text is not None:
            yield f"<pre>{escape(block.text)}</pre>"
        elif block.list:
            tag = "ul" if block.list.marker == "bullet" else "ol"
            yield f"<{tag}>{''.join('<li>' + ''.join(_blocks(item.blocks)) for item in block.list.items)}</{tag}>"
        elif block.table:
            yield from _table(block.table)
        elif block.blocks:
            yield f"<blockquote>{''.join(_blocks(block.blocks))}</blockquote>"


def _table(table: anydoc.Table) -> Iterator[str]:
    yield "<table>"
    for number, row in enumerate(table.grid):
        cells = ["".join(_blocks(slot.cell.blocks)) if slot.cell else "" for slot in row]
        while cells and not cells[-1]:
            cells.pop()
        if cells:
            tag = "<th>" if number < table.header_rows else "<td>"
            yield f"<tr>{tag}{tag.join(cells)}"
    yield "</table>"


def _inlines(inlines: Iterable[anydoc.Inline] | None) -> Iterator[str]:
    for inline in inlines or ():
        if inline.target and inline.target.kind == "external":
            yield f'<a href="{escape(inline.target.value)}">{"".join(_inlines(inline.content))}</a>'
        elif inline.kind == "line_break":
            yield "<br>"
        elif inline.alt:
            yield f'<img alt="{escape(inline.alt)}">'
        elif inline.text:
            yield escape(inline.text)
        else:
            yield from _inlines(inline.content)
