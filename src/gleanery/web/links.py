"""Where the links on a page of results lead: each is the present request with one thing changed."""

from typing import NamedTuple

from msgspec import to_builtins
from msgspec.structs import replace

from gleanery.queries import MAX_WINDOW
from gleanery.web.parameters import Browse, Search

_PAGES_EITHER_SIDE = 2


class Href(NamedTuple):
    label: str
    href: str


class PageLinks(NamedTuple):
    current: int
    pages: dict[int, str]
    """The nearby pages' links, by number."""


def changed(asked: Search | Browse, **changes: object) -> str:
    """Any change but a move to another page starts again from the first."""
    path = "/" if isinstance(asked, Search) else "/browse"
    query_string = replace(asked, **{"offset": 0, **changes}).query_string()
    return f"{path}?{query_string}" if query_string else path


def toggled(search: Search, name: str, value: str) -> str:
    """Add a filter, or take it off if it is on."""
    written = f"{name}:{value}"
    others = _without(search.filter, written)
    return changed(search, filter=others if written in search.filter else (*others, written))


def narrowings(search: Search) -> list[Href]:
    """Everything that narrows a search besides its words, each with the link that removes it."""
    links = [Href(f"{facet_label(name)}: {value}", toggled(search, name, value)) for name, value in search.filters()]
    links += [Href(f"Within: {text}", changed(search, within=_without(search.within, text))) for text in search.within]
    for name in ("since", "until", "like"):
        if value := getattr(search, name):
            links.append(Href(f"{name.capitalize()}: {value}", changed(search, **{name: ""})))
    return links


def carried(search: Search, *dropped: str) -> list[tuple[str, str]]:
    """The hidden fields by which a form keeps the rest of a search."""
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


def facet_label(name: str) -> str:
    return {"lang": "Language", "filetype": "File type"}.get(name) or name[:1].upper() + name[1:]


def _without(items: tuple[str, ...], unwanted: str) -> tuple[str, ...]:
    return tuple(item for item in items if item != unwanted)
