"""The operator's corrections: where one would help most, and how each is written into the settings."""

from collections.abc import Iterable, Sequence
from itertools import islice
from statistics import fmean
from typing import Literal

import tomlkit

from gleanery import urls
from gleanery.errors import UsageError
from gleanery.facets.spelling import fold
from gleanery.indexer.report import Verdict
from gleanery.project.addresses import address, page_key
from gleanery.project.searcher import Searcher
from gleanery.settings import file
from gleanery.topic.definition import load_topics

Judgment = Literal["on-topic", "off-topic", "spam", "not-spam", "removed", "none"]

_LONGEST_FACET_NAME = 60
_LISTS = {"spam": "spam", "not-spam": "not_spam", "removed": "remove"}
_WITHDRAWS = {"spam": ["not_spam"], "not-spam": ["spam"], "none": list(_LISTS.values())}


class Corrections:
    """Each is saved in gleanery.toml at once, and holds from the next build. A blank `topic` means every topic."""

    def __init__(self, searcher: Searcher) -> None:
        searcher.settings.edge.refuse_on_edge()
        self._searcher = searcher
        self._path = searcher.folder.settings

    def unsure(self, limit: int = 10) -> list[Verdict]:
        """The unmarked pages nearest the relevance limit, whose marks would teach most (uncertainty sampling)."""
        snapshot, settings = self._searcher.snapshot(), self._searcher.settings
        if not (snapshot.topics and settings.topics):
            return []
        examples = [url for topic in settings.topics for url in topic.examples]
        settled = [*(mark.url for mark in settings.marks), *examples, *settings.build.remove, *settings.build.spam]
        with self._searcher.report() as report:
            nearest = report.nearest(fmean(topic.relevance_limit for topic in settings.topics), limit + len(settled))
            return _unsettled(nearest, settled, limit)

    def suspects(self, limit: int = 50) -> list[Verdict]:
        """The pages that break a spam rule, on which the operator has not ruled. The most relevant come first."""
        rulings = self._searcher.settings.build
        settled = [*rulings.spam, *rulings.not_spam, *rulings.remove]
        with self._searcher.report() as report:
            return _unsettled(report.suspects(limit + len(settled)), settled, limit)

    def mark(self, url: str, judgment: Judgment, topic: str = "") -> None:
        """A judgment replaces those that it contradicts, and `none` withdraws all."""
        url = address(url)
        key, about_topic = urls.key(url), judgment in ("on-topic", "off-topic")
        if about_topic:
            self._topic_numbers(topic)
        with file.edit(self._path) as document:
            for name in _WITHDRAWS.get(judgment, ()):
                file.remove(document.get("build", {}), name, lambda old: page_key(old) == key)
            if about_topic or judgment == "none":
                file.remove(
                    document, "marks", lambda old: page_key(old["url"]) == key and topic in ("", old.get("topic"))
                )
            if about_topic:
                new = {"url": url, "on_topic": judgment == "on-topic"} | ({"topic": topic} if topic else {})
                document.setdefault("marks", tomlkit.aot()).append(new)
            elif judgment in _LISTS:
                file.extend(document.setdefault("build", {}), _LISTS[judgment], [url])

    def veto(self, words: Sequence[str], topic: str = "") -> None:
        """Forbid a topic to learn these words."""
        numbers = self._topic_numbers(topic)
        with file.edit(self._path) as document:
            for number in numbers:
                file.extend(document["topics"][number], "veto", list(words))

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

    def rename_facet(self, name: str, new_name: str) -> None:
        """`name` is the one shown now, which may be the outcome of an earlier renaming."""
        new_name = " ".join(new_name.split())
        if not 0 < len(new_name) <= _LONGEST_FACET_NAME or ":" in new_name:
            raise UsageError(f"A filter's name has from 1 to {_LONGEST_FACET_NAME} characters, and no colon.")
        with file.edit(self._path) as document:
            names = document.setdefault("facets", {}).setdefault("rename", {})
            for original in [name, *(original for original, shown in names.items() if fold(shown) == fold(name))]:
                names[original] = new_name
            # Renaming is not chained, and the new name may once have been renamed itself.
            names.pop(new_name, None)

    def hide_facet(self, name: str, hidden: bool = True) -> None:
        with file.edit(self._path) as document:
            if hidden:
                file.extend(document.setdefault("facets", {}), "hide", [name])
            else:
                file.remove(document.get("facets", {}), "hide", lambda old: old == name)

    def _topic_numbers(self, name: str) -> list[int]:
        root = self._searcher.folder.root
        names = [topic.name for topic in load_topics(self._searcher.settings.topics, root)]
        if not names:
            raise UsageError(f"This project has no topic. Give it one with `gleanery init {root} --topic TEXT`.")
        if name and name not in names:
            raise UsageError(f"There is no topic named {name!r}. Choose from {', '.join(map(repr, names))}.")
        return [number for number, other in enumerate(names) if name in ("", other)]


def _unsettled(pages: Iterable[Verdict], settled: Iterable[str], limit: int) -> list[Verdict]:
    keys = set(map(page_key, settled))
    return list(islice((page for page in pages if urls.key(page.url) not in keys), limit))
