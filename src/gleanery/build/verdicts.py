"""Gather a build's decisions for its report."""

from collections import Counter, defaultdict
from collections.abc import Iterator, Sequence

from gleanery import urls
from gleanery.build.corpus import NOWHERE, Corpus
from gleanery.build.filters import Filters
from gleanery.build.report import Lessons, SiteFilters, Verdict
from gleanery.build.selection import SPAM, Selection, describe
from gleanery.reading.shelf import Shelved
from gleanery.records import Rejection
from gleanery.spam.doorways import doorway


def verdicts(corpus: Corpus, selection: Selection, filters: Filters) -> Iterator[Verdict]:
    relevance = selection.relevance.tolist()
    for page, url in enumerate(corpus.urls):
        rejection, suspicion = selection.rejections.get(page), describe(selection.findings[page])
        title = corpus.facts[page].title
        yield Verdict(url, rejection, page, title, tuple(relevance[page]), suspicion, filters.labels.get(url, ()))
    for key in corpus.holdings.histories.keys() - set(corpus.keys):
        history = corpus.holdings.histories[key]
        if last := history.doubt or history.ended:
            yield Verdict(last.summary.url, _doorway(corpus, last) or last.summary.rejection)


def lessons(topics: Sequence[str], selection: Selection, filters: Filters) -> Lessons:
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
    return Lessons(dict(zip(topics, selection.assessment.expanded, strict=True)), sites)


def _doorway(corpus: Corpus, stub: Shelved) -> Rejection | None:
    """No page that redirects is indexed. This only names the kind that hoped to be."""
    destination = corpus.number(stub.summary.target)
    if stub.summary.facts is None or destination == NOWHERE:
        return None
    finding = doorway(corpus.shelves.page(stub.place), corpus.page(destination).text)
    return Rejection(SPAM, describe((finding,))) if finding else None
