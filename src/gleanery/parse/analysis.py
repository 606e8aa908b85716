"""Analysis is the second stage of parsing. It sums a page up for finding copies, judging topics and catching spam."""

from collections.abc import Sequence

from msgspec import msgpack
from msgspec.structs import replace
from xxhash import xxh3_64_hexdigest, xxh3_64_intdigest

from gleanery import urls
from gleanery.duplicates.sketches import Sketch, sketch
from gleanery.embedding import default_embedding
from gleanery.parse.facts import Facts
from gleanery.parse.summary import Summary
from gleanery.records import Page
from gleanery.spam.findings import Finding
from gleanery.spam.inspection import inspect
from gleanery.topic.features import TopicFeatures, topic_features


def analyse(extracted: Sequence[tuple[Summary, Page | None]], for_topics: bool) -> list[Summary]:
    """Each step is taken for all the pages before the next, which keeps its code and tables in the CPU's cache."""
    pages = [page for _, page in extracted if page]
    sketches = [*map(sketch, pages)]
    features = topic_features(pages, default_embedding(), with_words=for_topics)
    facts = map(_facts, pages, sketches, features, [*map(inspect, pages)])
    return [replace(summary, facts=next(facts)) if page else summary for summary, page in extracted]


def _facts(page: Page, sketch: Sketch, features: TopicFeatures, findings: tuple[Finding, ...]) -> Facts:
    return Facts(
        page.title,
        page.lang,
        page.date,
        page.filetype,
        page.facets,
        page.canonical,
        bool(page.outline),
        xxh3_64_intdigest(msgpack.encode((page.text, page.headings, page.description, page.structure))),
        len(page.text),
        sketch,
        features,
        findings,
        _family(page) if page.translations else "",
        page.titling,
        page.is_list,
    )


def _family(page: Page) -> str:
    """Translations must agree on the whole set, as many sites name their home pages as every page's versions."""
    members = (page.canonical or page.url, *(url for _, url in page.translations))
    spellings = {urls.without_index(urls.identity(url)).partition("://")[2] for url in members}
    return xxh3_64_hexdigest(" ".join(sorted(spellings)).encode())
