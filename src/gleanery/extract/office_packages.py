"""Reads what anydoc does not give of a zipped office file: its properties, and how far its tables would unfold."""

import io
import re
import zipfile
import zlib
from collections.abc import Callable, Iterator

import turbohtml

from gleanery.extract.conversion import Properties

_PROPERTY_PARTS = ("docProps/core.xml", "meta.xml")
_LARGEST_PROPERTIES = 1 << 18  # bytes
_MOST_SCANNED = 1 << 24  # bytes. anydoc's own, wider limits hold beyond that.
# A file keeps the day on which its template was created, so the day of the last saving says more. In an EPUB,
# dc:date is the day of publication.
_DATES = ("dcterms:modified", "dc:date", "dcterms:created", "meta:creation-date")
_TABLE_PART = re.compile(r"content\.xml|xl/.*\.xml")
_ROW = re.compile(rb":table-row\b")
_REPEAT = re.compile(rb"number-(rows|columns)-(?:repeated|spanned)=.(\d{1,9})")
_MERGED = re.compile(rb"mergeCell ref=.([A-Z]{1,3})(\d{1,7}):([A-Z]{1,3})(\d{1,7})")


def properties(body: bytes) -> Properties:
    """The Dublin Core fields that every zipped format keeps in one small part."""
    parts = _parts(body, lambda name: name in _PROPERTY_PARTS or name.endswith(".opf"), _LARGEST_PROPERTIES)
    # The HTML parser reads what is cut short, and loads no entities. It ignores the slash of an empty element.
    fields: dict[str, str] = {}
    for element in turbohtml.parse(next(parts, b""), encoding="utf-8").iter_elements():
        if len(element) and isinstance(first := element[0], turbohtml.Text) and first.data.strip():
            fields.setdefault(element.tag, first.data)
    return Properties(
        title=fields.get("dc:title", ""),
        about="\n".join(fields.get(name, "") for name in ("dc:subject", "dc:description", "cp:keywords")),
        date=next((fields[name] for name in _DATES if name in fields), ""),
    )


def folded_cells(body: bytes) -> int:
    """How many cells the repeats and merges in a file's tables stand for. A few bytes can stand for millions."""
    cells = 0
    for part in _parts(body, lambda name: _TABLE_PART.fullmatch(name) is not None, _MOST_SCANNED):
        for left, top, right, bottom in _MERGED.findall(part):
            cells += (abs(_column(right) - _column(left)) + 1) * (abs(int(bottom) - int(top)) + 1)
        for row in _ROW.split(part)[1:]:
            # Programs pad a sheet with repeats of empty cells, which are never unfolded.
            if repeats := _REPEAT.findall(row, 0, row.rfind(b":p>")):
                rows = max((int(count) for way, count in repeats if way == b"rows"), default=1)
                cells += rows * max(sum(int(count) for way, count in repeats if way == b"columns"), 1)
    return cells


def _column(letters: bytes) -> int:
    return sum((letter - ord("@")) * 26**place for place, letter in enumerate(reversed(letters)))


def _parts(body: bytes, is_wanted: Callable[[str], bool], most_bytes: int) -> Iterator[bytes]:
    """Some parts of a package, up to so many bytes in all. Damage ends them, and is left for anydoc to name."""
    try:
        with zipfile.ZipFile(io.BytesIO(body)) as package:
            for name in filter(is_wanted, package.namelist()):
                with package.open(name) as part:
                    yield (start := part.read(most_bytes))
                most_bytes -= len(start)
    except (zipfile.BadZipFile, zlib.error, EOFError, RuntimeError, ValueError, OSError):
        return
