"""Prometheus metrics are read from the project's files, so every worker gives the same answer."""

from collections import Counter, defaultdict
from collections.abc import Iterator
from http import HTTPStatus
from itertools import accumulate
from math import inf
from typing import TYPE_CHECKING

from fastapi import APIRouter, HTTPException, Request, Response

from gleanery.project import Project
from gleanery.web.rendering import project_of
from gleanery.web.tokens import holds_token

if TYPE_CHECKING:
    from prometheus_client import Metric

BANDS = (0.001, 0.0025, 0.005, 0.01, 0.025, 0.1, 0.25, 1.0, 5.0, inf)
"""The upper bounds, in seconds, by which requests are counted."""

router = APIRouter()


@router.get("/metrics")
def metrics(request: Request) -> Response:
    """It has a token of its own, so that a scraper need not hold the key to the console."""
    from prometheus_client import CONTENT_TYPE_LATEST, generate_latest

    if not holds_token(request, "metrics"):
        message = "The metrics need the token in the project's state/metrics.token."
        raise HTTPException(HTTPStatus.UNAUTHORIZED, message, {"WWW-Authenticate": "Bearer"})
    return Response(generate_latest(_Collector(project_of(request))), media_type=CONTENT_TYPE_LATEST)


class _Collector:
    def __init__(self, project: Project) -> None:
        self._project = project

    def collect(self) -> list["Metric"]:
        return [*self._requests(), *self._contents()]

    def _requests(self) -> Iterator["Metric"]:
        from prometheus_client.core import CounterMetricFamily, HistogramMetricFamily
        from prometheus_client.utils import floatToGoString

        by_status: Counter[tuple[str, str]] = Counter()
        by_band: defaultdict[str, Counter[float]] = defaultdict(Counter)
        seconds: defaultdict[str, float] = defaultdict(float)
        for requests in self._project.traffic().requests():
            by_status[requests.route, str(requests.status)] += requests.times
            by_band[requests.route][requests.within] += requests.times
            seconds[requests.route] += requests.seconds

        counter = CounterMetricFamily("gleanery_requests", "Requests answered.", labels=["route", "status"])
        for labels, times in by_status.items():
            counter.add_metric(labels, times)
        yield counter
        histogram = HistogramMetricFamily("gleanery_request_seconds", "Time to answer.", labels=["route"])
        for route, counts in by_band.items():
            buckets = zip(map(floatToGoString, BANDS), accumulate(counts[band] for band in BANDS), strict=True)
            histogram.add_metric([route], list(buckets), seconds[route])
        yield histogram

    def _contents(self) -> Iterator["Metric"]:
        from prometheus_client.core import GaugeMetricFamily

        status = self._project.status()
        for name, meaning, value in (
            ("pages_fetched", "Pages fetched with success.", status.fetched),
            ("pages_on_topic", "Pages on topic, by the last build, or else by the crawl's guess.", status.on_topic),
            ("pages_searchable", "Pages in the snapshot being served.", status.searchable),
            ("urls_waiting", "URLs in the frontier.", status.waiting),
            ("hosts_in_trouble", "Hosts that are failing, up to 100.", sum(bool(h.trouble) for h in status.hosts)),
            ("archive_bytes", "The size of the archive.", status.archive_bytes),
            ("snapshot_timestamp_seconds", "When the snapshot being served was built.", status.built_at or 0),
        ):
            yield GaugeMetricFamily(f"gleanery_{name}", meaning, value)
        skipped = GaugeMetricFamily("gleanery_urls_skipped", "URLs that gave no searchable page.", labels=["reason"])
        for reason, count in status.skipped.items():
            skipped.add_metric([reason], count)
        yield skipped
