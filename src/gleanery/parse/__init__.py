"""What does the archive say, once it is parsed?

Each record is parsed once, by `parser.Parser`, whether it was crawled or imported. The result is a small
`summary.Summary` and a few packed parts, cached on a `cache` beside each archive file. `history` folds the
summaries of a URL into what we hold of it now, and `compaction` drops the records that this no longer needs.
"""
