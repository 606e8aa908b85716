"""The operator's corrections are written into the settings here, and the pages that most need one are found."""

from collections.abc import Callable, Iterable, Sequence
from itertools import islice
from statistics import fmean
from typing import Any, Literal

import tomlkit
from msgspec.structs import replace

from gleanery import urls
from gleanery.errors import UsageError
from gleanery.facets import corrections as facet_corrections
from gleanery.facets.options import FacetOptions
from gleanery.facets.report import FacetReport
from gleanery.indexer.report import Verdict
from gleanery.project.addresses import address, page_key
from gleanery.project.searcher import Searcher
from gleanery.settings import file
from gleanery.settings.revision import revise
from gleanery.topic.definition import load_topics

Judgment = Literal["on-topic", "off-topic", "spam", "not-spam", "removed", "none"]

RAISED, LOWERED = 2.0, 0.3
"""The factors by which the console raises and lowers the scores of a site or path."""

_ABOUT_TOPIC: tuple[Judgment, ...] = ("on-topic", "off-topic")
_LISTS = {"spam": "spam", "not-spam": "not_spam", "removed": "remove"}
_CONTRADICTS: dict[Judgment, tuple[Judgment, ...]] = {
    "spam": ("not-spam",),
    "not-spam": ("spam",),
    "on-topic": _ABOUT_TOPIC,
    "off-topic": _ABOUT_TOPIC,
    "none": (*_ABOUT_TOPIC, "spam", "not-spam", "removed"),
}


