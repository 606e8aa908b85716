"""Read the text files and spreadsheets that people type and save."""

import csv
import io
from pathlib import Path

from gleanery.errors import UsageError


def read_text(path: Path) -> str:
    """A file's text in whatever encoding it was saved, with plain line ends."""
    from turbohtml.detect import detect

    try:
        data = path.read_bytes()
    except OSError as error:
        raise UsageError(f"Cannot read {path}: {error.strerror}. Check the path.") from error
    text = data.decode(detect(data).codec or "utf-8", errors="replace")
    if "\0" in text:
        raise UsageError(f"{path} is not a text file. Save it as CSV or plain text.")
    return io.StringIO(text.lstrip("\ufeff"), newline=None).read()


def read_rows(path: Path) -> list[tuple[int, list[str]]]:
    """The line number and trimmed cells of each row that is neither empty nor a # comment."""
    lines = ["" if line.lstrip().startswith("#") else line for line in io.StringIO(read_text(path))]
    separator = max("\t;,", key=lambda mark: sum(mark in line for line in lines))
    reader = csv.reader(lines, delimiter=separator, skipinitialspace=True)
    rows = ((reader.line_num, [cell.strip() for cell in row]) for row in reader)
    try:
        return [(number, cells) for number, cells in rows if any(cells)]
    except csv.Error as error:
        raise UsageError(
            f"{path}, near line {reader.line_num}: {error}. Look for a quote that is not closed."
        ) from error
