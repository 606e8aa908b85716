"""Finds what a site puts in all its titles, by comparing them. One page alone often cannot tell its site's name."""

import re
from collections import Counter, defaultdict
from collections.abc import Sequence

from msgspec import Struct
from msgspec.structs import replace

_SEPARATOR = re.compile(r"\s*[|｜~‹›«»·•—]+\s*|\s[-–/:>]+\s|[:\]]\s|\s[(\[]|(?<=[^\x00-\u2e7f])[-_]")
_FEWEST_PAGES = 3
_AFFIX_SHARE = 0.5  # of the site's pages. A rarer ending may be an author or a category, which is worth keeping.
_STOCK_SHARE = 0.1
_OWN_HEADLINES = 0.8


class SiteTitles(Struct, frozen=True):
    """These are the parts of a site's titles that say nothing of any one page."""

    prefixes: tuple[str, ...] = ()
    suffixes: tuple[str, ...] = ()
    """Each has its separator, and the longest comes first."""
    stock: tuple[str, ...] = ()
    """Whole titles that stand over many pages, each with another headline."""

    @classmethod
    def of(cls, pages: Sequence[tuple[str, str]]) -> "SiteTitles":
        """Compare the `Page.titling` of each page of one host."""
        headlines = defaultdict(list)
        for written, headline in pages:
            if written:
                headlines[written].append(headline)
        starts, ends = Counter[str](), Counter[str]()
        for title in headlines:
            for cut in _SEPARATOR.finditer(title):
                starts[title[: cut.end()]] += not cut[0].endswith(("(", "["))
                ends[title[cut.start() :]] += 1
        fewest = max(_FEWEST_PAGES, _AFFIX_SHARE * len(headlines))
        # A site's name stands at one end, so what is common at the other is a section's.
        suffixes = _common(ends, fewest)
        site = cls(() if suffixes else _common(starts, fewest), suffixes)
        # The pages of a list share a title too, but their headlines are the titles of other pages.
        taken = {"", *map(site._trimmed, headlines)}
        stock = [
            title
            for title, under in headlines.items()
            if len({*under} - taken) >= max(_FEWEST_PAGES, _STOCK_SHARE * len(pages), _OWN_HEADLINES * len(under))
        ]
        return replace(site, stock=tuple(sorted(stock)))

    def clean(self, title: str, titling: tuple[str, str]) -> str:
        """The title that extraction chose for a page, less what belongs to its site."""
        written, headline = titling
        if headline and written in self.stock:
            return headline
        return self._trimmed(title) if written else title

    def _trimmed(self, title: str) -> str:
        for suffix in self.suffixes:
            title = title.removesuffix(suffix) or title
        for prefix in self.prefixes:
            title = title.removeprefix(prefix) or title
        return title


def _common(affixes: Counter[str], fewest: float) -> tuple[str, ...]:
    return tuple(sorted((affix for affix, titles in affixes.items() if titles >= fewest), key=len, reverse=True))
