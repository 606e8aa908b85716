"""From the archive to a published snapshot."""

import time
from collections import Counter
from pathlib import Path

import msgspec
import numpy as np
from numpy.typing import NDArray

from gleanery.build.anchors import Anchors
from gleanery.build.corpus import Corpus, Links
from gleanery.build.filters import Filters, find_filters
from gleanery.build.loss import check_loss
from gleanery.build.plan import Plan
from gleanery.build.report import Report, write_report
from gleanery.build.selection import OFF_TOPIC, REMOVED, SPAM, Selection, select
from gleanery.build.verdicts import lessons, verdicts
from gleanery.errors import FormatError, NothingToIndexError
from gleanery.graph.rank import authority, link_rank
from gleanery.index.lexicon import Lexicon
from gleanery.index.writer import write_catalog
from gleanery.reading.shelf import Shelves
from gleanery.records import Content, Entry
from gleanery.repository.catalogue import Catalogue
from gleanery.store.snapshots import CATALOG, REPOSITORY, SEARCH_OPTIONS, Manifest, Snapshots, read_manifest
from gleanery.topic.definition import Topic


def build(shelves: Shelves, snapshots: Snapshots, plan: Plan, *, force: bool = False) -> Manifest:
    """Build from the archive files that have been read. The caller holds the project's lock."""
    corpus = Corpus(shelves)
    selection = select(corpus, plan)
    previous = _usable(snapshots.current())
    if previous and not force:
        check_loss(previous, corpus, selection, plan)
    if not (selection.searchable or (force and previous)):
        raise NothingToIndexError(_why_empty(corpus, selection))

    filters = find_filters(corpus, selection, plan.facets)
    topics = tuple(topic.name for topic in plan.topics)
    with snapshots.draft() as draft:
        _write_index(draft, previous, corpus, selection, filters, plan)
        _write_repository(draft / REPOSITORY, corpus, selection)
        (draft / SEARCH_OPTIONS).write_bytes(msgspec.json.encode(plan.search))
        write_report(draft, verdicts(corpus, selection, filters), lessons(topics, selection, filters))
        private = any(summary.private for summary in corpus.summaries)
        manifest = snapshots.describe(draft, previous, len(selection.searchable), topics, private)
        snapshots.publish(draft, manifest)
    return manifest


def _usable(snapshot: Path | None) -> Path | None:
    """A snapshot that is damaged or in another format is only no help: the archive has all that it had."""
    try:
        return snapshot if snapshot and read_manifest(snapshot) and Report.exists(snapshot) else None
    except (FormatError, FileNotFoundError):
        return None


def _write_index(
    draft: Path, previous: Path | None, corpus: Corpus, selection: Selection, filters: Filters, plan: Plan
) -> None:
    links = _credited_links(corpus, selection)
    anchors = Anchors(corpus, links)
    ranks = link_rank(
        corpus.urls, selection.kept[links.sources], links.targets, _ages(corpus), np.array(selection.spam)
    )
    authorities = authority(ranks[selection.searchable]).round(3).tolist()
    relevance, supports = selection.relevance.tolist(), selection.assessment.supports.tolist()

    def entry(page: int, authority: float) -> Entry:
        url, facts, history = corpus.urls[page], corpus.facts[page], corpus.holdings.histories[corpus.keys[page]]
        return Entry(
            url,
            facts.title,
            facts.lang,
            facts.date,
            facts.filetype,
            filters.facets.get(url, {}),
            digest=facts.digest ^ anchors.digests[page],
            changed_at=history.changed_at,
            checked_at=history.checked_at,
            relevance=max(score for score, holds in zip(relevance[page], supports[page], strict=True) if holds),
            topics=tuple(topic.name for topic, holds in zip(plan.topics, supports[page], strict=False) if holds),
            authority=authority,
            spam=selection.spam[page],
            is_list=url in filters.lists,
            stale=corpus.holdings.is_stale(url),
            copies=tuple(corpus.urls[copy] for copy in selection.copies.get(page, ())),
        )

    def content(number: int) -> Content:
        words = corpus.words(page := selection.searchable[number])
        return Content(words.text, words.headings, words.description, anchors.text(page))

    entries = list(map(entry, selection.searchable, authorities))
    packed = b"".join(corpus.facts[page].gist.vector for page in selection.searchable)
    vectors = np.frombuffer(packed, np.float16).reshape(len(entries), -1 if entries else 0)
    (draft / CATALOG).mkdir()
    model, earlier = plan.options.model or None, previous and previous / CATALOG
    write_catalog(draft / CATALOG, entries, content, vectors, plan.index, model, _lexicon(plan.topics), earlier)


def _credited_links(corpus: Corpus, selection: Selection) -> Links:
    """A page inherits the links to its copies. Spam and removed pages have no say."""
    has_say = np.ones(len(corpus), bool)
    has_say[[page for page, why in selection.rejections.items() if why.reason in (SPAM, REMOVED)]] = False
    links = corpus.links._replace(targets=selection.kept[corpus.links.targets])
    return links.where(has_say[links.sources] & (selection.kept[links.sources] != links.targets))


def _ages(corpus: Corpus) -> NDArray[np.float64]:
    """In days at the newest capture, not today, so that one archive always gives one ranking."""
    newest = max((summary.fetched_at for summary in corpus.summaries), default=time.time())
    dates = np.array([facts.date or "NaT" for facts in corpus.facts], "datetime64[D]")
    ages: NDArray[np.float64] = (np.datetime64(int(newest // 86400), "D") - dates) / np.timedelta64(1, "D")
    return ages


def _lexicon(topics: tuple[Topic, ...]) -> Lexicon:
    terms = [term for topic in topics for term in topic.terms]
    return Lexicon(
        synonyms=tuple((term.term, *term.synonyms) for term in terms if term.synonyms),
        related={term.term: term.related for term in terms if term.related},
        words=tuple(name for term in terms for name in (term.term, *term.synonyms)),
    )


def _write_repository(folder: Path, corpus: Corpus, selection: Selection) -> None:
    is_searchable = np.zeros(len(corpus), bool)
    is_searchable[selection.searchable] = True
    parents = np.array([corpus.number(summary.via) for summary in corpus.summaries], np.int32)
    catalogue = Catalogue.build(selection.relevance, selection.assessment.supports & is_searchable[:, None], parents)
    folder.mkdir()
    for name, array in (catalogue.to_arrays() | {"entries": is_searchable.cumsum(dtype=np.int32) - 1}).items():
        np.save(folder / name, array)


def _why_empty(corpus: Corpus, selection: Selection) -> str:
    if not len(corpus):
        return "The archive holds no pages. Run `gleanery crawl` or `gleanery import` first."
    reasons = Counter(rejection.reason for rejection in selection.rejections.values())
    counts = ", ".join(f"{count} {reason}" for reason, count in reasons.most_common())
    if OFF_TOPIC not in reasons:
        return f"None of the {len(corpus)} pages can be searchable ({counts}). `gleanery why` explains each."
    relevance = selection.relevance.max(axis=1)
    return (
        f"Nothing is on topic among the {len(corpus)} pages ({counts}). The closest is "
        f"{corpus.urls[relevance.argmax()]}, at {relevance.max():.2f}. Reword the topic, or start from closer seeds."
    )
