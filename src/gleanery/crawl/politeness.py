"""Be a good guest at each host: keep its pace, obey its robots.txt, and back off when it is in trouble."""

import asyncio
import time
from collections import deque
from collections.abc import Container
from dataclasses import dataclass, field, replace
from math import inf

from gleanery import urls
from gleanery.crawl.options import CrawlOptions
from gleanery.fetch import cookies, robots
from gleanery.fetch.cookies import Jar
from gleanery.fetch.failure import Failure, Reason
from gleanery.fetch.fetcher import Fetcher, Request
from gleanery.records import REDIRECTS, Capture, Rejection

ASIDE = Failure(Reason.SET_ASIDE, passing=True)
DISALLOWED = Failure(Reason.ROBOTS, "the site disallows it")
FAILURES_IN_A_ROW = 6
DOWN_SECONDS = 900
REMEMBERED_HOSTS = 5000


@dataclass(slots=True)
class Politeness:
    """What a host has told us about how to treat it. On a cluster this travels with the host's lease."""

    delay: float
    slots: int
    rules: dict[str, tuple[float, robots.RobotRules | Failure]] = field(default_factory=dict)
    """Each origin's rules, with the time at which they were read."""
    sitemaps: dict[str, tuple[str, ...]] = field(default_factory=dict)
    """What each origin's robots.txt named, until the crawler takes it."""
    cookies: dict[str, Jar] = field(default_factory=dict)
    """Each origin's cookies, from redirects. Pages get them only at a host that has shown that it needs them."""
    needs_cookies: bool = False


