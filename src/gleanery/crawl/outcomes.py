"""What the result of a visit means for its URL and its host."""

import logging
import time

from gleanery import urls
from gleanery.crawl.link_scheduler import NOT_A_SITEMAP, LinkScheduler
from gleanery.crawl.options import CrawlOptions
from gleanery.crawl.page_fetcher import FetchResult, noted
from gleanery.crawl.politeness import ASIDE, DISALLOWED, FAILURES_IN_A_ROW, Host
from gleanery.crawl.scope import OUT_OF_SCOPE
from gleanery.fetch.fetcher import Failure
from gleanery.frontier.crawldb import CrawlDb, State, Tier, UrlRecord
from gleanery.parse.recorder import Recorder
from gleanery.records import Note, Rejection
from gleanery.spam.soft_errors import LOGIN_WALL

log = logging.getLogger(__name__)

HOUR = 3600
FIRST_INTERVAL = 24 * HOUR
RETRY_SECONDS = 60
"""A failed URL waits behind all the others, but no longer than this."""
_REFUSALS = ("HTTP 401", "HTTP 403", "blocked")


class Outcomes:
    def __init__(self, options: CrawlOptions, crawldb: CrawlDb, scheduler: LinkScheduler, recorder: Recorder) -> None:
        counts = crawldb.query("select count(*), total(on_topic) from urls where fetched_at")
        self.fetched, self.on_topic = map(int, counts.fetchone())
        self._options = options
        self._crawldb = crawldb
        self._scheduler = scheduler
        self._recorder = recorder
        self._has_inherited = bool(crawldb.fact("inherited"))

    def settle(self, candidate: UrlRecord, host: Host, result: FetchResult | Failure, started_at: float) -> None:
        """Never waits, so that a commit sees either all of a visit or none of it."""
        if isinstance(result, Failure):
            self._failure(candidate, host, result, started_at)
            return
        summary = result.result.reading.summary
        rejection = summary.rejection or Rejection("")
        if summary.outcome == "blocked":
            # A members' area says nothing of the rest of its site, unless the page used to be open to us.
            is_for_members = rejection.detail.startswith(LOGIN_WALL) and candidate.depth and not candidate.fetched_at
            self._failure(candidate, host, Failure("blocked", rejection.detail, not is_for_members), started_at)
            return
        is_absent = summary.outcome in ("missing", "gone")
        if not (candidate.is_listing and is_absent):
            if host.trouble or not host.has_answered:
                self._crawldb.query("delete from hosts where host = ? and not_before < ?", host.name, time.time())
            host.succeeded()
        # A sitemap is no page, and neither is a 404 for a URL that never was one.
        if candidate.fetched_at or (not candidate.is_listing and (self._has_inherited or not is_absent)):
            for parsed in sorted([result.result, *result.extras], key=lambda parsed: parsed.reading.summary.fetched_at):
                self._recorder.add(parsed.record, parsed.reading)
        if candidate.is_listing and summary.outcome == "page":
            self._give_up(candidate, State.FAILED, NOT_A_SITEMAP)
            return
        candidate.etag, candidate.modified, candidate.digest = result.etag, result.modified, result.digest

        if summary.target:
            self._redirect(candidate, host, summary.target, for_good=summary.outcome == "moved")
        elif listing := result.result.listing:
            self._scheduler.add_listing(candidate, listing)
            candidate.is_listing = True
            state, reason = (State.FAILED, "broken sitemap") if listing.problem else (State.FETCHED, "")
            candidate.settle(state, reason, listing.problem, self._next_visit(candidate, changed=True))
        elif summary.outcome == "unchanged":
            self._success(candidate, changed=False)
        elif summary.outcome == "page" and result.page:
            self._success(candidate, changed=True)
            on_topic, outside_links = self._scheduler.add_links(candidate, result.page, result.result.reading)
            self.on_topic += on_topic - candidate.on_topic
            candidate.on_topic = on_topic
            self._crawldb.unrecorded["invalid link"] += result.page.broken_links
            self._crawldb.unrecorded[OUT_OF_SCOPE.reason] += outside_links
        else:
            self._give_up(candidate, State.FAILED, rejection)

    def _success(self, candidate: UrlRecord, *, changed: bool) -> None:
        self.fetched += candidate.fetched_at is None
        candidate.settle(State.FETCHED, due_at=self._next_visit(candidate, changed=changed))
        candidate.fetched_at, candidate.tries = time.time(), 0

    def _next_visit(self, candidate: UrlRecord, *, changed: bool) -> float:
        """Come back sooner to what changes, and later to what does not."""
        interval = candidate.interval * (0.5 if changed else 1.5) or FIRST_INTERVAL
        shortest, longest = self._options.min_revisit_hours * HOUR, self._options.max_revisit_hours * HOUR
        candidate.interval = min(max(interval, shortest), longest)
        return time.time() + candidate.interval

    def _redirect(self, candidate: UrlRecord, host: Host, url: str, *, for_good: bool) -> None:
        if for_good and candidate.fetched_at and candidate.reason != "redirected":
            self._scheduler.reopen(url, instead_of=candidate)
        candidate.settle(State.REDIRECTED, "redirected", url, self._next_visit(candidate, changed=False))
        if loop := self._loop_through(candidate):
            is_respelt = len(loop) == 1 and url != candidate.url
            if (is_respelt or host.politeness.cookies) and not candidate.tries:
                # Some sites insist on their own spelling of a URL, or set a cookie and see whether it has taken.
                host.politeness.needs_cookies |= bool(host.politeness.cookies)
                loop[0].url = url
                for member in loop:
                    member.tries = 1
                loop[0].settle(State.WAITING)
                loop[0].tier = max(candidate.tier, Tier.URGENT)
                self._scheduler.frontier.add([loop[0]])
            else:
                for member in loop:
                    self._give_up(member, State.FAILED, Rejection("redirect loop", f"it leads to {member.detail}"))
        elif candidate.hops >= self._options.max_redirects:
            self._give_up(candidate, State.FAILED, Rejection("too many redirects", f"over {candidate.hops} in a row"))
        else:
            target = self._scheduler.add_redirect(candidate, url)
            self._scheduler.focus.drop(candidate.key)
            if candidate.depth == 0 and target.state == State.SKIPPED:
                log.warning(
                    "The seed %s moved to %s (%s). Add that as a seed to crawl it.", candidate.url, url, target.reason
                )

    def _loop_through(self, start: UrlRecord) -> list[UrlRecord]:
        """The redirects that lead from this URL back to it, if they do."""
        chain = [start]
        for _ in range(self._options.max_redirects + 1):
            following = self._crawldb.get(urls.key(chain[-1].detail))
            if following is None or following.state != State.REDIRECTED:
                break
            chain.append(following)
            if following is start:
                return chain[1:]
        return []

    def _failure(self, candidate: UrlRecord, host: Host, failure: Failure, started_at: float) -> None:
        rejection = Rejection(failure.reason, failure.detail)
        if failure == DISALLOWED:
            self._note(candidate, Note(candidate.url, time.time(), "disallowed", failure.detail))
            candidate.etag = candidate.modified = candidate.digest = ""
            self._give_up(candidate, State.DISALLOWED, rejection, may_mend=True)
            return
        if failure == ASIDE:
            self._record_trouble(host)
            return
        if failure.passing:
            self._back_off(candidate, host, failure, started_at)
        if failure.of_host:
            return
        candidate.tries += 1
        if not failure.passing or candidate.tries >= self._options.tries:
            self._note(
                candidate, Note(candidate.url, time.time(), "failed", f"{failure.reason} {failure.detail}".strip())
            )
            self._give_up(candidate, State.FAILED, rejection, may_mend=failure.passing)
            if failure.reason in _REFUSALS and not failure.passing:
                self._refused(candidate, host, rejection)
            return
        candidate.settle(State.WAITING, failure.reason, failure.detail)
        if candidate.tier == Tier.REVISIT:
            candidate.priority = -candidate.tries
        elif not failure.wait:
            candidate.tier, candidate.due_at = Tier.RETRY, time.time() + RETRY_SECONDS

    def _refused(self, candidate: UrlRecord, host: Host, rejection: Rejection) -> None:
        """Many refusals in a row may be a ban or an expired login, which will pass. Other pages may still be open."""
        host.refused.append(candidate.key)
        if len(host.refused) == FAILURES_IN_A_ROW:
            host.trouble = Rejection("blocked", f"it refuses page after page ({rejection})")
            self._record_trouble(host)
            for key in host.refused:
                if (row := self._crawldb.get(key)) and row.state == State.FAILED and row.due_at is None:
                    self._give_up(row, State.FAILED, Rejection(row.reason, row.detail), may_mend=True)

    def _back_off(self, candidate: UrlRecord, host: Host, failure: Failure, started_at: float) -> None:
        trouble = Rejection(failure.reason, failure.detail)
        # One broken page says little about its host, however often it fails.
        is_broken = candidate.tries or failure.reason in ("HTTP 500", "broken body")
        about_the_page = is_broken and host.has_answered and not failure.of_host
        if failure.wait:
            host.rest(failure.wait, Rejection(failure.reason, f"it asked us to wait {failure.wait:.0f} s"))
        if about_the_page:
            host.rest(self._options.backoff * candidate.tries, trouble)
        elif host.failed(trouble, started_at) and (candidate.tier == Tier.REVISIT or failure.of_host):
            # One note marks all the host's pages as stale.
            self._archive(Note(urls.origin(candidate.url) + "/", time.time(), "host down", trouble.reason))
        if failure.wait or not about_the_page:
            self._record_trouble(host, failure.wait or 0)

    def _record_trouble(self, host: Host, wait: float = 0) -> None:
        """A wait that the host asked for binds the next crawl too."""
        if host.trouble:
            self._crawldb.database.execute(
                "insert into hosts values (?, ?, ?, ?) on conflict do update set reason = excluded.reason, "
                "detail = excluded.detail, not_before = max(not_before, excluded.not_before)",
                [host.name, host.trouble.reason, host.trouble.detail, time.time() + wait],
            )

    def _note(self, candidate: UrlRecord, note: Note) -> None:
        if candidate.fetched_at:
            self._archive(note)

    def _archive(self, note: Note) -> None:
        parsed = noted(note)
        self._recorder.add(parsed.record, parsed.reading)

    def _give_up(self, candidate: UrlRecord, state: State, rejection: Rejection, *, may_mend: bool = False) -> None:
        may_mend = may_mend or candidate.fetched_at is not None
        # A failure may pass soon, so the first look back is early.
        if may_mend and (candidate.reason != rejection.reason or not candidate.interval):
            candidate.interval = self._options.min_revisit_hours * HOUR
        due_at = self._next_visit(candidate, changed=False) if may_mend else None
        candidate.settle(state, rejection.reason, rejection.detail, due_at)
        self._crawldb.save(candidate)
        self._scheduler.focus.drop(candidate.key)
