"""An explanation says why a page is, or is not, in the results."""

from collections.abc import Iterator
from itertools import product
from pathlib import PurePosixPath

from msgspec import Struct
from msgspec.structs import replace

from gleanery import urls
from gleanery.crawl.status import fate
from gleanery.facets.findings import Label
from gleanery.frontier.scope import OTHER_HOST
from gleanery.frontier.url_record import State, UrlRecord
from gleanery.imports.addresses import file_url
from gleanery.indexer.report import Report
from gleanery.project.addresses import page_key
from gleanery.project.searcher import Searcher
from gleanery.records import Rejection
from gleanery.urls import LOCAL

_NEVER_SEEN = Rejection("never seen", "no seed, fetched page or sitemap names it")
_UNKNOWN = (_NEVER_SEEN.reason, OTHER_HOST.reason)


class Explanation(Struct, frozen=True):
    """An explanation holds what the crawl and the last build made of one URL."""

    url: str
    searchable: bool
    reason: str
    detail: str = ""
    relevance: dict[str, float] = {}
    """By topic."""
    suspicion: str = ""
    """The spam rules that it breaks."""
    trouble: str = ""
    """What is going wrong with fetching it."""
    path: tuple[str, ...] = ()
    """The pages by which it was found, from a seed onwards."""
    labels: tuple[Label, ...] = ()
    """Its mined filter values, each with the list page that is its evidence."""
    reasons: dict[str, str] = {}
    """By topic, why the page is on it or not."""


def why(searcher: Searcher, url: str) -> Explanation:
    """Results show an address without its scheme, www or last slash, so an unknown one is tried with those too."""
    searcher.settings.edge.refuse_on_edge()
    asked = _explain(searcher, url)
    if asked.reason not in _UNKNOWN:
        return asked
    if url.startswith(LOCAL):
        return _of_upload(searcher, url)
    known = [other for spelling in _spellings(url) if (other := _explain(searcher, spelling)).reason not in _UNKNOWN]
    return max(known, key=lambda other: (other.searchable, bool(other.relevance)), default=asked)


def _of_upload(searcher: Searcher, url: str) -> Explanation:
    """Explain the address of an imported file that neither the crawl nor the snapshot knows."""
    from gleanery.imports.inventory import saved_reports

    for report in saved_reports(searcher.folder.state, True):
        if file_url(LOCAL, PurePosixPath("uploads", report.name)) != url:
            continue
        if not report.pages:
            return Explanation(url, False, "not taken", report.refused)
        if searcher.snapshots.is_held:
            return Explanation(url, False, "not published yet", "search is rolled back to before it was uploaded")
        return Explanation(
            url, False, "not published yet", "or it is a file of records, which have their own addresses"
        )
    return Explanation(url, False, _NEVER_SEEN.reason, "no published file has this name")


def _spellings(url: str) -> Iterator[str]:
    host, (path, mark, query) = urls.host(url).removeprefix("www."), urls.target(url).partition("?")
    paths = dict.fromkeys([path, path.removesuffix("/") + "/", path.removesuffix("/") or "/"])
    for scheme, prefix, own_path in product(("https", "http"), ("", "www."), paths):
        if (spelling := urls.normalise(f"{scheme}://{prefix}{host}{own_path}{mark}{query}")) and spelling != url:
            yield spelling


def _explain(searcher: Searcher, url: str) -> Explanation:
    row, host_trouble = fate(searcher.folder.state, url)
    in_crawl = _in_crawl(url, row, host_trouble)
    if searcher.snapshots.current() is None or not Report.exists((snapshot := searcher.snapshot()).folder):
        return in_crawl
    with Report(snapshot.folder) as report:
        verdict = report.verdict(url)
        if verdict is None:
            return in_crawl
        rejection = verdict.rejection or Rejection("searchable")
        if verdict.number < 0:
            is_news = row is not None and (
                row.state == State.FETCHED or "redirects" in row.reason or "loop" in row.reason
            )
            # A doorway that the operator has cleared is an ordinary redirect.
            is_cleared = row is not None and urls.key(url) in map(page_key, searcher.settings.build.not_spam)
            return (
                in_crawl
                if is_news or is_cleared
                else replace(in_crawl, reason=rejection.reason, detail=rejection.detail)
            )
        has_failed = row is not None and row.state != State.FETCHED and row.reason not in ("", *_UNKNOWN)
        return Explanation(
            verdict.url,
            verdict.rejection is None,
            rejection.reason,
            rejection.detail,
            dict(zip(snapshot.topics, verdict.relevance, strict=False)),
            verdict.suspicion,
            str(Rejection(row.reason, row.detail)) if row and has_failed else "",
            tuple(report.page(step).url for step in snapshot.relevance_index.path(verdict.number)),
            verdict.labels,
            dict(zip(snapshot.topics, verdict.reasons, strict=False)),
        )


def _in_crawl(url: str, row: UrlRecord | None, host_trouble: Rejection | None) -> Explanation:
    """Trouble at the host began with some other URL, and matters only to one that waits for it to pass."""
    trouble = ""
    if row is None:
        rejection = _NEVER_SEEN
    elif row.state == State.WAITING:
        detail = f"the last try failed ({row.reason})" if row.tries else "it is in the queue to be fetched"
        rejection, trouble = Rejection("waiting", detail), str(host_trouble or "")
    elif row.state != State.FETCHED:
        rejection = Rejection(row.reason, row.detail)
    elif row.is_listing:
        rejection = Rejection("sitemap or feed", "it was read for its links")
    else:
        rejection = Rejection("not built yet", "it was fetched after the last build")
    path = (row.via, url) if row and row.via else ()
    return Explanation(url, False, rejection.reason, rejection.detail, trouble=trouble, path=path)
