"""Choose the pages that a build decides about: all of them, or only those that the newest records can affect.

An update takes the changed pages, the pages that they might copy or be copied by, and any site whose filters or
topics must be learnt again. What depends on the whole collection stays as the last full build left it: link rank, link
farms, the rest of the topic's fit, and the anchors of pages that have some, unless a deleted page gave them.
"""

from collections import Counter
from collections.abc import Collection, Iterator, Mapping
from dataclasses import dataclass, field
from pathlib import Path

import numpy as np
from msgspec import json

from gleanery import urls
from gleanery.duplicates.lsh import SketchTable
from gleanery.index.arrays import NOWHERE, isin
from gleanery.indexer.baseline import Baseline, PageNotes
from gleanery.indexer.config import BuildConfig
from gleanery.indexer.corpus import MOST_PAGES, Corpus, Keys, Mask, title_hash
from gleanery.indexer.folding import fold
from gleanery.indexer.removals import keys_of, sketches_named
from gleanery.indexer.report import Report, Verdict
from gleanery.indexer.report_files import verify_parts
from gleanery.indexer.tasks import Tasks
from gleanery.indexer.topic_fit import TopicFit
from gleanery.parse.cache import ParseCache
from gleanery.parse.record_table import RecordTable
from gleanery.parse.summary import host_key
from gleanery.store.files import Store
from gleanery.store.snapshots import SEARCH_OPTIONS, read_manifest

WORTH_A_STOPGAP = 20_000
"""A full build of fewer pages takes only seconds."""


@dataclass(frozen=True, slots=True)
class Workload:
    """A workload is the pages of one build, and what it already knows of them."""

    corpus: Corpus
    report: Report | None
    """Of the snapshot that the build starts from. Whoever uses the workload closes it."""
    is_settled: Mask
    """The pages whose verdicts stand, as nothing new is known of them."""
    baseline: Baseline | None = None
    """None for a full build."""
    drift: int = 0
    site_changes: Mapping[str, int] = field(default_factory=dict)
    """For each host, the changes to pages that mining reads."""
    whole_hosts: Collection[str] | None = None
    """The hosts that have all their pages here, unless all do."""
    replaces: Path | None = None
    """The snapshot that is being made again."""
    is_stopgap: bool = False
    """It takes removed pages down at once. A full build must follow, as other pages keep the words of their links."""
    topic_fit: TopicFit = field(default_factory=TopicFit)
    """The baseline's, with this update's changes counted."""
    relearnt_hosts: Collection[str] = ()
    """Those of the `whole_hosts` for which that fit no longer holds."""
    deleted: Keys = field(default_factory=lambda: np.zeros(0, np.int64))
    """The URLs that have been deleted since the baseline was made."""

    @property
    def is_relearnt(self) -> Mask:
        return self.corpus.is_on(self.relearnt_hosts)

    @property
    def covered(self) -> Keys:
        """The URLs that are decided about, whether or not they hold a page."""
        return np.append(self.corpus.keys, self.corpus.stub_keys)

    def served(self) -> Iterator[tuple[Keys, Keys]]:
        """The `Report.digests` of the pages being served, as far as this build decides about them."""
        if self.report and not self.replaces:
            yield from self.report.digests(self.covered if self.baseline else None)

    def verdicts(self, keys: Keys) -> Iterator[Verdict]:
        return self.report.verdicts_by_key(keys) if self.report else iter(())

    def settled(self) -> Iterator[tuple[int, Verdict]]:
        return ((self.corpus.number(each.url), each) for each in self.verdicts(self.corpus.keys[self.is_settled]))


def is_as_judged(corpus: Corpus, page: int, verdict: Verdict) -> bool:
    """Whether a page is still the one that a verdict is about, as far as can be told."""
    row = corpus.columns[page]
    is_same_text = (verdict.digest, title_hash(verdict.title)) == (int(row["digest"]), int(row["title"]))
    is_same_capture = abs(verdict.fetched_at - float(row["fetched_at"])) < 1e-5  # the archive rounds to microseconds
    is_same_url = corpus.keys.item(page) == urls.key(verdict.url)
    return is_same_url and (verdict.digest is None or is_same_capture or is_same_text)


def full_workload(cache: ParseCache, previous: Path | None, tasks: Tasks) -> Workload:
    corpus = fold(RecordTable.of(cache, tasks.spill_folder), tasks)
    return Workload(corpus, Report(previous) if previous else None, np.zeros(len(corpus), bool))


