"""This package answers one question: which waiting URL should be fetched next?

Start with `strategy.Strategy`, the plug that each way of ordering a crawl fits, and `focus.Focus`, which is all that
the crawl sees. A strategy knows nothing of network or storage. Its memory is bounded and is never saved: a resumed
crawl shows it the latest pages again.
"""
