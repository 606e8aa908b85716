"""A URL's row in the crawl database. Anyone may read one; only `CrawlDb` changes it."""

from enum import IntEnum

from msgspec import Struct


class State(IntEnum):
    """Where a URL stands. docs/architecture.md draws the transitions."""

    WAITING = 0
    FETCHED = 1
    REDIRECTED = 2
    FAILED = 3
    SKIPPED = 4
    """By a rule of ours, which a change of settings or a better link may lift."""
    DISALLOWED = 5


class Tier(IntEnum):
    """A higher tier goes first. Within a tier the strategy's priority decides."""

    REPEAT = -2
    """Probably another address of a page that we have."""
    NOFOLLOW = -1
    RETRY = 0
    LAST = 1
    NORMAL = 2
    FIRST = 3
    URGENT = 4
    """Seeds, sitemaps and the next hop of a redirect."""
    REVISIT = 5
    """These take turns with all the rest, and do not wait for the page budget."""


class Validators(Struct, frozen=True, gc=False):
    """What shows that a page is as it was, from the cheapest test to the dearest."""

    etag: str = ""
    modified: str = ""
    digest: str = ""
    """Of the reply's bytes."""
    fingerprint: str = ""
    """Of the page's text and links."""


class UrlRecord(Struct, gc=False, array_like=True):
    """All that the crawl knows of one URL. The fields are the table's columns, in order."""

    key: int
    url: str
    host: str
    order: int
    """Falls with each new URL, so that among equals the first found ranks highest."""
    depth: int = 0
    misses: int = 0
    """Off-topic pages in a row on the best way here."""
    via: str = ""
    is_listing: int = False
    """It is a sitemap or a feed."""
    state: int = int(State.WAITING)
    tier: int = int(Tier.NORMAL)
    priority: float = 0.0
    hops: int = 0
    """Redirects in a row that led here."""
    tries: int = 0
    """Requests that have failed since it last fell due."""
    reason: str = ""
    detail: str = ""
    fetched_at: float | None = None
    """The last success of a live page, which is one that counts towards the budget."""
    on_topic: int = False
    etag: str = ""
    modified: str = ""
    digest: str = ""
    interval: float = 0.0
    """Seconds between revisits. It is zero for a URL that never gave a page or a listing."""
    due_at: float | None = None
    fingerprint: str = ""
    captured_at: float | None = None
    """The time of the capture that the archive holds of it. Zero means that it holds one whose time is not known."""
    lapses: int = 0
    """Visits in a row that gave no page."""

    @property
    def is_live(self) -> bool:
        return self.fetched_at is not None

    @property
    def is_held(self) -> bool:
        return self.captured_at is not None

    @property
    def has_place(self) -> bool:
        """Whether a page from here is outside the budget, because it is a page of ours or the new home of one."""
        return self.tier == Tier.REVISIT and (self.is_held or not self.lapses)
