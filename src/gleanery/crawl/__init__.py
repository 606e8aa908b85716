"""Which URL is fetched next, when, and what is kept of the answer?

Start with `crawler.Crawler`, the loop. It takes URLs from the `frontier`, which lives in the `ledger`; a `host`
paces the requests, a `visitor` fetches and parses, `outcomes` decides what each result means, and the `recorder`
makes it durable.
"""
