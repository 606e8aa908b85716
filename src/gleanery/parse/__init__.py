"""What does the archive say, once it is parsed?

`parser.Parser` takes each record through two stages, `extraction` and `analysis`, whether it was crawled or imported.
The result is a small `summary.Summary` and a few packed parts, which `cache` keeps for each archive file under each
stage's version. `history` folds the summaries of a URL into what we hold of it now, and `compaction` drops the records
that this no longer needs.
"""
