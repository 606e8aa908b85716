"""Which URLs does the crawl know, and which of them is next?

`crawldb.CrawlDb` records every URL and its state in SQLite. `queues.Frontier` hands out the waiting ones, keeping
each host's best in a `host_queue` in memory.
"""
