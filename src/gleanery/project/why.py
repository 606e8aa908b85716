"""Why a page is, or is not, in the results."""

from msgspec import Struct
from msgspec.structs import replace

from gleanery.crawl.status import fate
from gleanery.facets.findings import Label
from gleanery.frontier.crawldb import State, UrlRecord
from gleanery.indexer.report import Report
from gleanery.project.searcher import Searcher
from gleanery.records import Rejection
from gleanery.store.folder import Folder

_HOPS_TOLD = 20


class Explanation(Struct, frozen=True):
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


def why(searcher: Searcher, url: str) -> Explanation:
    searcher.settings.edge.refuse_on_edge()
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
            return in_crawl if is_news else replace(in_crawl, reason=rejection.reason, detail=rejection.detail)
        has_failed = row is not None and row.state != State.FETCHED and row.reason
        return Explanation(
            verdict.url,
            verdict.rejection is None,
            rejection.reason,
            rejection.detail,
            dict(zip(snapshot.topics, verdict.relevance, strict=False)),
            verdict.suspicion,
            str(Rejection(row.reason, row.detail)) if row and has_failed else in_crawl.trouble,
            tuple(report.page(step).url for step in snapshot.relevance_index.path(verdict.number)),
            verdict.labels,
        )


def follow_redirects(folder: Folder, url: str) -> str:
    """What became of a URL that gave no page, in a line."""
    row, trouble = fate(folder.state, url)
    story = ""
    for _ in range(_HOPS_TOLD):
        if row is None or row.state != State.REDIRECTED:
            break
        url = row.detail
        row, trouble = fate(folder.state, url)
        story = f"it redirects to {url}: "
    ending = _in_crawl(url, row, trouble)
    return story + (ending.trouble or str(Rejection(ending.reason, ending.detail)))


def _in_crawl(url: str, row: UrlRecord | None, host_trouble: Rejection | None) -> Explanation:
    if row is None:
        rejection = Rejection("never seen", "no seed, fetched page or sitemap names it")
    elif row.state == State.WAITING:
        rejection = Rejection(
            "waiting", f"the last try failed ({row.reason})" if row.tries else "it is in the frontier"
        )
    elif row.state != State.FETCHED:
        rejection = Rejection(row.reason, row.detail)
    elif row.is_listing:
        rejection = Rejection("sitemap or feed", "it was read for its links")
    else:
        rejection = Rejection("not built yet", "it was fetched after the last build")
    path = (row.via, url) if row and row.via else ()
    return Explanation(url, False, rejection.reason, rejection.detail, trouble=str(host_trouble or ""), path=path)