class Corrections:
    """Each correction is saved in gleanery.toml at once, and holds from the next build. A blank `topic` is all."""

    def __init__(self, searcher: Searcher) -> None:
        searcher.settings.edge.refuse_on_edge()
        self._searcher = searcher
        self._path = searcher.folder.settings

    def unsure(self, limit: int = 10) -> list[Verdict]:
        """Give the unmarked pages nearest the relevance limit, whose marks teach most (uncertainty sampling)."""
        snapshot, settings = self._searcher.snapshot(), self._searcher.settings
        if not (snapshot.topics and settings.topics):
            return []
        examples = [url for topic in settings.topics for url in topic.examples]
        settled = [*(mark.url for mark in settings.marks), *examples, *settings.build.remove, *settings.build.spam]
        with self._searcher.report() as report:
            nearest = report.nearest(fmean(topic.relevance_limit for topic in settings.topics), limit + len(settled))
            return _unsettled(nearest, settled, limit)

    def suspects(self, limit: int = 50) -> list[Verdict]:
        """Give the pages that break a spam rule, on which the operator has not ruled, the most relevant first."""
        rulings = self._searcher.settings.build
        settled = [*rulings.spam, *rulings.not_spam, *rulings.remove]
        with self._searcher.report() as report:
            return _unsettled(report.suspects(limit + len(settled)), settled, limit)

    def mark(self, url: str, judgment: Judgment, topic: str = "") -> None:
        """A judgment replaces those that it contradicts, and `none` withdraws all."""
        url = address(url)
        if about_topic := judgment in _ABOUT_TOPIC:
            self._topic_numbers(topic)
        with file.edit(self._path) as document:
            for contradicted in _CONTRADICTS.get(judgment, ()):
                _withdraw(document, url, contradicted, topic or None)
            if about_topic:
                new = {"url": url, "on_topic": judgment == "on-topic"} | ({"topic": topic} if topic else {})
                document.setdefault("marks", tomlkit.aot()).append(new)
            elif judgment in _LISTS:
                file.extend(document.setdefault("build", {}), _LISTS[judgment], [url])

    def withdraw(self, url: str, judgment: Judgment, topic: str = "") -> None:
        """Take back one judgment, and leave the page's others."""
        with file.edit(self._path) as document:
            _withdraw(document, url, judgment, topic)

    def veto(self, words: Sequence[str], topic: str = "") -> None:
        """Forbid a topic to learn these words."""
        numbers = self._topic_numbers(topic)
        with file.edit(self._path) as document:
            for number in numbers:
                file.extend(document["topics"][number], "veto", list(words))

    def vetoed(self) -> dict[str, tuple[str, ...]]:
        """Give the vetoed words of each topic, by its name."""
        topics = load_topics(self._searcher.settings.topics, self._searcher.folder.root)
        return {topic.name: topic.veto for topic in topics}

    def allow(self, word: str, topic: str = "") -> None:
        """Withdraw a veto."""
        numbers = self._topic_numbers(topic)
        with file.edit(self._path) as document:
            for number in numbers:
                file.remove(document["topics"][number], "veto", lambda vetoed: vetoed == word)

    def pin(self, query: str, url: str, pinned: bool = True) -> None:
        """Put a page first for a search, or stop doing so."""
        url = address(url)
        if not (query := " ".join(query.lower().split())):
            raise UsageError("A page is pinned to a search. Give the search's words.")
        with file.edit(self._path) as document:
            pins = document.setdefault("search", {}).setdefault("pinned", {})
            # The file may spell the search otherwise, if it was written by hand.
            query = next((written for written in pins if written.lower().split() == query.split()), query)
            if pinned:
                file.extend(pins, query, [url])
            else:
                file.remove(pins, query, lambda old: page_key(old) == urls.key(url))
                if not pins.get(query):
                    pins.pop(query, None)

    def weigh(self, prefix: str, weight: float) -> None:
        """Multiply the scores of the pages of a site, or under a path. A weight of 1 ends that."""
        options = self._searcher.settings.search
        if prefix not in options.weights:
            prefix = address(prefix).partition("://")[2].removeprefix("www.")
        weights = {each: factor for each, factor in (options.weights | {prefix: weight}).items() if factor != 1}
        revise(self._path, replace(self._searcher.settings, search=replace(options, weights=weights)))

    def rename_facet(self, name: str, new_name: str) -> None:
        """`name` is the one shown now, which may be the outcome of an earlier renaming."""
        try:
            self._correct_facets(lambda old, report: facet_corrections.renamed(old, report.found, name, new_name), name)
        except UsageError:
            if self._searcher.settings.facets.rename.get(name) != new_name:  # or else it has been done already
                raise

    def merge_values(self, name: str, value: str, new_value: str) -> None:
        """Show one of a filter's values as another."""
        self._correct_facets(
            lambda old, report: facet_corrections.merged(old, report.found, name, value, new_value), name
        )

    def hide_facet(self, name: str, hidden: bool = True) -> None:
        """`name` may be NAME:VALUE, for one value."""
        facet, _, value = name.partition(":")
        if hidden:
            self._correct_facets(lambda old, report: facet_corrections.hidden(old, report.found, facet, value), facet)
        else:
            self.undo_facet("hide", name)

    def accept_facet(self, entry: str) -> None:
        """Show a doubtful filter, given as SITE/NAME."""
        if entry not in self._searcher.settings.facets.accept:
            self._correct_facets(lambda old, report: facet_corrections.accepted(old, report, entry))

    def undo_facet(self, setting: str, entry: str, value: str = "") -> None:
        """Delete one entry of a setting under [facets]. A merge is named by its filter and the value it replaced."""
        options = self._searcher.settings.facets
        entries = getattr(options, setting)
        if setting == "merge":
            values = {old: new for old, new in entries.get(entry, {}).items() if old != value}
            kept: object = {name: own for name, own in (entries | {entry: values}).items() if own}
        elif setting == "rename":
            kept = {old: new for old, new in entries.items() if old != entry}
        else:
            kept = tuple(each for each in entries if each != entry)
        revise(self._path, replace(self._searcher.settings, facets=replace(options, **{setting: kept})))

    def _correct_facets(self, change: Callable[[FacetOptions, FacetReport], FacetOptions], *assumed: str) -> None:
        """Before the first build, the names in `assumed` are taken on trust."""
        learnt = FacetReport(found=assumed)
        if self._searcher.snapshots.current():
            with self._searcher.report() as report:
                learnt = report.lessons().facets
        settings = self._searcher.settings
        revise(self._path, replace(settings, facets=change(settings.facets, learnt)))

    def _topic_numbers(self, name: str) -> list[int]:
        root = self._searcher.folder.root
        names = [topic.name for topic in load_topics(self._searcher.settings.topics, root)]
        if not names:
            raise UsageError(f"This project has no topic. Give it one with `gleanery init {root} --topic TEXT`.")
        if name and name not in names:
            raise UsageError(f"There is no topic named {name!r}. Choose from {', '.join(map(repr, names))}.")
        return [number for number, other in enumerate(names) if name in ("", other)]


def _withdraw(document: Any, url: str, judgment: Judgment, topic: str | None) -> None:
    """With no `topic`, a mark goes whichever topic it is for."""
    key = page_key(url)

    def is_the_mark(mark: Any) -> bool:
        is_same = mark["on_topic"] == (judgment == "on-topic") and topic in (None, mark.get("topic", ""))
        return is_same and page_key(mark["url"]) == key

    if judgment in _ABOUT_TOPIC:
        file.remove(document, "marks", is_the_mark)
    elif judgment in _LISTS:
        file.remove(document.get("build", {}), _LISTS[judgment], lambda old: page_key(old) == key)


def _unsettled(pages: Iterable[Verdict], settled: Iterable[str], limit: int) -> list[Verdict]:
    keys = set(map(page_key, settled))
    return list(islice((page for page in pages if urls.key(page.url) not in keys), limit))
