"""What did a person mean by the file that they typed or saved?

`tables` reads text and rows, whatever the encoding, separator or spreadsheet program. `numbers` and `dates` read
single values, and refuse to guess where a value could be read two ways.
"""

from gleanery.typed_files.numbers import read_number
from gleanery.typed_files.tables import SPREADSHEET_SUFFIXES, read_rows, read_text, split_rows

__all__ = ["SPREADSHEET_SUFFIXES", "read_number", "read_rows", "read_text", "split_rows"]
