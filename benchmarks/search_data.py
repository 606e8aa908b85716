"""Documents and queries for the search benchmarks, and an index of them that is written without a project."""

import random
import re
import time
from collections.abc import Callable, Iterable
from pathlib import Path
from statistics import quantiles
from typing import NamedTuple

from xxhash import xxh3_64_intdigest

from benchmarks.saved_pages import saved_captures
from gleanery.embedding import Vectors, default_embedding
from gleanery.index.segment import Draft
from gleanery.records import Content, Entry, Facets
from gleanery.search.engine import Engine
from gleanery.search.options import SearchOptions
from gleanery.words import STOP_WORDS, tokens
from tests.index.catalogs import write_entries

WARM_UP, TIMED = 2000, 500


class Document(NamedTuple):
    url: str
    title: str
    text: str
    facets: Facets


def documents(site: Path, megabytes: float) -> list[Document]:
    """All the visible text of saved pages, with a facet of 5 values and one of 97, in order of URL."""
    found: list[Document] = []
    size = 0
    for capture in sorted(saved_captures(site), key=lambda capture: capture.url):
        if size >= megabytes * 1e6:
            break
        html = re.sub(r"(?s)<(script|style).*?</\1>", "", capture.body.decode(errors="replace"))
        title = match[1] if (match := re.search(r"(?s)<title>(.*?)</title>", html)) else capture.url
        found.append(numbered(len(found), title, " ".join(re.sub(r"<[^>]*>|&\w+;", " ", html).split())))
        size += len(found[-1].text.encode())
    return found


def numbered(number: int, title: str, text: str) -> Document:
    facets = {"shelf": (f"s{number % 5}",), "section": (f"p{number % 97}",)}
    return Document(f"https://example.org/{number:07}", title, text, facets)


def short_queries(pages: list[Document]) -> list[str]:
    """Runs of one to three words from the pages. None comes twice, so no cache of results could help."""
    dice, found = random.Random(7), {}
    while len(found) < WARM_UP + TIMED:
        if words := re.findall(r"[a-z]{4,}", dice.choice(pages).text.lower()):
            start = dice.randrange(len(words))
            found[" ".join(words[start : start + dice.randint(1, 3)])] = None
    return dice.sample(list(found), len(found))


def key_word_queries(pages: list[Document], length: int, count: int = 1000) -> list[tuple[str, str]]:
    """Some of one sentence's content words, in any order, and the URL of its page."""
    dice, found = random.Random(7), []
    while len(found) < count:
        page = dice.choice(pages)
        sentence = dict.fromkeys(tokens(dice.choice(page.text.split(". "))))
        words = [word for word in sentence if len(word) > 3 and word.isalpha() and word not in STOP_WORDS]
        if len(words) > length:
            found.append((" ".join(dice.sample(words, length)), page.url))
    return found


def latency(
    ask: Callable[[str], object], texts: Iterable[str], clock: Callable[[], float] = time.process_time
) -> tuple[float, float]:
    """The median and the 95th percentile in milliseconds, after the warm-up."""
    times = []
    for text in texts:
        start = clock()
        ask(text)
        times.append((clock() - start) * 1e3)
    cuts = quantiles(times[WARM_UP:], n=100)
    return cuts[49], cuts[94]


def vectors_of(pages: list[Document]) -> Vectors:
    return default_embedding().embed([f"{page.title}\n{page.text[:1500]}" for page in pages])


def write(folder: Path, pages: list[Document], vectors: Vectors, previous: Path | None = None) -> float:
    """Write an index, and give the CPU seconds that it took."""
    entries = [
        Entry(url, title, "en", "", "html", facets, xxh3_64_intdigest(text.encode()), 0, 0)
        for url, title, text, facets in pages
    ]
    start = time.process_time()

    def draft(page: int, _: object) -> Draft:
        return Draft(entries[page], Content(pages[page].text), vectors[page])

    write_entries(folder, entries, draft, previous=previous)
    return time.process_time() - start


def engine(folder: Path) -> Engine:
    return Engine(folder, folder.name, SearchOptions())


def megabytes_in(files: Iterable[Path]) -> float:
    return sum(file.stat().st_size for file in files if file.is_file()) / 1e6
