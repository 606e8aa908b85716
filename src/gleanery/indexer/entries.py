"""Gather all that a build has decided about each page, for the index and for the next build."""

from itertools import compress

import numpy as np

from gleanery import urls
from gleanery.duplicates.lsh import SketchTable
from gleanery.indexer.authority import LinkScores
from gleanery.indexer.baseline import PageColumns
from gleanery.indexer.corpus import NOWHERE, Corpus
from gleanery.indexer.selection import Selection
from gleanery.records import Entry, Facets


def entries(corpus: Corpus, selection: Selection, scores: LinkScores, topics: tuple[str, ...]) -> list[Entry]:
    """Of the searchable pages. Their filters are so far only those that were imported with them."""
    anchor_digests = scores.anchors.naming(corpus.keys).digests()
    relevance, supports = selection.relevance.tolist(), selection.assessment.supports.tolist()
    authority = scores.authority.tolist()

    def entry(page: int) -> Entry:
        key, facts = corpus.keys[page], corpus.facts[page]
        history, copies = corpus.histories.by_url[key], selection.copies.get(page, ())
        return Entry(
            corpus.urls[page],
            facts.title,
            facts.lang,
            facts.date,
            facts.filetype,
            _imported_facets(corpus, (page, *copies)),
            digest=facts.digest ^ anchor_digests.get(key, 0),
            text_digest=facts.digest,
            changed_at=history.changed_at,
            checked_at=history.checked_at,
            relevance=max(compress(relevance[page], supports[page])),
            topics=tuple(compress(topics, supports[page])),
            authority=authority[page],
            spam=selection.spam[page],
            stale=corpus.histories.is_stale(history),
            translation_of=facts.translation_of,
            copies=tuple(corpus.urls[copy] for copy in copies),
        )

    return list(map(entry, selection.searchable))


def page_columns(corpus: Corpus, selection: Selection, scores: LinkScores) -> PageColumns:
    def parent(url: str) -> int:
        page = corpus.number(url)
        return corpus.keys[page] if page != NOWHERE else urls.key(url)

    keys = np.array(corpus.keys, np.int64)
    is_searchable = np.zeros(len(corpus), bool)
    is_searchable[selection.searchable] = True
    return PageColumns(
        keys,
        keys[selection.kept],
        np.array([parent(summary.via) if summary.via else NOWHERE for summary in corpus.summaries], np.int64),
        *SketchTable.of([facts.sketch for facts in corpus.facts]),
        selection.relevance,
        selection.assessment.supports,
        scores.authority,
        is_searchable,
        np.array([summary.private for summary in corpus.summaries], bool),
    )


def _imported_facets(corpus: Corpus, pages: tuple[int, ...]) -> Facets:
    """Those that came with a document and its copies. What an HTML page declares is mined with its site."""
    facets: Facets = {}
    for facts in (corpus.facts[page] for page in pages):
        if not facts.has_outline:
            for name, values in facts.facets.items():
                facets[name] = tuple(dict.fromkeys(facets.get(name, ()) + values))
    return facets
