"""An advert is what a sponsor buys. This module checks one, and chooses those to show for a search."""

from collections.abc import Iterable, Sequence
from decimal import Decimal
from typing import Literal

from ada_url import URL
from msgspec import Struct

from gleanery import urls
from gleanery.errors import UsageError
from gleanery.sponsors.money import Amount, to_cents
from gleanery.words import tokens

MAX_SHOWN = 3
MAX_TEXT = 120
MAX_URL = 2000

Refusal = Literal["forged", "expired", "replayed", "same visitor", "budget spent", "removed"]
"""Why a click was not billed."""


class Advert(Struct, frozen=True):
    """An advert is a link that is shown for some keywords, at a price for each click."""

    keywords: tuple[str, ...]
    title: str
    url: str
    bid: int
    """Cents for each click."""

    def suits(self, words: set[str]) -> bool:
        """Whether a search for these words holds every word of some keyword."""
        return any(words.issuperset(tokens(keyword)) for keyword in self.keywords)


class Account(Struct, frozen=True):
    """An account is one line of the report. Its amounts are in whole units."""

    id: int
    url: str
    title: str
    keywords: tuple[str, ...]
    status: Literal["active", "budget spent", "removed"]
    bid: Decimal
    budget: Decimal
    spent: Decimal
    clicks: int
    """Those that were billed."""
    rejected: dict[Refusal, int]


def checked(keywords: str | Sequence[str], title: str, url: str, bid: Amount) -> Advert:
    """Raises `UsageError` if the operator's words make no advert."""
    listed = [_line(keyword, "keyword") for keyword in ([keywords] if isinstance(keywords, str) else keywords)]
    if not listed:
        raise UsageError("An advert needs a keyword. Give a word that people search for.")
    for keyword in listed:
        if not tokens(keyword):
            raise UsageError(f"The keyword {keyword!r} holds no word. Give one that people search for.")
        if "," in keyword:
            raise UsageError(f"The keyword {keyword!r} looks like a list. Give each keyword by itself.")
    return Advert(tuple(dict.fromkeys(listed)), _line(title, "title"), _destination(url), to_cents(bid, "bid"))


def winners(words: set[str], adverts: Iterable[tuple[int, Advert]]) -> list[tuple[int, Advert]]:
    """The highest bids that suit a search, one for each URL. Of equal bids, the one with the lower id wins."""
    by_url: dict[str, tuple[int, Advert]] = {}
    for number, advert in sorted(adverts, key=lambda numbered: (-numbered[1].bid, numbered[0])):
        if len(by_url) < MAX_SHOWN and advert.suits(words):
            by_url.setdefault(advert.url, (number, advert))
    return list(by_url.values())


def _line(text: str, name: str) -> str:
    line = " ".join(text.encode(errors="replace").decode().split())
    if not 0 < len(line) <= MAX_TEXT:
        raise UsageError(f"The {name} has {len(line):,} characters. Give one of 1 to {MAX_TEXT}.")
    return line


def _destination(text: str) -> str:
    """A crawl drops a URL's campaign parameters and fragment, but a sponsor counts on them."""
    text = text.strip()
    if len(text) > MAX_URL or not text.isprintable() or (plain := urls.typed(text)) is None:
        raise UsageError(
            f"{text[:80]!r} is not a web address of up to {MAX_URL:,} characters. "
            "Write it like https://example.org/offer."
        )
    scheme = plain.partition("//")[0]
    url = URL(text if text.lower().startswith(f"{scheme}//") else f"{scheme}//{text}")
    if url.username or url.password:
        raise UsageError(f"The address of {url.host} holds a name or password, which visitors would see. Remove it.")
    return url.href
