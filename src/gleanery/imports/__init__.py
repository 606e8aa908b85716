"""How do pages that we did not crawl get into the archive?

`sources.read` takes a folder, a WARC file or a file of records, and writes what it finds to a `batch.Batch`, which
adds all of it or nothing and keeps a `report.ImportReport`. The `inventory` remembers what earlier imports added, so
that the next can tell what changed and what has gone. From the archive on, these are pages like any other.
"""
