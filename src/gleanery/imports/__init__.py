"""How do pages that we did not crawl get into the archive?

`sources.captures` reads WARC files, folders and JSON Lines. From the archive on, they are pages like any other.
"""
