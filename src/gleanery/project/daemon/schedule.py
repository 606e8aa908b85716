"""Decide when to publish what a crawl has brought in so far.

Much of such a build is done again by the next, as new links rename the pages that it indexed. So builds come often
at first, while someone is watching and they are small, and always take a small share of the time.
"""

from dataclasses import dataclass

FIRST_PAGES = 10
"""With nothing to search yet, a build is tried at so many pages, and again at four times as many."""
SHORTEST_WAIT, LONGEST_WAIT = 3, 600
CRAWLING_PER_BUILD = 15
"""A crawl goes on for at least so many times as long as its last build took."""
FEW_PAGES, WAIT_FOR_MANY = 100, 60
"""Once there is something to search, a build of more new pages than these waits for so many seconds."""


@dataclass(frozen=True, slots=True)
class LastBuild:
    """Times are in seconds since the crawl began."""

    began: float = 0.0
    ended: float = 0.0
    fetched: int = 0

    def is_next_due(self, now: float, fetched: int, is_serving: bool) -> bool:
        if not is_serving and fetched >= max(FIRST_PAGES, 4 * self.fetched):
            return True
        wait = max(SHORTEST_WAIT, min(self.began, LONGEST_WAIT), CRAWLING_PER_BUILD * (self.ended - self.began))
        if is_serving and fetched - self.fetched > FEW_PAGES:
            wait = max(wait, WAIT_FOR_MANY)
        return fetched > self.fetched and now >= self.ended + wait
