"""Notice families of URLs that go on for ever and bring nothing: calendars, filter mazes, growing paths.

A family is spent after a run of fetches with no new text and no way out to another family. A URL is refused only
if the page that links to it is in a spent family too, so the look-alike items of a real list are all fetched.
"""

import re
from collections import Counter
from functools import lru_cache
from itertools import islice
from typing import NamedTuple
from urllib.parse import unquote_plus

from gleanery import urls
from gleanery.fetch.failure import Reason
from gleanery.records import Page, Rejection

_VARIABLE = re.compile(r"[^/]*\d[^/]*")
_WORD = re.compile(r"\w*[^\W\d]\w*")
_LINES_TRIED = 40
_GRACE = 10
"""A family's first pages are not examined. Most families have only one."""
_REMEMBERED = 200_000


class UrlPattern(NamedTuple):
    """The shape that a URL shares with its look-alikes."""

    family: str
    """Host and path, with the variable parts starred."""
    parameters: str


@lru_cache(maxsize=4096)
def pattern(url: str) -> UrlPattern:
    path, mark, query = urls.target(url).partition("?")
    segments = path.removesuffix("/").split("/")[1:]
    if len(set(segments)) < len(segments) or "" in segments:
        path = "/(a path that repeats itself)"
    names = sorted({pair.partition("=")[0] for pair in query.split("&") if "=" in pair})
    return UrlPattern(urls.host(url) + _VARIABLE.sub("*", path) + mark, "&".join(names))


class Traps:
    """Watches what each family of URLs brings, and refuses more of those that are spent."""

    def __init__(self, patience: int) -> None:
        self._patience = patience
        self._fetches: Counter[str] = Counter()
        self._barren: Counter[str] = Counter()
        self._barren_shapes: Counter[UrlPattern] = Counter()
        self._lines: set[int] = set()

    def observe(self, page: Page, new_urls: list[str]) -> None:
        """Take note of a fetched page, and of the URLs that it was the first to name."""
        if len(self._fetches) + len(self._barren_shapes) > _REMEMBERED:
            self._forget_the_harmless()
        shape = pattern(page.url)
        self._fetches[shape.family] += 1
        if self._fetches[shape.family] <= min(_GRACE, self._patience):
            return
        if self._has_new_text(page) or any(self._leads_out(shape, url) for url in new_urls):
            del self._barren[shape.family], self._barren_shapes[shape]
        else:
            self._barren[shape.family] += 1
            self._barren_shapes[shape] += 1

    def refusal(self, url: str, via: str) -> Rejection | None:
        if self._barren and via and self._spent(shape := pattern(url)) and self._spent(pattern(via)):
            return Reason.TRAP.because(f"{self._patience} pages in a row like {''.join(shape)} brought nothing new")
        return None

    def _spent(self, shape: UrlPattern) -> bool:
        if self._barren_shapes[shape] >= self._patience:
            return True
        # Filters combine into more shapes than could each be given their own patience.
        return "&" in shape.parameters and self._barren[shape.family] >= self._patience

    def _leads_out(self, shape: UrlPattern, url: str) -> bool:
        other = pattern(url)
        return other.family != shape.family and not self._spent(other)

    def _has_new_text(self, page: Page) -> bool:
        """Numbers, and words that only echo the URL, make no line new."""
        if len(self._lines) > _REMEMBERED:
            self._lines.clear()
        echoed = set(_WORD.findall(unquote_plus(urls.target(page.url)).lower()))
        for line in islice(sorted([page.title, *page.text.split("\n")], key=len, reverse=True), _LINES_TRIED):
            words = [word for word in _WORD.findall(line[:400].lower()) if word not in echoed]
            if (signature := hash((urls.host(page.url), *words))) not in self._lines:
                self._lines.add(signature)
                return True
        return False

    def _forget_the_harmless(self) -> None:
        self._barren_shapes = Counter(dict(self._barren_shapes.most_common(_REMEMBERED // 10)))
        self._barren = Counter(dict(self._barren.most_common(_REMEMBERED // 10)))
        self._fetches = Counter(dict(self._fetches.most_common(_REMEMBERED // 10)))