class Host:
    """Every request to a host goes through its one `Host`, which decides when, and whether, it may be sent."""

    def __init__(self, name: str, options: CrawlOptions, hosts: "Hosts", politeness: Politeness | None = None) -> None:
        self.name = name
        self.politeness = politeness or Politeness(options.delay, options.per_host)
        self.trouble: Rejection | None = None
        self.is_aside = False
        """The crawl goes on without it, and does not wait for it."""
        self.has_answered = False
        self.refused: deque[int] = deque(maxlen=FAILURES_IN_A_ROW)
        """The keys of the last URLs that it refused us, since it last gave a page."""
        self.unsettled = 0
        """Visits begun whose results the frontier has not yet heard."""
        self.awaited: set[str] = set()
        """The URLs that wait for their turn or for the host's reply."""
        self.lease = asyncio.Lock()
        self._options = options
        self._hosts = hosts
        self._ready_at = self._rest_ends_at = 0.0
        self._in_flight = 0
        self._freed = asyncio.Event()
        self._failures = 0
        self._failed_at = 0.0
        self._reading_rules = asyncio.Lock()

    @property
    def pause(self) -> float:
        """Seconds until the next request may start."""
        return max(self._ready_at - time.monotonic(), 0.0)

    @property
    def is_idle(self) -> bool:
        return not (self._in_flight or self.unsettled or self.pause)

    async def turn(self, window: float = inf) -> None:
        """Wait until a request may start and fewer than `window` visits are unsettled, or the host is set aside."""
        while not self.is_aside:
            if self.pause:
                await asyncio.sleep(min(self.pause + 0.001, 1))
            elif self._in_flight >= self.politeness.slots or self.unsettled >= window:
                self._freed.clear()
                await self._freed.wait()
            else:
                return

    async def get(self, request: Request) -> Capture | Failure:
        """Fetch a URL in its turn, if robots.txt allows it."""
        origin = urls.origin(request.url)
        self.awaited.add(request.url)
        try:
            rules = await self._rules_of(origin)
            if isinstance(rules, Failure):
                return rules
            if not rules.allow(request.url):
                return DISALLOWED
            reply = await self._send(request, with_cookies=self.politeness.needs_cookies)
        finally:
            self.awaited.discard(request.url)
        if isinstance(reply, Capture) and reply.status in REDIRECTS:
            self._keep_cookies(reply)
        return reply

    def send_cookies(self) -> None:
        """The host insists on its cookies, so what it said without them, in robots.txt too, may have been a screen."""
        if self.politeness.cookies and not self.politeness.needs_cookies:
            self.politeness.needs_cookies = True
            self.politeness.rules.clear()

    def settled(self) -> None:
        self.unsettled -= 1
        self._freed.set()

    def rest(self, seconds: float, trouble: Rejection, *, aside: bool = False) -> None:
        self.trouble = trouble
        self._ready_at = self._rest_ends_at = max(self._ready_at, time.monotonic() + seconds)
        self.is_aside |= aside or seconds > self._options.max_wait

    def succeeded(self) -> None:
        self.has_answered = True
        self._failures = 0
        self.refused.clear()
        if time.monotonic() >= self._rest_ends_at:
            self.trouble = None

    def failed(self, trouble: Rejection, started_at: float) -> bool:
        """Back off. True if this failure shows that the host is down."""
        if started_at < self._failed_at:  # requests that were in flight together fail together
            return False
        self._failed_at = time.monotonic()
        self._failures += 1
        is_down = self._failures >= (FAILURES_IN_A_ROW if self.has_answered else self._options.tries)
        self.rest(
            DOWN_SECONDS if is_down else self._options.backoff * 2 ** (self._failures - 1), trouble, aside=is_down
        )
        return is_down

    def check_delay(self) -> None:
        if (delay := self.politeness.delay) > max(self._options.max_wait, self._options.delay):
            self.rest(delay, Reason.LONG_DELAY.because(f"{delay:g} s, over crawl.max_wait"))

    async def _send(self, request: Request, *, with_cookies: bool) -> Capture | Failure:
        await self.turn()
        if self.is_aside:
            return ASIDE
        if with_cookies and (jar := self.politeness.cookies.get(urls.origin(request.url))):
            request = replace(request, headers={"Cookie": cookies.header(jar), **(request.headers or {})})
        self._in_flight += 1
        self._ready_at = time.monotonic() + self.politeness.delay
        try:
            return await self._hosts.fetcher.get(request)
        finally:
            self._in_flight -= 1
            self._ready_at = max(self._ready_at, time.monotonic() + self.politeness.delay)
            self.check_delay()
            self._freed.set()

    async def _rules_of(self, origin: str) -> robots.RobotRules | Failure:
        async with self._reading_rules:
            read_at, rules = self.politeness.rules.get(origin, (-inf, ASIDE))
            if 0 <= time.time() - read_at < (DOWN_SECONDS if isinstance(rules, Failure) else robots.LIFETIME):
                return rules
            rules = await self._fetch_rules(origin)
            if isinstance(rules, robots.RobotRules):
                self.politeness.sitemaps[origin] = rules.sitemaps
                self._adopt_pace(rules)
            elif rules.of_host and not rules.status and self._answers_elsewhere(origin):
                # A link to the https side of a site that has none must not stop the side that works.
                rules = replace(rules, passing=False, of_host=False)
            if isinstance(rules, robots.RobotRules) or not rules.passing:
                self.politeness.rules[origin] = time.time(), rules
            return rules

    def _answers_elsewhere(self, origin: str) -> bool:
        known = self.politeness.rules.items()
        return any(other != origin and isinstance(rules, robots.RobotRules) for other, (_, rules) in known)

    async def _fetch_rules(self, origin: str) -> robots.RobotRules | Failure:
        """A missing file allows everything; one that cannot be reached allows nothing for now (RFC 9309, 2.3.1)."""
        jar = self.politeness.cookies.get(origin)
        reply = await self._ask_for_rules(origin)
        if isinstance(reply, Capture) and _may_be_a_screen(reply) and self.politeness.cookies.get(origin) != jar:
            reply = await self._ask_for_rules(origin)
        if isinstance(reply, Capture) and (reply.status in (407, 429) or reply.status >= 500):
            reply = Failure.of_status(reply)
        if isinstance(reply, Capture):
            return robots.parse(reply.body if reply.status < 300 else b"")
        if reply.passing and not self.is_aside:
            return replace(reply, detail=f"{reply.detail} (asking for robots.txt)".strip(), of_host=True)
        return reply

    async def _ask_for_rules(self, origin: str) -> Capture | Failure:
        """Follow the redirects from robots.txt, with any cookies that they set, and give the last reply."""
        url = f"{origin}/robots.txt"
        for _ in range(robots.MAX_REDIRECTS + 1):
            host = self._hosts[urls.host(url)]
            request = Request(url, max_bytes=robots.MAX_BYTES, cut_short=True, any_type=True)
            reply = await host._send(request, with_cookies=True)
            if isinstance(reply, Failure):
                break
            if _may_be_a_screen(reply):
                host._keep_cookies(reply)
            if reply.status not in REDIRECTS or (moved := urls.resolve(url, reply.header("location"))) is None:
                break
            url = moved
        return reply

    def _adopt_pace(self, rules: robots.RobotRules) -> None:
        if rules.delay:
            self.politeness.delay, self.politeness.slots = max(rules.delay, self._options.delay), 1
            self._ready_at = max(self._ready_at, time.monotonic() + self.politeness.delay)
        self.check_delay()

    def _keep_cookies(self, reply: Capture) -> None:
        if newer := cookies.set_by(reply):
            origin = urls.origin(reply.url)
            self.politeness.cookies[origin] = cookies.merged(self.politeness.cookies.get(origin, {}), newer)


def _may_be_a_screen(reply: Capture) -> bool:
    """Whether this answer to a request for robots.txt is neither the file nor word that there is none."""
    if reply.status < 300:
        return reply.body[:200].lstrip().startswith(b"<")
    return reply.status not in (404, 410)


class Hosts(dict[str, Host]):
    """A mapping with one `Host` for each name, which is made when it is first asked for."""

    def __init__(self, options: CrawlOptions, fetcher: Fetcher) -> None:
        self.fetcher = fetcher
        self._options = options

    def __missing__(self, name: str) -> Host:
        host = self[name] = Host(name, self._options, self)
        return host

    def is_aside(self, name: str) -> bool:
        return name in self and self[name].is_aside

    def reinstate(self) -> bool:
        """Take back the hosts that have had their rest. True if there were any."""
        rested = [host for host in self.values() if host.is_aside and not host.pause]
        for host in rested:
            host.is_aside = False
        return bool(rested)

    def forget_idle(self, active: Container[str]) -> None:
        if len(self) > REMEMBERED_HOSTS:
            for name in [name for name, host in self.items() if name not in active and host.is_idle]:
                del self[name]
