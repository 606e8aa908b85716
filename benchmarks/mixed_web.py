"""A simulated web of any size, whose pages are mixed from the titles and paragraphs of real ones."""

import html
import random
import re
import time
from collections import defaultdict
from collections.abc import Iterable
from itertools import chain
from pathlib import Path
from typing import NamedTuple

from benchmarks.saved_pages import saved_captures
from benchmarks.search_data import Document
from gleanery.records import Capture
from gleanery.store import warc

GIANT_SHARE = 0.3
PAGES_PER_HOST = 1000
"""On average. Their sizes follow a power law."""
LINKS_IN_TEXT, LINKS_IN_MENU, LOCAL_SHARE = 12, 8, 0.8

_PAGES_PER_SLOT = 10
_TAG = re.compile(r"<[^>]*>")


class RealPage(NamedTuple):
    title: str
    paragraphs: list[str]


def real_pages(sources: list[Path]) -> list[RealPage]:
    """Each paragraph is taken once, which leaves out the sites' templates."""
    pages, seen = [], set()
    for capture in chain.from_iterable(map(saved_captures, sources)):
        markup = capture.body.decode(errors="replace")
        texts = dict.fromkeys(map(_plain, re.findall(r"(?s)<p\b[^>]*>(.{80,1500}?)</p>", markup)))
        paragraphs = [text for text in texts if len(text) >= 80 and text not in seen]
        if paragraphs and (title := re.search(r"(?s)<title>(.*?)</title>", markup)):
            pages.append(RealPage(" ".join(_plain(title[1]).split()[:6]), paragraphs))
            seen.update(paragraphs)
    return pages


class MixedWeb:
    """A page depends only on its number and edition. Hosts take turns, as they do in a crawl."""

    def __init__(self, real: list[RealPage], size: int, words: int) -> None:
        self.size, self._real, self._words = size, real, words
        dice, hosts = random.Random(0), max(10, size // PAGES_PER_HOST)
        self._hosts = [
            0 if dice.random() < GIANT_SHARE else 1 + int(hosts * dice.random() ** 3)
            for _ in range(size // _PAGES_PER_SLOT)
        ]
        """A page's number, modulo the length of this list, is its slot, which gives its host."""
        self._slots = defaultdict(list)
        for slot, host in enumerate(self._hosts):
            self._slots[host].append(slot)

    def url(self, number: int) -> str:
        return f"https://site{self._hosts[number % len(self._hosts)]}.example/{number % 97}/{number}"

    def document(self, number: int) -> Document:
        """The page as a search engine without a crawler would be given it."""
        facets = {"shelf": (self.url(number).split("/")[2],), "section": ("en",)}
        return Document(self.url(number), self._title(number), "\n".join(self._paragraphs(number, 0)), facets)

    def markup(self, number: int, edition: int = 0) -> str:
        """Another edition has other paragraphs and other links."""
        dice, slots = random.Random(f"links {number} {edition}"), self._slots[self._hosts[number % len(self._hosts)]]

        def link(target: int) -> str:
            return f'<a href="{self.url(target)}">{html.escape(" ".join(self._title(target).split()[:2]))}</a>'

        def target() -> int:
            if dice.random() < LOCAL_SHARE:
                return slots[int(len(slots) * dice.random() ** 2)] + len(self._hosts) * dice.randrange(_PAGES_PER_SLOT)
            return int(self.size * dice.random() ** 3)

        paragraphs = [html.escape(text) for text in self._paragraphs(number, edition)]
        for place in range(LINKS_IN_TEXT):
            paragraphs[place % len(paragraphs)] += f" {link(target())}"
        title, menu = html.escape(self._title(number)), " ".join(map(link, slots[:LINKS_IN_MENU]))
        body = f"<nav>{menu}</nav><main><h1>{title}</h1><p>{'<p>'.join(paragraphs)}</main>"
        return f"<!doctype html><html lang=en><meta charset=utf-8><title>{title}</title>{body}"

    def write(self, path: Path, numbers: Iterable[int], edition: int = 0) -> Path:
        """Write some pages as a WARC file."""
        with path.open("wb") as file:
            for number in numbers:
                markup = self.markup(number, edition).encode()
                file.write(warc.encode(Capture(self.url(number), time.time(), 200, (), markup)))
        return path

    def _title(self, number: int) -> str:
        return self._real[number % len(self._real)].title

    def _paragraphs(self, number: int, edition: int) -> list[str]:
        """One paragraph each from the title's own page, and from pages that lay near it."""
        dice, paragraphs, words, near = random.Random(f"text {number} {edition}"), [], 0, number
        while words < self._words:
            paragraphs.append(dice.choice(self._real[near % len(self._real)].paragraphs))
            words += paragraphs[-1].count(" ") + 1
            near = number + dice.randint(-200, 200)
        return paragraphs


def _plain(markup: str) -> str:
    return " ".join(html.unescape(_TAG.sub("", markup)).split())
