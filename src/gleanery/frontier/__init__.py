"""Which URLs does the crawl know, what became of each, and which is next?

`crawldb.CrawlDb` owns every URL's state, and `tables` holds the SQL beneath it. `queues.Frontier` hands out the
waiting URLs, keeping each host's best in a `host_queue` in memory. `scope`, `actions`, `traps` and `variants` say which
URLs are not worth a request.
"""
