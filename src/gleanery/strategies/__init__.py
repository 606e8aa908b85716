"""Which waiting URL should be fetched next?

Start with `focus.Focus`, which is all that the crawl sees.
"""
