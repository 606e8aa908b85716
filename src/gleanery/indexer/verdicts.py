"""Gather a build's decisions for its report."""

from collections.abc import Iterator, Sequence
from pathlib import Path

import numpy as np

from gleanery.indexer.corpus import NOWHERE, Corpus
from gleanery.indexer.decisions import Decisions
from gleanery.indexer.report import DAMAGE_URL, NO_PAGE, UNREAD, Learnt, Report, SiteFilters, Verdict
from gleanery.indexer.selection import SPAM, describe
from gleanery.parse.cache import CachedParse
from gleanery.records import Rejection
from gleanery.spam.doorways import doorway

_PAGES_PER_SAMPLE, _LARGEST_SAMPLE = 20, 400


def verdicts(corpus: Corpus, decided: Decisions) -> Iterator[Verdict]:
    selection, numbers = decided.selection, decided.pages.rows_of(np.array(corpus.keys, np.int64)).tolist()
    relevance, supports = selection.relevance.tolist(), selection.assessment.supports.tolist()
    for page, url in enumerate(corpus.urls):
        yield Verdict(
            url,
            selection.rejections.get(page),
            numbers[page],
            corpus.facts[page].title,
            tuple(relevance[page]),
            selection.suspicions[page],
            decided.filters.labels(url),
            tuple(supports[page]),
            selection.spam[page],
            corpus.is_crawled(page),
            corpus.facts[page].digest,
            corpus.summaries[page].fetched_at,
            selection.assessment.reasons[page],
            corpus.facts[page].length,
        )
    for key in corpus.histories.by_url.keys() - set(corpus.keys):
        history = corpus.histories.by_url[key]
        if last := history.doubt or history.ended:
            number = UNREAD if last.summary.kind == "file" else NO_PAGE
            yield Verdict(last.summary.url, _doorway(corpus, last) or last.summary.rejection, number)
    for source, places in corpus.cache.damaged().items():
        yield from [Verdict(DAMAGE_URL, Rejection("damaged in the archive", source.name), UNREAD)] * places


def sample(corpus: Corpus) -> list[Verdict]:
    """Stand-ins that show what this corpus's verdicts look like."""
    pages = range(0, len(corpus), max(_PAGES_PER_SAMPLE, len(corpus) // _LARGEST_SAMPLE))
    return [
        Verdict(corpus.urls[page], None, page, corpus.facts[page].title, (1.0,), supports=(True,)) for page in pages
    ]


def lessons(topics: Sequence[str], decided: Decisions, updated: Path | None) -> Learnt:
    """An update keeps the words that the topics learnt, and the lists of the sites that it did not look at."""
    expanded = dict(zip(topics, decided.selection.assessment.expanded, strict=True))
    graphs = {}
    if updated:
        with Report(updated) as report:
            earlier = report.lessons()
        expanded, graphs = earlier.expanded, {host: site.graph for host, site in earlier.filters.items()}
    graphs |= {host: site.graph for host, site in decided.filters.found.items()}
    facets = decided.filters.schema.report()
    sites = {host: SiteFilters(values, graphs.get(host, ())) for host, values in facets.sites.items()}
    return Learnt(expanded, sites, facets)


def _doorway(corpus: Corpus, stub: CachedParse) -> Rejection | None:
    """No page that redirects is indexed. This only names the kind that hoped to be."""
    destination = corpus.number(stub.summary.target)
    if stub.summary.facts is None or destination == NOWHERE:
        return None
    finding = doorway(corpus.cache.page(stub.place), corpus.page(destination).text)
    return Rejection(SPAM, describe((finding,))) if finding else None
