"""The reasons for which a URL gives no page, and what a failed request says about trying again."""

from dataclasses import dataclass
from datetime import UTC
from enum import StrEnum
from typing import Self

from gleanery.records import Capture, Rejection

LONGEST_WAIT = 24 * 3600.0
"""A host that wants more is asked again after this, or one mistaken header would hide its changes for years."""


class Reason(StrEnum):
    """Why a URL gave no page. The values are stored in the crawl database and shown to people, so they never change.

    Two open sets stand beside these: the other HTTP statuses, and the parser's own rejections.
    """

    # The crawl's own rules.
    OUT_OF_SCOPE = "out of scope"
    EXCLUDED = "excluded"
    ERASED = "erased"
    ACTION = "action link"
    SIGN_OUT = "sign-out link"
    TRAP = "trap"
    VARIANT = "same page"
    TOO_DEEP = "too deep"
    TOO_FAR = "too far off topic"
    UNPROMISING = "unpromising"
    PRIVATE_ADDRESS = "private address"
    INVALID_LINK = "invalid link"
    INVALID_URL = "invalid URL"
    # The network.
    UNKNOWN_HOST = "unknown host"
    CANNOT_CONNECT = "cannot connect"
    BAD_CERTIFICATE = "bad certificate"
    PROXY = "proxy refused"
    TIMED_OUT = "timed out"
    BROKEN_CONNECTION = "broken connection"
    BROKEN_BODY = "broken body"
    WORKER_LOST = "worker lost"
    # The host.
    ROBOTS = "robots.txt"
    SET_ASIDE = "host set aside"
    LONG_DELAY = "crawl delay too long"
    BLOCKED = "blocked"
    # The reply.
    NOT_FOUND = "HTTP 404"
    GONE = "HTTP 410"
    SOFT_404 = "soft-404"
    NOINDEX = "noindex"
    NEEDS_SCRIPT = "needs JavaScript"
    NOT_A_PAGE = "not a page"
    TOO_LARGE = "too large"
    UNREADABLE = "unreadable"
    NOT_A_SITEMAP = "not a sitemap"
    BROKEN_SITEMAP = "broken sitemap"
    REDIRECTED = "redirected"
    REDIRECT_LOOP = "redirect loop"
    TOO_MANY_REDIRECTS = "too many redirects"
    REDIRECT_OFF_THE_WEB = "redirect off the web"
    REDIRECT_WITHOUT_TARGET = "redirect with no target"

    def because(self, detail: str = "") -> Rejection:
        return Rejection(self.value, detail)


@dataclass(frozen=True, slots=True)
class Failure:
    """A request that gave no usable reply."""

    reason: str
    """A `Reason`, or `HTTP` and the status."""
    detail: str = ""
    passing: bool = False
    """Trying again soon may work."""
    of_host: bool = False
    """The URL itself was never asked for."""
    wait: float | None = None
    """The seconds that the server asked us to stay away."""
    status: int = 0

    @classmethod
    def of_status(cls, reply: Capture) -> Self:
        from http.client import responses

        status = reply.status
        if status == 407:
            return cls(Reason.PROXY, "HTTP 407, it wants a password", passing=True, of_host=True, status=status)
        passing = status in (408, 429) or status >= 500
        wait = _retry_after(reply) if passing else None
        return cls(f"HTTP {status}", responses.get(status, ""), passing, wait=wait, status=status)

    @property
    def rejection(self) -> Rejection:
        return Rejection(str(self.reason), self.detail)


def _retry_after(reply: Capture) -> float | None:
    """Read a number of seconds or a date (RFC 9110, 10.2.3). A date is by the server's clock, which may not be ours."""
    value = reply.header("retry-after").strip()
    if value.isdecimal():
        wait = float(value)
    else:
        wait = (_moment(value) or 0) - (_moment(reply.header("date")) or reply.fetched_at)
    return min(wait, LONGEST_WAIT) if wait > 0 else None


def _moment(date: str) -> float | None:
    from email.utils import parsedate_to_datetime

    try:
        moment = parsedate_to_datetime(date)
        return moment.replace(tzinfo=moment.tzinfo or UTC).timestamp()  # the asctime form names no zone
    except (ValueError, OverflowError):
        return None
