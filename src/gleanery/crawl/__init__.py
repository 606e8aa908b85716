"""Which URL is fetched next, when, and what is kept of the answer?

Start with `crawler.Crawler`, the loop. It takes URLs from the frontier within a `budget`; `politeness` paces the
requests, a `page_fetcher` fetches and parses, `outcomes` decides what each result means, and the `link_scheduler`
queues the links. `resume` and `audit` bring the crawl database up to date before a crawl starts.
"""
