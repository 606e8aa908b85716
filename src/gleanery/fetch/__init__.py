"""How do we get bytes from the web without harming anyone, ourselves included?

Start with `fetcher.Fetcher`, which makes one bounded request. `failure` names what can go wrong, `address_guard`
decides which addresses may be dialled, `robots` reads a site's rules, and `render` runs a page's scripts. Pace and
retries belong to the crawl.
"""
