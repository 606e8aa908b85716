"""Each link on a page of results leads to the present request with one thing changed."""

from collections.abc import Iterable
from decimal import Decimal
from typing import NamedTuple
from zlib import crc32

from msgspec import to_builtins
from msgspec.structs import replace

from gleanery.queries import MAX_WINDOW
from gleanery.web.labels import SINGLE_NARROWINGS, Labels, bounds
from gleanery.web.parameters import Browse, Search

_PAGES_EITHER_SIDE = 2


class Narrowing(NamedTuple):
    """A narrowing is a filter, date or earlier search that is in force."""

    label: str
    without: str
    """The link that takes it off."""
    opposite: str
    """For a chosen value, the link that leaves that value out instead."""


class OrderLink(NamedTuple):
    """An order link gives the same results in another order."""

    label: str
    href: str
    is_current: bool


class PageLinks(NamedTuple):
    """Page links lead to the other pages of the same results."""

    current: int
    pages: dict[int, str]
    """The nearby pages' links, by number."""


def changed(asked: Search | Browse, **changes: object) -> str:
    """Any change but a move to another page starts again from the first."""
    path = "/" if isinstance(asked, Search) else "/browse"
    query_string = replace(asked, **{"offset": 0, **changes}).query_string()
    return f"{path}?{query_string}" if query_string else path


def toggled(search: Search, name: str, value: str) -> str:
    """Add a filter, or take it off if it is on or negated."""
    others = tuple(written for written in search.filter if not _is_about(written, name, value))
    return changed(search, filter=others if others != search.filter else (*others, f"{name}:{value}"))


def quoted(search: Search) -> str:
    """Inside quotation marks, a minus sign excludes nothing."""
    return changed(search, q='"{}"'.format(search.q.replace('"', "").strip()))


def anchor(name: str, value: str = "") -> str:
    """A filter's link leads to its own id on the next page, so the keyboard's focus stays where it was."""
    return f"f{crc32(f'{name}:{value}'.encode(errors='replace')):x}"


def bounded(search: Search, name: str, low: float | None, high: float | None) -> str:
    """Replace a numeric attribute's filters with one range. Ends that were given in the wrong order change places."""
    if low is not None and high is not None and low > high:
        low, high = high, low
    kept = tuple(written for written in search.filter if written.partition(":")[0].casefold() != name.casefold())
    span = "..".join("" if end is None else plain_number(end) for end in (low, high))
    return changed(search, filter=kept if span == ".." else (*kept, f"{name}:{span}"))


def chosen_bounds(search: Search, name: str) -> tuple[str, str]:
    return next(filter(any, map(bounds, search.values_of(name))), ("", ""))


def plain_number(number: float) -> str:
    return f"{Decimal(repr(number)).normalize():f}"


def narrowings(search: Search, labels: Labels) -> list[Narrowing]:
    links = []
    for written, (name, value) in zip(search.filter, search.filters(), strict=True):
        others = _without(search.filter, written)
        has_opposite = not (name.startswith("-") or any(bounds(value)))
        opposite = changed(search, filter=(*others, f"-{written}")) if has_opposite else ""
        links.append((changed(search, filter=others), opposite))
    links += [(changed(search, within=_without(search.within, text)), "") for text in search.within]
    links += [(changed(search, **{name: ""}), "") for name in SINGLE_NARROWINGS if getattr(search, name)]
    return [Narrowing(label, *pair) for label, pair in zip(labels.narrowings(search), links, strict=True)]


def orders(search: Search, numeric: Iterable[str], labels: Labels) -> list[OrderLink]:
    """The first two are the usual ones. One that the address asks for is listed too, whatever it is."""
    choices = {("relevance", ""): "Best match", ("newest", ""): "Newest first"}
    sorts = {"date": "Oldest first", "title": "Title, A to Z"}
    for name in numeric:
        sorts |= {name: f"{labels.facet(name)}, low to high", f"-{name}": f"{labels.facet(name)}, high to low"}
    if search.sort:
        direction = "falling" if search.sort.startswith("-") else "rising"
        sorts.setdefault(search.sort, f"{labels.facet(search.sort.removeprefix('-'))}, {direction}")
    choices |= {("relevance", sort): label for sort, label in sorts.items()}
    current = ("relevance", search.sort) if search.sort else (search.order, "")
    choices.setdefault(current, "Latest changes first")
    return [
        OrderLink(label, changed(search, order=order, sort=sort), (order, sort) == current)
        for (order, sort), label in choices.items()
    ]


def carried(search: Search, *dropped: str) -> list[tuple[str, str]]:
    """Give the hidden fields by which a form keeps the rest of a search."""
    return [
        (name, str(value))
        for name, values in to_builtins(search).items()
        if name not in ("offset", *dropped)
        for value in (values if isinstance(values, tuple) else [values])
    ]


def pager(asked: Search | Browse, total: int) -> PageLinks:
    size = asked.limit or 1
    current = asked.offset // size + 1
    last = min(total + size - 1, MAX_WINDOW) // size
    nearby = range(max(current - _PAGES_EITHER_SIDE, 1), min(current + _PAGES_EITHER_SIDE, last) + 1)
    return PageLinks(current, {number: changed(asked, offset=(number - 1) * size) for number in nearby})


def _is_about(written: str, name: str, value: str) -> bool:
    own_name, _, own_value = written.removeprefix("-").partition(":")
    return own_value == value and own_name.casefold() == name.casefold()


def _without(items: tuple[str, ...], unwanted: str) -> tuple[str, ...]:
    return tuple(item for item in items if item != unwanted)
