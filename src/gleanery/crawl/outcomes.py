"""What the result of a visit means for its URL and its host."""

import logging
import time

from gleanery import urls
from gleanery.crawl.host import ASIDE, DISALLOWED, Host
from gleanery.crawl.intake import Intake
from gleanery.crawl.ledger import Candidate, Ledger, State, Tier
from gleanery.crawl.options import CrawlOptions
from gleanery.crawl.scope import OUT_OF_SCOPE
from gleanery.crawl.visitor import Trip, noted
from gleanery.net.fetch import Failure
from gleanery.reading.recorder import Recorder
from gleanery.records import Note, Rejection

log = logging.getLogger(__name__)

HOUR = 3600
FIRST_INTERVAL = 24 * HOUR
RETRY_SECONDS = 60
"""A failed URL waits behind all the others, but no longer than this."""


class Outcomes:
    def __init__(self, options: CrawlOptions, ledger: Ledger, intake: Intake, recorder: Recorder) -> None:
        counts = ledger.query("select count(*), total(on_topic) from urls where fetched_at")
        self.fetched, self.on_topic = map(int, counts.fetchone())
        self._options = options
        self._ledger = ledger
        self._intake = intake
        self._recorder = recorder

    def settle(self, candidate: Candidate, host: Host, result: Trip | Failure, started_at: float) -> None:
        """Never waits, so that a commit sees either all of a visit or none of it."""
        if isinstance(result, Failure):
            self._failure(candidate, host, result, started_at)
            return
        summary = result.result.reading.summary
        rejection = summary.rejection or Rejection("")
        if summary.outcome == "blocked":
            self._failure(candidate, host, Failure("blocked", rejection.detail, passing=True), started_at)
            return
        if host.trouble or not host.has_answered:
            self._ledger.query("delete from hosts where host = ? and not_before < ?", host.name, time.time())
        host.succeeded()
        # A sitemap is no page, and neither is a 404 for a URL that never was one.
        if candidate.fetched_at or (not candidate.is_listing and summary.outcome not in ("missing", "gone")):
            for parsed in sorted([result.result, *result.extras], key=lambda parsed: parsed.reading.summary.fetched_at):
                self._recorder.add(parsed.record, parsed.reading)
        candidate.etag, candidate.modified, candidate.digest = result.etag, result.modified, result.digest

        if candidate.is_listing and summary.outcome == "page":
            self._give_up(candidate, State.FAILED, Rejection("not a sitemap", "it is an ordinary page"))
        elif summary.target:
            self._redirect(candidate, host, summary.target)
        elif listing := result.result.listing:
            self._intake.add_listing(candidate, listing)
            candidate.is_listing = True
            state, reason = (State.FAILED, "broken sitemap") if listing.problem else (State.FETCHED, "")
            candidate.settle(state, reason, listing.problem, self._next_visit(candidate, changed=True))
        elif summary.outcome == "unchanged":
            self._success(candidate, changed=False)
        elif summary.outcome == "page" and result.page:
            self._success(candidate, changed=True)
            on_topic, outside_links = self._intake.add_links(candidate, result.page, result.result.reading)
            self.on_topic += on_topic - candidate.on_topic
            candidate.on_topic = on_topic
            self._ledger.unrecorded["invalid link"] += result.page.broken_links
            self._ledger.unrecorded[OUT_OF_SCOPE.reason] += outside_links
        else:
            self._give_up(candidate, State.FAILED, rejection, may_mend=candidate.fetched_at is not None)

    def _success(self, candidate: Candidate, *, changed: bool) -> None:
        self.fetched += candidate.fetched_at is None
        candidate.settle(State.FETCHED, due_at=self._next_visit(candidate, changed=changed))
        candidate.fetched_at, candidate.tries = time.time(), 0

    def _next_visit(self, candidate: Candidate, *, changed: bool) -> float:
        """Come back sooner to what changes, and later to what does not."""
        interval = candidate.interval * (0.5 if changed else 1.5) or FIRST_INTERVAL
        shortest, longest = self._options.min_revisit_hours * HOUR, self._options.max_revisit_hours * HOUR
        candidate.interval = min(max(interval, shortest), longest)
        return time.time() + candidate.interval

    def _redirect(self, candidate: Candidate, host: Host, url: str) -> None:
        candidate.settle(State.REDIRECTED, "redirected", url, self._next_visit(candidate, changed=False))
        if loop := self._loop_through(candidate):
            if host.manners.cookies and not candidate.tries:
                # Some sites set a cookie and send the visitor back, to see that it has taken.
                host.manners.needs_cookies = True
                for member in loop:
                    member.tries = 1
                loop[0].settle(State.WAITING)
                loop[0].tier = max(candidate.tier, Tier.URGENT)
                self._intake.frontier.add([loop[0]])
            else:
                for member in loop:
                    self._give_up(member, State.FAILED, Rejection("redirect loop", f"it leads to {member.detail}"))
        elif candidate.hops >= self._options.max_redirects:
            self._give_up(candidate, State.FAILED, Rejection("too many redirects", f"over {candidate.hops} in a row"))
        else:
            target = self._intake.add_redirect(candidate, url)
            self._intake.focus.drop(candidate.key)
            if candidate.depth == 0 and target.state == State.SKIPPED:
                log.warning(
                    "The seed %s moved to %s (%s). Add that as a seed to crawl it.", candidate.url, url, target.reason
                )

    def _loop_through(self, start: Candidate) -> list[Candidate]:
        """The redirects that lead from this URL back to it, if they do."""
        chain = [start]
        for _ in range(self._options.max_redirects + 1):
            following = self._ledger.get(urls.key(chain[-1].detail))
            if following is None or following.state != State.REDIRECTED:
                break
            chain.append(following)
            if following is start:
                return chain[1:]
        return []

    def _failure(self, candidate: Candidate, host: Host, failure: Failure, started_at: float) -> None:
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
            self._give_up(candidate, State.FAILED, rejection, may_mend=failure.passing or bool(candidate.fetched_at))
            return
        candidate.settle(State.WAITING, failure.reason, failure.detail)
        if candidate.tier == Tier.REVISIT:
            candidate.priority = -candidate.tries
        elif not failure.wait:
            candidate.tier, candidate.due_at = Tier.RETRY, time.time() + RETRY_SECONDS

    def _back_off(self, candidate: Candidate, host: Host, failure: Failure, started_at: float) -> None:
        trouble = Rejection(failure.reason, failure.detail)
        # One broken page says little about its host, however often it fails.
        about_the_page = not failure.of_host and host.has_answered and (candidate.tries or failure.reason == "HTTP 500")
        if failure.wait:
            host.rest(failure.wait, Rejection(failure.reason, f"it asked us to wait {failure.wait:.0f} s"))
        if about_the_page:
            host.rest(self._options.backoff * candidate.tries, trouble)
        elif host.failed(trouble, started_at):
            self._outage(candidate, trouble)
        if failure.wait or not about_the_page:
            self._record_trouble(host, failure.wait or 0)

    def _record_trouble(self, host: Host, wait: float = 0) -> None:
        """A wait that the host asked for binds the next crawl too."""
        if host.trouble:
            self._ledger.database.execute(
                "insert into hosts values (?, ?, ?, ?) on conflict do update set reason = excluded.reason, "
                "detail = excluded.detail, not_before = max(not_before, excluded.not_before)",
                [host.name, host.trouble.reason, host.trouble.detail, time.time() + wait],
            )

    def _outage(self, candidate: Candidate, trouble: Rejection) -> None:
        """One note marks all the host's pages as stale."""
        self._note(candidate, Note(urls.origin(candidate.url) + "/", time.time(), "host down", trouble.reason))

    def _note(self, candidate: Candidate, note: Note) -> None:
        if candidate.fetched_at:
            parsed = noted(note)
            self._recorder.add(parsed.record, parsed.reading)

    def _give_up(self, candidate: Candidate, state: State, rejection: Rejection, *, may_mend: bool = False) -> None:
        # A failure may pass soon, so the first look back is early.
        if may_mend and candidate.reason != rejection.reason:
            candidate.interval = self._options.min_revisit_hours * HOUR
        due_at = self._next_visit(candidate, changed=False) if may_mend else None
        candidate.settle(state, rejection.reason, rejection.detail, due_at)
        self._ledger.save(candidate)
        self._intake.focus.drop(candidate.key)
