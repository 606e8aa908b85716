"""Where the operator's word would help most: the pages that a build was least sure of, and those it took for spam."""

from itertools import islice
from statistics import fmean

from gleanery import urls
from gleanery.build.report import Report, Verdict
from gleanery.project.snapshot import Snapshot
from gleanery.settings.schema import Settings


def unsure(snapshot: Snapshot, settings: Settings, limit: int) -> list[Verdict]:
    """The pages nearest the relevance limit, on either side of it (uncertainty sampling), that have no mark yet."""
    if not (snapshot.topics and settings.topics):
        return []
    judged = [*(mark.url for mark in settings.marks), *(url for topic in settings.topics for url in topic.examples)]
    settled = _keys([*judged, *settings.build.remove, *settings.build.spam])
    with Report(snapshot.folder) as report:
        nearest = report.nearest(fmean(topic.relevance_limit for topic in settings.topics), limit + len(settled))
        return list(islice((page for page in nearest if urls.key(page.url) not in settled), limit))


def suspects(snapshot: Snapshot, settings: Settings, limit: int) -> list[Verdict]:
    """The pages that break a spam rule, on which the operator has not ruled. The most relevant come first."""
    settled = _keys([*settings.build.spam, *settings.build.not_spam, *settings.build.remove])
    with Report(snapshot.folder) as report:
        found = report.suspects(limit + len(settled))
        return list(islice((page for page in found if urls.key(page.url) not in settled), limit))


def _keys(typed_urls: list[str]) -> set[int]:
    return {urls.key(urls.typed(url) or url) for url in typed_urls}
