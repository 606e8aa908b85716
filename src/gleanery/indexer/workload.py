"""Choose the pages that a build decides about: all of them, or only those that the newest records can affect.

An update takes the changed pages, the pages that they might copy or be copied by, and any site whose filters must be
mined again. What depends on the whole collection stays as the last full build left it: link rank, link farms, the
topic's fit, and the anchors of pages that have some.
"""

import time
from collections import Counter
from collections.abc import Collection, Iterable, Mapping
from dataclasses import dataclass, field
from pathlib import Path

import numpy as np

from gleanery import urls
from gleanery.duplicates.lsh import SketchTable
from gleanery.indexer.baseline import Baseline, Keys
from gleanery.indexer.config import BuildConfig
from gleanery.indexer.corpus import Corpus
from gleanery.indexer.removals import keys_of
from gleanery.indexer.report import Report, Verdict
from gleanery.parse.cache import ParseCache
from gleanery.parse.history import UrlHistories
from gleanery.parse.summary import Summary, host_key
from gleanery.store.archive import Source

LONGEST_WITHOUT_FULL_BUILD = 86400


@dataclass(frozen=True, slots=True)
class Workload:
    """A workload is the pages of one build, and what it already knows of them."""

    corpus: Corpus
    served: list[Verdict] = field(default_factory=list)
    """The previous snapshot's verdicts on those of its searchable pages whose URLs are covered."""
    settled: Mapping[int, Verdict] = field(default_factory=dict)
    """By page: the verdicts that stand, as nothing new is known of their pages."""
    baseline: Baseline | None = None
    """None for a full build."""
    drift: int = 0
    site_changes: Mapping[str, int] = field(default_factory=dict)
    """For each host, the changes to pages that mining reads."""
    whole_hosts: Collection[str] | None = None
    """The hosts that have all their pages here, unless all do."""
    replaces: Path | None = None
    """The snapshot that is being made again."""

    @property
    def covered(self) -> Keys:
        """The URLs that are decided about, whether or not they hold a page."""
        return np.fromiter(self.corpus.histories.by_url, np.int64)


def full_workload(cache: ParseCache, previous: Path | None) -> Workload:
    if previous is None:
        return Workload(Corpus(cache))
    with Report(previous) as report:
        return Workload(Corpus(cache), list(report.searchable()))


def update_workload(cache: ParseCache, previous: Path, baseline: Baseline, config: BuildConfig) -> Workload | None:
    """None if a full build is due. That includes a build that finds nothing new, which is how to ask for one."""
    sources, applied, pages = cache.ready(), set(baseline.sources), baseline.pages
    new = {source for source in sources if source not in applied}
    is_recent = 0 <= time.time() - baseline.full_at < LONGEST_WITHOUT_FULL_BUILD
    if not (new and is_recent and applied <= set(sources)):
        return None
    touched = np.unique(np.concatenate([cache.keys(source) for source in new]))
    # The index must then be written afresh, as a segment may hold a page's earlier, private edition.
    may_turn_public = (
        pages.is_private.any() and np.isin(pages.keys[pages.is_private], [*touched, *baseline.diverted]).all()
    )
    if may_turn_public or 2 * len(touched) > len(pages.keys):
        return None

    loader = _Loader(cache, sources)
    loader.load(touched.tolist())
    histories = dict(loader.histories.by_url)
    changed = {
        key: history.page.summary
        for key, history in histories.items()
        if history.page and {history.page.source, history.cloaked and history.cloaked.source} & new
    }
    were_held = set(touched[np.isin(touched, pages.keys)].tolist())
    gone = [history.ended.summary for key, history in histories.items() if history.ended and key in were_held]
    drift = baseline.drift + len(changed) + len(gone)
    if drift > config.options.max_drift * len(pages.keys):
        return None

    site_changes = Counter(urls.host(page.url) for page in [*changed.values(), *gone] if _is_mined(page, baseline))
    whole_hosts = {host for host, outage in loader.histories.outages.items() if outage.source in new}
    for host, changes in site_changes.items():
        if host not in baseline.sites or baseline.sites[host].is_due(changes):
            whole_hosts.add(host)
    loader.load(_context(changed.values(), baseline, config), whole_hosts)
    while wanted := _related(loader.histories, baseline) - loader.asked:
        loader.load(wanted)

    corpus = Corpus(cache, loader.histories)
    with Report(previous, thorough=True) as report:
        earlier = {key: verdict for key in corpus.histories.by_url if (verdict := report.verdict_by_key(key))}
    served = [verdict for verdict in earlier.values() if verdict.rejection is None]
    unchanged = ((page, earlier.get(key)) for page, key in enumerate(corpus.keys) if key not in changed)
    settled = {page: verdict for page, verdict in unchanged if verdict and verdict.number >= 0}
    return Workload(corpus, served, settled, baseline, drift, site_changes, whole_hosts)


class _Loader:
    """Gathers the histories of some URLs, each read once."""

    def __init__(self, cache: ParseCache, sources: list[Source]) -> None:
        self._cache = cache
        self.histories = UrlHistories(cache, [])
        self.histories.sources = sources
        self.asked: set[int] = set()

    def load(self, keys: Iterable[int], hosts: Iterable[str] = ()) -> None:
        wanted, host_keys = set(keys) - self.asked, [host_key(host) for host in hosts]
        for source in self.histories.sources:
            items = self._cache.summaries(source, wanted, host_keys)
            self.histories.add(item for item in items if urls.key(item.summary.url) not in self.asked)
        self.asked |= wanted | self.histories.by_url.keys()


def _is_mined(summary: Summary, baseline: Baseline) -> bool:
    return summary.facts.has_outline if summary.facts else urls.host(summary.url) in baseline.sites


def _context(changed: Collection[Summary], baseline: Baseline, config: BuildConfig) -> set[int]:
    """The pages that link to or resemble changed ones, and the redirects that the settings may name them by."""
    pages = baseline.pages
    alike = pages.sketches.resembling(SketchTable.of([summary.facts.sketch for summary in changed if summary.facts]))
    options = config.options
    typed = (*config.scope.seeds, *options.remove, *options.spam, *options.not_spam, *(m.url for m in config.marks))
    named = np.fromiter(keys_of(typed), np.int64)
    parents = (urls.key(summary.via) for summary in changed if summary.via)
    return {*pages.keys[alike].tolist(), *parents, *named[~np.isin(named, pages.keys)].tolist(), *baseline.diverted}


def _related(histories: UrlHistories, baseline: Baseline) -> set[int]:
    """With a URL come the target of its redirect, its whole group of copies, and its host's outages."""
    pages = baseline.pages
    groups = pages.originals[np.isin(pages.keys, np.fromiter(histories.by_url, np.int64))]
    related = set(pages.keys[np.isin(pages.originals, groups)].tolist())
    for history in histories.by_url.values():
        if (last := history.doubt or history.ended) and last.summary.target:
            related.add(urls.key(last.summary.target))
    origins = {urls.origin(history.page.summary.url) for history in histories.by_url.values() if history.page}
    return related | {urls.key(f"{origin}/") for origin in origins}
