"""Saved sites, and topics for which it is known which of their pages count.

A site is a folder of HTML files, or of `html.tar.xz`. Its `labels.tsv`, if any, has a path and a category on each line.
A folder with no HTML holds news or Usenet articles as text files, in a folder for each category.
One with `pages.jsonl.xz` holds the texts of pages from many sites, which topics name by their lines, counted from 0.
A file of topics has a JSON object on each line:

    web         the site's folder
    topic       the description
    categories  those that count; or
    pages       a pattern that is found in "PATH TITLE" of the pages that count, or their numbers.
                With neither, the topic is absent
    unsure      the same, for pages that count neither way
    among       other sites, of a like kind, that have nothing on the topic
    seeds       the paths to start from
"""

import json
import re
from collections import defaultdict
from collections.abc import Container, Iterable
from dataclasses import dataclass
from functools import cache, cached_property, partial
from pathlib import Path
from urllib.parse import unquote

import numpy as np
from msgspec.structs import replace
from numpy.typing import NDArray

from benchmarks.harness import read_jsonl
from benchmarks.saved_pages import saved_pages
from gleanery import urls
from gleanery.embedding import default_embedding
from gleanery.extract.language import detect
from gleanery.records import Page, Trait
from gleanery.topic.corpus import TopicCorpus
from gleanery.topic.features import topic_features

VALIDATION_TOPICS = Path(__file__).with_name("topics") / "validation.jsonl"
MOST_ARTICLES = 4000


class Web:
    """Pages by number. Only links within the site are kept, and those to a page are spelt as its URL is."""

    def __init__(self, pages: list[Page], labels: Iterable[tuple[str, str]] = (), name: str = "") -> None:
        self.name = name
        self.usual_length = np.median([len(page.text) for page in pages])
        self.numbers = {_path(page.url): number for number, page in enumerate(pages)}
        self.pages = [self._with_local_links(page, pages) for page in pages]
        self.features = topic_features(self.pages, default_embedding())
        self.keys = [urls.key(page.url) for page in self.pages]
        self.link_keys = [np.array([urls.key(link.url) for link in page.links], np.int64) for page in self.pages]
        self.by_key = {key: number for number, key in enumerate(self.keys)}
        edges = [
            (source, self.by_key[key])
            for source, keys in enumerate(self.link_keys)
            for key in keys.tolist()
            if key in self.by_key
        ]
        self.sources, self.targets = np.array(edges, np.int32).reshape(-1, 2).T
        self.categories: dict[str, set[int]] = defaultdict(set)
        """The pages in each category, or below it."""
        for path, category in labels:
            steps = category.split("/")
            for depth in range(len(steps) if path in self.numbers else 0):
                self.categories["/".join(steps[: depth + 1])].add(self.numbers[path])

    @cached_property
    def corpus(self) -> TopicCorpus:
        addresses = [page.url for page in self.pages]
        return TopicCorpus(addresses, self.features, self.pages.__getitem__, self.sources, self.targets)

    def members(self, categories: Iterable[str]) -> NDArray[np.bool_]:
        chosen = np.zeros(len(self.pages), bool)
        chosen[[number for category in categories for number in self.categories.get(category, ())]] = True
        return chosen

    def matching(self, pattern: str | list[int] | None) -> NDArray[np.bool_]:
        if isinstance(pattern, list):
            return np.isin(np.arange(len(self.pages)), pattern)
        names = (" ".join([_path(page.url), *page.title.split()]) for page in self.pages)
        return np.array([bool(pattern and re.search(pattern, name)) for name in names])

    def reachable(self, seeds: Iterable[int]) -> NDArray[np.bool_]:
        reached = np.zeros(len(self.pages), bool)
        reached[list(seeds)] = True
        while not reached[linked := self.targets[reached[self.sources]]].all():
            reached[linked] = True
        return reached

    def _with_local_links(self, page: Page, pages: list[Page]) -> Page:
        links = {}
        for link in page.links:
            if urls.host(link.url) == urls.host(page.url) and not link.traits & Trait.NOFOLLOW:
                number = self.numbers.get(_path(link.url))
                url = link.url if number is None else pages[number].url
                links.setdefault(url, replace(link, url=url))
        return replace(page, links=tuple(links.values()), outline=b"")


@dataclass(frozen=True, eq=False)
class Task:
    web: Web
    description: str
    on_topic: NDArray[np.bool_]
    unsure: NDArray[np.bool_]
    seeds: tuple[int, ...] = ()
    among: tuple[Web, ...] = ()

    @property
    def targets(self) -> int:
        """How many pages on the topic can be reached from the seeds."""
        return int((self.on_topic & self.web.reachable(self.seeds)).sum())


@cache
def read_web(folder: Path) -> Web:
    if (texts := folder / "pages.jsonl.xz").exists():
        records = (Page(row["url"], row["title"], row["text"], lang=detect(row["text"])) for row in read_jsonl(texts))
        return Web(list(records), name=folder.name)
    archive, labels = folder / "html.tar.xz", folder / "labels.tsv"
    pages = [page for page in saved_pages(archive if archive.exists() else folder) if not page.refresh]
    if not pages:
        pages = list(map(_article, sorted(folder.glob("*/*"))))
        pages = pages[:: 1 + len(pages) // MOST_ARTICLES]
        return Web(pages, [(path := _path(page.url), path.partition("/")[0]) for page in pages], folder.name)
    rows = (line.partition("\t") for line in labels.read_text("utf-8").splitlines()) if labels.exists() else ()
    return Web(pages, [(path, category) for path, _, category in rows], folder.name)


def find_web(name: str, folders: Iterable[Path]) -> Web:
    return read_web(next(path for folder in folders if (path := folder / name).exists()))


def read_tasks(topics: Path, *folders: Path, only: Container[str] | None = None) -> list[Task]:
    """Each site is looked for in each of the folders. With `only`, the other sites' topics are passed over."""
    tasks, find = [], partial(find_web, folders=folders)
    for row in map(json.loads, topics.read_text(encoding="utf-8").splitlines()):
        if only is not None and row["web"] not in only:
            continue
        web = find(row["web"])
        on_topic = web.members(row.get("categories", ())) | web.matching(row.get("pages"))
        seeds = tuple(web.numbers[seed] for seed in row.get("seeds", ()))
        unsure, among = web.matching(row.get("unsure")) & ~on_topic, tuple(map(find, row.get("among", ())))
        tasks.append(Task(web, row["topic"], on_topic, unsure, seeds, among))
    return tasks


def _article(path: Path) -> Page:
    """Its first paragraph is a title, or Usenet's headers."""
    head, _, text = path.read_text("latin-1").partition("\n\n")
    title = subject[1] if (subject := re.search(r"^Subject: (?:Re: )?(.*)", head, re.MULTILINE)) else head
    return Page(f"https://saved.example/{path.parent.name}/{path.name}", title, text, lang="en")


def _path(url: str) -> str:
    return unquote(urls.target(url).partition("?")[0][1:])
