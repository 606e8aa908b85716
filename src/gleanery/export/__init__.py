"""How do the searchable pages leave for other programs?

`rows` chooses what is said of each page: all of it, its Markdown, its sections, or that it has gone. `formats` writes
those rows as JSON Lines, CSV or Parquet.
"""
