"""What has the operator asked for?

`schema.Settings` is gleanery.toml as typed values; each table is declared, with its defaults and help, beside the
code that it steers. `file` reads and edits the file, and `seeds` reads lists of URLs.
"""
