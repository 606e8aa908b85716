"""Gather a build's decisions for its report."""

from collections.abc import Iterator, Sequence

import numpy as np

from gleanery.indexer.corpus import MOST_PAGES, NOWHERE, Corpus
from gleanery.indexer.decisions import Decisions
from gleanery.indexer.report import DAMAGE_URL, NO_PAGE, UNREAD, Learnt, SiteFilters, Verdict
from gleanery.indexer.selection import SPAM, describe
from gleanery.parse.cache import CachedParse
from gleanery.parse.record_table import RecordTable
from gleanery.records import Rejection
from gleanery.spam.doorways import doorway

_PAGES_PER_SAMPLE, _LARGEST_SAMPLE = 20, 400


def verdicts(corpus: Corpus, decided: Decisions) -> Iterator[Verdict]:
    for filed in decided.filed:
        yield from filed.verdicts.load(corpus.cache.store, list[Verdict])
    stubs = RecordTable(corpus.cache, corpus.records.sources, corpus.stubs["record"])
    for last in (item for some in stubs.by_key(MOST_PAGES) for item in some.read()):
        number = UNREAD if last.summary.kind == "file" else NO_PAGE
        yield Verdict(last.summary.url, _doorway(corpus, last) or last.summary.rejection, number)
    for source, places in corpus.cache.damaged().items():
        yield from [Verdict(DAMAGE_URL, Rejection("damaged in the archive", source.name), UNREAD)] * places


def sample(corpus: Corpus) -> list[Verdict]:
    """Stand-ins that show what this corpus's verdicts look like."""
    pages = corpus.take(np.arange(0, len(corpus), max(_PAGES_PER_SAMPLE, len(corpus) // _LARGEST_SAMPLE)))
    return [
        Verdict(url, None, number, facts.title, (1.0,), supports=(True,))
        for number, url, facts in zip(pages.numbers.tolist(), pages.urls, pages.facts, strict=True)
    ]


def lessons(topics: Sequence[str], decided: Decisions, earlier: Learnt | None) -> Learnt:
    """An update keeps the words that the topics learnt `earlier`, and the lists of the sites that it did not mine."""
    expanded = earlier.expanded if earlier else dict(zip(topics, decided.topics.expanded, strict=True))
    graphs = ({host: site.graph for host, site in earlier.filters.items()} if earlier else {}) | decided.filters.graphs
    facets = decided.schema.report()
    sites = {host: SiteFilters(values, graphs.get(host, ())) for host, values in facets.sites.items()}
    return Learnt(expanded, sites, facets)


def _doorway(corpus: Corpus, stub: CachedParse) -> Rejection | None:
    """No page that redirects is indexed. This only names the kind that hoped to be."""
    if stub.summary.facts is None or (destination := corpus.number(stub.summary.target)) == NOWHERE:
        return None
    finding = doorway(corpus.cache.page(stub.place), corpus.cache.page(corpus.item(destination).place).text)
    return Rejection(SPAM, describe((finding,))) if finding else None
