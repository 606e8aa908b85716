"""Decide what the result of a visit means for its URL, its host and the archive."""

import logging
import time

from gleanery import urls
from gleanery.crawl.link_scheduler import LinkScheduler
from gleanery.crawl.options import CrawlOptions
from gleanery.crawl.page_fetcher import FetchResult
from gleanery.crawl.parsing import ParsedCapture, unparsed
from gleanery.crawl.politeness import ASIDE, DISALLOWED, FAILURES_IN_A_ROW, Host
from gleanery.fetch.failure import Failure, Reason
from gleanery.frontier.crawldb import CrawlDb
from gleanery.frontier.url_record import State, Tier, UrlRecord
from gleanery.parse.recorder import Recorder
from gleanery.records import Note, Page, Rejection
from gleanery.spam.soft_errors import LOGIN_WALL

log = logging.getLogger(__name__)

LAPSES_ALONE, LAPSES_WITH_HOST = 2, 6
"""A page leaves the budget after so many failed visits, while its host gives other pages or while it gives none."""

_NOINDEX = Reason.NOINDEX.because("the page asks not to be indexed")
_NEEDS_SCRIPT = Reason.NEEDS_SCRIPT.because("it is empty until its scripts run, which takes the `browser` extra")


class Outcomes:
    """Turns each result into transitions of the crawl database and records of the archive."""

    def __init__(self, options: CrawlOptions, crawldb: CrawlDb, scheduler: LinkScheduler, recorder: Recorder) -> None:
        self._options = options
        self._crawldb = crawldb
        self._scheduler = scheduler
        self._recorder = recorder
        self._has_imports = bool(crawldb.tables.fact("inherited"))

    def settle(
        self, record: UrlRecord, host: Host, result: FetchResult | Failure, started_at: float, *, has_room: bool
    ) -> None:
        """This never waits, so that a commit sees all of a visit or none of it. `has_room` is the budget's word."""
        if isinstance(result, FetchResult) and result.summary.outcome == "blocked":
            detail = result.summary.rejection.detail if result.summary.rejection else ""
            # A members' area says nothing of the rest of its site, unless the page used to be open to us.
            is_for_members = detail.startswith(LOGIN_WALL) and record.depth and not record.is_held
            result = Failure(Reason.BLOCKED, detail, passing=not is_for_members)
        if isinstance(result, Failure):
            self._failure(record, host, result, started_at)
        else:
            self._reply(record, host, result, has_room)
        if record.state not in (State.WAITING, State.FETCHED):
            self._scheduler.focus.drop(record.key)
            # Some sites answer 403 or 500 for a page that has gone.
            if record.lapses >= (LAPSES_ALONE if host.has_answered else LAPSES_WITH_HOST):
                self._crawldb.retire(record)
            self._crawldb.forget_if_dead(record)

    def _reply(self, record: UrlRecord, host: Host, result: FetchResult, has_room: bool) -> None:
        summary = result.summary
        is_absent = summary.outcome in ("missing", "gone")
        if not (record.is_listing and is_absent):
            if host.trouble or not host.has_answered:
                self._crawldb.host_recovered(host.name)
            host.succeeded()
        if summary.outcome == "page" and result.page:
            self._page(record, result, result.page, has_room)
            return
        # A sitemap is no page, and neither is a 404 for a URL that never was one.
        if record.is_held or (not record.is_listing and (self._has_imports or not is_absent)):
            self._archive(result.parsed, *result.extras)
        rejection = summary.rejection or Rejection(summary.outcome)
        if summary.target:
            self._redirect(record, host, summary.target, for_good=summary.outcome == "moved")
        elif listing := result.parsed.listing:
            self._crawldb.listed(record, listing.problem, changed=self._scheduler.add_listing(record, listing))
        elif summary.outcome == "unchanged":
            self._crawldb.fetched(record, result.validators, None, _remark(record.reason == Reason.NEEDS_SCRIPT))
        elif summary.outcome == "missing":
            self._crawldb.missing(record, rejection)
        elif summary.outcome == "failed":
            self._crawldb.fail(record, rejection)
        else:
            self._crawldb.withdrawn(record, rejection)

    def _page(self, record: UrlRecord, result: FetchResult, page: Page, has_room: bool) -> None:
        if record.is_listing:
            self._crawldb.fail(record, Reason.NOT_A_SITEMAP.because("it is an ordinary page"))
            return
        # Expired adverts and sold goods often turn noindex. A page that always was so counts, or lists would be free.
        always_was = not record.interval or (record.is_live and record.reason == Reason.NOINDEX)
        has_expired = page.noindex and record.depth > 0 and not always_was
        if not (has_room or has_expired):
            self._crawldb.crowded_out(record)
            return
        is_revisit, fetched_at = record.is_held, result.summary.fetched_at
        links = self._scheduler.add_links(record, page, result.parsed.result, is_revisit=is_revisit)
        is_same = bool(record.fingerprint) and record.fingerprint == result.validators.fingerprint
        if is_same := is_same and not links.has_news:
            self._archive(unparsed(Note(record.url, fetched_at, "unchanged", repr(record.captured_at))))
        else:
            self._archive(result.parsed, *result.extras)
        remark = _NOINDEX if page.noindex else _remark(page.needs_script and not result.is_rendered)
        self._crawldb.fetched(record, result.validators, None if is_same else fetched_at, remark)
        self._crawldb.judged(record, links.on_topic)
        if has_expired:
            self._crawldb.retire(record)
        if not is_revisit:
            self._crawldb.unrecorded[Reason.INVALID_LINK.value] += page.broken_links
            self._crawldb.unrecorded[Reason.OUT_OF_SCOPE.value] += links.outside

    def _redirect(self, record: UrlRecord, host: Host, url: str, *, for_good: bool) -> None:
        has_place, has_moved = record.has_place, for_good and record.is_held
        self._crawldb.redirected(record, url, for_good=for_good)
        if not has_moved or urls.key(url) == record.key:
            _, *onward = self._scheduler.redirects_from(record)
            if record in onward:
                self._loop(onward[: onward.index(record) + 1], host, url)
                return
        if record.hops >= self._options.max_redirects:
            self._crawldb.fail(record, Reason.TOO_MANY_REDIRECTS.because(f"over {record.hops} in a row"))
            return
        target = self._scheduler.add_redirect(record, url, has_place=has_place, has_moved=has_moved)
        if record.depth == 0 and target.state == State.SKIPPED:
            log.warning("The seed %s moved to %s (%s). Add that as a seed to crawl it.", record.url, url, target.reason)

    def _loop(self, loop: list[UrlRecord], host: Host, url: str) -> None:
        """Some sites insist on their own spelling of a URL, or set a cookie and see whether it has taken."""
        is_respelt = len(loop) == 1 and url != loop[0].url
        if (is_respelt or host.politeness.cookies) and not any(member.tries for member in loop):
            host.send_cookies()
            self._crawldb.queue_again(loop[0], url)
            self._scheduler.frontier.add(loop[:1])
            return
        for member in loop:
            self._crawldb.fail(member, Reason.REDIRECT_LOOP.because(f"it leads to {member.detail}"))

    def _failure(self, record: UrlRecord, host: Host, failure: Failure, started_at: float) -> None:
        if failure == DISALLOWED:
            if record.is_held:
                self._archive(unparsed(Note(record.url, time.time(), "disallowed", failure.detail)))
            self._crawldb.withdrawn(record, failure.rejection)
            return
        if failure == ASIDE:
            self._record_trouble(host)
            return
        if failure.passing:
            self._back_off(record, host, failure, started_at)
        if failure.of_host:
            self._crawldb.postpone(record)
        elif failure.passing and record.tries + 1 < self._options.tries:
            self._crawldb.retry(record, failure.rejection, keeps_turn=bool(failure.wait))
        else:
            if record.is_held:
                detail = f"{failure.reason} {failure.detail}".strip()
                self._archive(unparsed(Note(record.url, time.time(), "failed", detail)))
            self._crawldb.fail(record, failure.rejection, passing=failure.passing)
            if not failure.passing and (failure.status in (401, 403) or failure.reason is Reason.BLOCKED):
                self._refused(record, host, failure.rejection)

    def _refused(self, record: UrlRecord, host: Host, rejection: Rejection) -> None:
        """Many refusals in a row may be a ban or an expired login, which will pass. Other pages may still be open."""
        host.refused.append(record.key)
        if len(host.refused) == FAILURES_IN_A_ROW:
            host.trouble = Reason.BLOCKED.because(f"it refuses page after page ({rejection})")
            self._record_trouble(host)
            for key in host.refused:
                if (refused := self._crawldb.get(key)) and refused.state == State.FAILED:
                    self._crawldb.fail(refused, Rejection(refused.reason, refused.detail), passing=True)

    def _back_off(self, record: UrlRecord, host: Host, failure: Failure, started_at: float) -> None:
        # One broken page says little about its host, however often it fails.
        is_broken = record.tries or record.lapses or failure.status == 500 or failure.reason is Reason.BROKEN_BODY
        about_the_page = is_broken and host.has_answered and not failure.of_host
        if failure.wait:
            host.rest(failure.wait, Rejection(str(failure.reason), f"it asked us to wait {failure.wait:.0f} s"))
        if about_the_page:
            host.rest(self._options.backoff * record.tries, failure.rejection)
        elif host.failed(failure.rejection, started_at) and (record.tier == Tier.REVISIT or failure.of_host):
            # One note marks all the host's pages as stale.
            self._archive(unparsed(Note(urls.origin(record.url) + "/", time.time(), "host down", str(failure.reason))))
        if failure.wait or not about_the_page:
            self._record_trouble(host, failure.wait or 0)

    def _record_trouble(self, host: Host, wait: float = 0) -> None:
        if host.trouble:
            self._crawldb.host_in_trouble(host.name, host.trouble, wait)

    def _archive(self, *records: ParsedCapture) -> None:
        for parsed in sorted(records, key=lambda parsed: parsed.result.summary.fetched_at):
            self._recorder.add(parsed.record, parsed.result)


def _remark(needs_script: bool) -> Rejection | None:
    return _NEEDS_SCRIPT if needs_script else None
