"""Gather a build's decisions for its report."""

from collections import defaultdict
from collections.abc import Sequence

from gleanery import urls
from gleanery.index.arrays import NOWHERE
from gleanery.indexer.corpus import MOST_PAGES, Corpus
from gleanery.indexer.decisions import Decisions
from gleanery.indexer.report import DAMAGE_URL, NO_PAGE, UNREAD, Learnt, SiteFilters, Verdict
from gleanery.indexer.report_files import Dealt
from gleanery.indexer.selection import SPAM, describe
from gleanery.indexer.shared import Shared
from gleanery.parse.cache import CachedParse
from gleanery.parse.record_table import RecordTable, places_by_group
from gleanery.records import Rejection
from gleanery.spam.doorways import doorway


def verdicts(corpus: Corpus, decided: Decisions) -> Dealt:
    dealt, parts, store = defaultdict(list), decided.report_parts, corpus.cache.store
    for filed in decided.filed:
        for part, piece in filed.verdicts.items():
            dealt[part].append(piece)
    stubs = RecordTable(corpus.cache, corpus.records.sources, corpus.stubs["record"])
    for part, rows in places_by_group(corpus.stub_keys % parts).items():
        for start in range(0, len(rows), MOST_PAGES):
            lasts = stubs[rows[start : start + MOST_PAGES]].read()
            dealt[part].append(Shared.of([_on_stub(corpus, last) for last in lasts], store))
    for source, places in corpus.cache.damaged().items():
        damage = [Verdict(DAMAGE_URL, Rejection("damaged in the archive", source.name), UNREAD)] * places
        dealt[urls.key(DAMAGE_URL) % parts].append(Shared.of(damage, store))
    return dealt


def lessons(topics: Sequence[str], decided: Decisions, earlier: Learnt | None) -> Learnt:
    """An update keeps the words that the topics learnt `earlier`, and the lists of the sites that it did not mine."""
    expanded = earlier.expanded if earlier else dict(zip(topics, decided.topics.expanded, strict=True))
    graphs = ({host: site.graph for host, site in earlier.filters.items()} if earlier else {}) | decided.filters.graphs
    facets = decided.schema.report()
    sites = {host: SiteFilters(values, graphs.get(host, ())) for host, values in facets.sites.items()}
    return Learnt(expanded, sites, facets)


def _on_stub(corpus: Corpus, last: CachedParse) -> Verdict:
    number = UNREAD if last.summary.kind == "file" else NO_PAGE
    return Verdict(last.summary.url, _doorway(corpus, last) or last.summary.rejection, number)


def _doorway(corpus: Corpus, stub: CachedParse) -> Rejection | None:
    """No page that redirects is indexed. This only names the kind that hoped to be."""
    if stub.summary.facts is None or (destination := corpus.number(stub.summary.target)) == NOWHERE:
        return None
    finding = doorway(corpus.cache.page(stub.place), corpus.cache.page(corpus.item(destination).place).text)
    return Rejection(SPAM, describe((finding,))) if finding else None
