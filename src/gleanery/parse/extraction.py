"""Extraction is the first and costly stage of parsing. It turns a record into a page, or says why it is none."""

from collections.abc import Sequence

import numpy as np
from msgspec.structs import replace
from xxhash import xxh32_intdigest

from gleanery import urls
from gleanery.extract.pages import extract_all
from gleanery.parse.summary import LINK, Outcome, Parts, Summary, pack, without_parsing
from gleanery.records import Capture, Note, Page, Rejection
from gleanery.spam.soft_errors import block_page, soft_404


def extract_records(records: Sequence[Capture | Note], max_links: int) -> list[tuple[Summary, Page | None]]:
    bodiless = [without_parsing(record) for record in records]
    captures = [each for each, done in zip(records, bodiless, strict=True) if not done and isinstance(each, Capture)]
    results = map(_judged, captures, extract_all(captures, max_links))
    return [(done.summary, None) if done else next(results) for done in bodiless]


def _judged(capture: Capture, extracted: Page | Rejection) -> tuple[Summary, Page | None]:
    about = Summary(capture.url, capture.fetched_at, "page", via=capture.via, private=capture.private)
    if capture.kind == "resource":
        about = replace(about, kind="file")
    if isinstance(extracted, Rejection):
        return replace(about, outcome="refused", rejection=extracted), None
    if extracted.is_record:
        return replace(about, kind="record"), extracted
    outcome, rejection = _outcome(extracted)
    target = extracted.refresh if outcome == "moved" else ""
    return replace(about, outcome=outcome, rejection=rejection, target=target), extracted


def parts_of(page: Page) -> Parts:
    links = [(urls.key(link.url), _anchor_hash(link.anchor), link.traits) for link in page.links]
    return Parts(np.array(links, LINK).tobytes(), pack([link.anchor for link in page.links]), pack(page))


def _outcome(page: Page) -> tuple[Outcome, Rejection | None]:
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
