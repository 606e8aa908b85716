"""The one function that parses a record, for crawl, import and rebuild alike. It runs in worker processes."""

from collections.abc import Sequence

import numpy as np
from msgspec import json
from msgspec.structs import replace
from xxhash import xxh3_64_intdigest, xxh32_intdigest

from gleanery import urls
from gleanery.duplicates.sketches import Sketch, sketch
from gleanery.embedding import default_embedding
from gleanery.extract import language
from gleanery.extract.pages import extract
from gleanery.parse.summary import LINK, Facts, Outcome, ParseResult, Parts, Summary, pack, unreadable, without_parsing
from gleanery.records import DOCUMENT_TYPE, Capture, Note, Page, Rejection
from gleanery.spam.findings import Finding
from gleanery.spam.inspection import inspect
from gleanery.spam.soft_errors import block_page, soft_404
from gleanery.topic.features import TopicFeatures, gists


class Parser:
    def __init__(self, max_links: int, for_topics: bool) -> None:
        self._max_links = max_links
        self._for_topics = for_topics
        self._embedding = default_embedding()

    def __call__(self, records: Sequence[Capture | Note]) -> list[ParseResult]:
        try:
            return self._read(records)
        except Exception as error:
            # A page that finds a fault in a parser must not stop the other pages. `why` and `status` show it.
            if len(records) == 1:
                return [unreadable(records[0], repr(error)[:200])]
            return [reading for record in records for reading in self([record])]

    def _read(self, records: Sequence[Capture | Note]) -> list[ParseResult]:
        """Each step is taken for all the pages before the next, which keeps its code and tables in the cache."""
        opened = [self._open(record) for record in records]
        pages = [page for _, page in opened if page]
        meanings = gists(pages, self._embedding, with_words=self._for_topics)
        facts = map(_facts, pages, [*map(sketch, pages)], meanings, [*map(inspect, pages)])
        parts = map(_parts, pages)
        return [
            ParseResult(replace(summary, facts=next(facts)), next(parts)) if page else ParseResult(summary)
            for summary, page in opened
        ]

    def _open(self, record: Capture | Note) -> tuple[Summary, Page | None]:
        if reading := without_parsing(record):
            return reading.summary, None
        assert isinstance(record, Capture)
        about = Summary(record.url, record.fetched_at, "page", via=record.via, private=record.private)
        if record.kind == "resource" and record.header("content-type") == DOCUMENT_TYPE:
            page = json.decode(record.body, type=Page)
            return about, replace(page, lang=page.lang or language.detect(f"{page.title}\n{page.text}"))
        extracted = extract(record, self._max_links)
        if isinstance(extracted, Rejection):
            return replace(about, outcome="refused", rejection=extracted), None
        outcome, rejection = _standing(extracted)
        target = extracted.refresh if outcome == "moved" else ""
        return replace(about, outcome=outcome, rejection=rejection, target=target), extracted


def _facts(page: Page, sketch: Sketch, gist: TopicFeatures, findings: tuple[Finding, ...]) -> Facts:
    digest = xxh3_64_intdigest("\0".join((page.text, page.headings, page.description)).encode())
    about = page.title, page.lang, page.date, page.filetype, page.facets, page.canonical
    return Facts(*about, bool(page.outline), digest, sketch, gist, findings)


def _parts(page: Page) -> Parts:
    links = [(urls.key(link.url), _anchor_hash(link.anchor), link.traits) for link in page.links]
    return Parts(np.array(links, LINK).tobytes(), pack([link.anchor for link in page.links]), pack(page))


def _standing(page: Page) -> tuple[Outcome, Rejection | None]:
    """Whether a page that came with success is what it seems."""
    if page.refresh and urls.identity(page.refresh) != urls.identity(page.url):
        return "moved", Rejection("redirected", f"to {page.refresh}")
    if rejection := soft_404(page):
        return "missing", rejection
    if rejection := block_page(page):
        return "blocked", rejection
    if not (page.text or page.title or page.links or page.needs_script or page.noindex):
        return "failed", Rejection("empty page", "it has no text and no links")
    return "page", Rejection("noindex", "the page asks not to be indexed") if page.noindex else None


def _anchor_hash(anchor: str) -> int:
    return xxh32_intdigest(anchor.lower().encode()) if anchor else 0
