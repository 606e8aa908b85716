"""Which URL is fetched next, when, and what is kept of the answer?

Start with `crawler.Crawler`, the loop. It takes URLs from the `queues`, which lives in the `crawldb`; a `politeness`
paces the requests, a `page_fetcher` fetches and parses, `outcomes` decides what each result means, and the `recorder`
makes it durable.
"""
