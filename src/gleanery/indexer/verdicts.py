"""Gather a build's decisions for its report."""

from collections import Counter, defaultdict
from collections.abc import Iterator, Sequence

from gleanery import urls
from gleanery.indexer.corpus import NOWHERE, Corpus
from gleanery.indexer.facets import Filters
from gleanery.indexer.report import Learnt, SiteFilters, Verdict
from gleanery.indexer.selection import SPAM, Selection, describe
from gleanery.parse.cache import CachedParse
from gleanery.records import Rejection
from gleanery.spam.doorways import doorway


def verdicts(corpus: Corpus, selection: Selection, filters: Filters) -> Iterator[Verdict]:
    relevance, supports = selection.relevance.tolist(), selection.assessment.supports.tolist()
    for page, url in enumerate(corpus.urls):
        yield Verdict(
            url,
            selection.rejections.get(page),
            page,
            corpus.facts[page].title,
            tuple(relevance[page]),
            selection.suspicions[page],
            filters.labels.get(url, ()),
            tuple(supports[page]),
            selection.spam[page],
            url in filters.lists,
            corpus.is_crawled(page),
            corpus.facts[page].digest,
        )
    for key in corpus.histories.by_url.keys() - set(corpus.keys):
        history = corpus.histories.by_url[key]
        if last := history.doubt or history.ended:
            yield Verdict(last.summary.url, _doorway(corpus, last) or last.summary.rejection)


def lessons(topics: Sequence[str], selection: Selection, filters: Filters) -> Learnt:
    counts: defaultdict[str, defaultdict[str, Counter[str]]] = defaultdict(lambda: defaultdict(Counter))
    for url, facets in filters.facets.items():
        for name, values in facets.items():
            counts[urls.host(url)][name].update(values)
    sites = {
        host: SiteFilters(
            {name: dict(uses.most_common()) for name, uses in names.items()}, filters.graphs.get(host, ())
        )
        for host, names in counts.items()
    }
    return Learnt(dict(zip(topics, selection.assessment.expanded, strict=True)), sites)


def _doorway(corpus: Corpus, stub: CachedParse) -> Rejection | None:
    """No page that redirects is indexed. This only names the kind that hoped to be."""
    destination = corpus.number(stub.summary.target)
    if stub.summary.facts is None or destination == NOWHERE:
        return None
    finding = doorway(corpus.cache.page(stub.place), corpus.page(destination).text)
    return Rejection(SPAM, describe((finding,))) if finding else None