def update_workload(
    cache: ParseCache, previous: Path, baseline: Baseline, config: BuildConfig, tasks: Tasks
) -> Workload | None:
    """The work of an update, or None if a full build is due, as it is when nothing is new."""
    if not set(baseline.removed) <= set(config.options.remove):
        return None
    removed = tuple(sorted(set(config.options.remove).difference(baseline.removed)))
    if removed and len(baseline.pages.keys) < WORTH_A_STOPGAP:
        return None
    records, applied, pages = RecordTable.of(cache, tasks.spill_folder), set(baseline.sources), baseline.pages
    is_new = np.array([source not in applied for source in records.sources], bool)
    owed, is_retuned = baseline.anchors.owed, json.encode(config.search) != (previous / SEARCH_OPTIONS).read_bytes()
    has_news = is_new.any() or removed or len(owed) or is_retuned
    if not has_news or read_manifest(previous).is_overdue or not applied <= set(records.sources):
        return None
    touched = np.unique(records.rows["key"][is_new[records.rows["source"]]])
    # The index must then be written afresh, as a segment may hold a page's earlier, private edition.
    may_turn_public = (
        pages.is_private.any() and isin(pages.keys[pages.is_private], [*touched, *baseline.diverted]).all()
    )
    if may_turn_public or 2 * (len(touched) + len(owed)) > len(pages.keys):
        return None

    chosen = isin(records.rows["key"], touched)
    news = fold(records[chosen], tasks)
    is_changed = is_new[news.records.rows["source"]] | news.columns["is_cloaked"]
    gone = news.stubs[news.stubs["has_ended"] & isin(news.stub_keys, pages.keys)]
    drift = baseline.drift + int(is_changed.sum()) + len(gone)
    if drift > config.options.max_drift * len(pages.keys):
        return None

    site_changes = Counter(news.hosts[host] for host in news.columns["host"][is_changed & news.columns["has_outline"]])
    site_changes.update(news.hosts[host] for host in gone["host"] if news.hosts[host] in baseline.sites)
    changed = RecordTable(cache, records.sources, np.append(news.records.rows[is_changed], gone["record"]))
    topic_fit, relearnt = baseline.topic_fit.after_changes(_urls(changed) if baseline.topic_fit.leeway else ())
    whole_hosts = relearnt | {host for host, source in news.outages.items() if is_new[source]}
    for host, changes in site_changes.items():
        if host not in baseline.sites or baseline.sites[host].is_due(changes):
            whole_hosts.add(host)

    def widened(corpus: Corpus, wanted: Mask) -> Corpus:
        while ((wanted := wanted | isin(records.rows["key"], _related(corpus, baseline))) & ~chosen).any():
            chosen[wanted] = True
            corpus = fold(records[chosen], tasks)
        return corpus

    of_whole_hosts = isin(records.rows["host"], [host_key(host) for host in whole_hosts])
    named = np.fromiter(keys_of(removed), np.int64)
    context = np.concatenate([_context(news, is_changed, baseline, config), named, owed])
    corpus = widened(news, of_whole_hosts | isin(records.rows["key"], context))
    if relearnt:
        corpus = widened(corpus, isin(records.rows["key"], _context_of_learning(corpus, relearnt, baseline, config)))
    if removed:
        alike = _resembling(sketches_named(corpus, removed), baseline, tasks.store)
        corpus = widened(corpus, isin(records.rows["key"], alike))

    is_settled = isin(corpus.keys, pages.keys) & ~isin(corpus.keys, news.keys[is_changed])
    verify_parts(previous, np.append(corpus.keys, corpus.stub_keys))
    return Workload(
        corpus,
        Report(previous),
        is_settled,
        baseline,
        drift,
        site_changes,
        whole_hosts,
        is_stopgap=bool(removed),
        topic_fit=topic_fit,
        relearnt_hosts=relearnt,
        deleted=news.stub_keys[news.stubs["is_deleted"]],
    )


def _urls(records: RecordTable) -> Iterator[str]:
    return (item.summary.url for some in records.by_key(MOST_PAGES) for item in some.read())


def _context(news: Corpus, is_changed: Mask, baseline: Baseline, config: BuildConfig) -> Keys:
    """The pages that link to or resemble changed ones, and the redirects that the settings may name them by."""
    alike, options = _alike(news.records[is_changed], baseline), config.options
    typed = (*config.scope.seeds, *options.remove, *options.spam, *options.not_spam, *(m.url for m in config.marks))
    named = np.fromiter(keys_of(typed), np.int64)
    redirects = np.append(named[~isin(named, baseline.pages.keys)], np.array(baseline.diverted, np.int64))
    return np.concatenate([alike, news.columns["parent"][is_changed], redirects])


def _context_of_learning(corpus: Corpus, hosts: Collection[str], baseline: Baseline, config: BuildConfig) -> Keys:
    """The topics' examples, and whatever resembles a page of these hosts that may now come on topic."""
    pages, examples = baseline.pages, keys_of(tuple(url for topic in config.topics for url in topic.examples))
    was_off_topic = corpus.is_on(hosts) & isin(corpus.keys, pages.keys[~pages.supports.any(axis=1)])
    return np.append(_alike(corpus.records[was_off_topic], baseline), np.fromiter(examples, np.int64))


def _alike(pages: RecordTable, baseline: Baseline) -> Keys:
    facts = (item.summary.facts for some in pages.by_key(MOST_PAGES) for item in some.read())
    return _resembling(SketchTable.of([each.sketch for each in facts if each]), baseline, pages.cache.store)


def _resembling(sketches: SketchTable, baseline: Baseline, store: Store) -> Keys:
    noted = (notes.load(store, PageNotes) for notes in baseline.notes if len(sketches.fingerprints))
    return np.concatenate([np.zeros(0, np.int64), *(each.keys[each.sketches.resembling(sketches)] for each in noted)])


def _related(corpus: Corpus, baseline: Baseline) -> Keys:
    """With a URL come the target of its redirect, its whole group of copies, and its host's outages."""
    pages = baseline.pages
    groups = pages.originals[isin(pages.keys, np.append(corpus.keys, corpus.stub_keys))]
    homes = [urls.key(f"{scheme}://{host}/") for host in corpus.hosts for scheme in ("http", "https")]
    targets = [*corpus.stubs["target"][corpus.stubs["target"] != NOWHERE].tolist(), *corpus.diverted.values()]
    return np.append(pages.keys[isin(pages.originals, groups)], np.array([*homes, *targets], np.int64))
