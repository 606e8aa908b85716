"""These records say what each route accepts in its query string. The API's documentation is made from them too."""

import re
from difflib import get_close_matches
from functools import cache
from typing import Annotated, Self, TypeVar, get_origin, get_type_hints
from urllib.parse import parse_qs, urlencode

from fastapi import Request
from msgspec import Meta, Struct, ValidationError, convert, to_builtins
from msgspec.structs import replace

from gleanery.errors import QueryError
from gleanery.queries import MAX_LIMIT, MAX_WINDOW, Order, Query

_MAX_QUERY_STRING = 16_384
_NOT_OURS = re.compile(r"token|_|utm_\w+|\w*clid|mc_[ce]id")
"""These are no mistake: the token, a script's way past caches, and what other sites add to the links they carry."""

Limit = Annotated[int, Meta(ge=0, le=MAX_LIMIT, description=f"Hits to give, up to {MAX_LIMIT}. 0 only counts.")]
Offset = Annotated[int, Meta(ge=0, le=MAX_WINDOW, description="How many hits to skip.")]


class Parameters(Struct, frozen=True, omit_defaults=True):
    """Parameters are a record that a query string can hold."""

    def query_string(self) -> str:
        """This is the inverse of `parse`."""
        return urlencode(to_builtins(self), doseq=True, safe=":/")


class Search(Parameters, frozen=True):
    """A search is one value, which the page, the API, feeds, the embedded box and the search log all share."""

    q: Annotated[str, Meta(description='Words, "a phrase", -word or site:example.org. Empty matches every page.')] = ""
    filter: Annotated[
        tuple[str, ...],
        Meta(
            description="NAME:VALUE, -NAME:VALUE for all but that value, or NAME:LOW..HIGH for a range of numbers. "
            "It may be repeated. Filters on one name are ORed; different names are ANDed."
        ),
    ] = ()
    within: Annotated[tuple[str, ...], Meta(description="An earlier search to narrow, and may be repeated.")] = ()
    since: Annotated[str, Meta(description="Only pages published on or after this YYYY, YYYY-MM or YYYY-MM-DD.")] = ""
    until: Annotated[str, Meta(description="Only pages published on or before this year, month or day.")] = ""
    like: Annotated[str, Meta(description="Find pages like the one at this URL.")] = ""
    order: Annotated[Order, Meta(description="relevance, newest (published) or changed (captured).")] = "relevance"
    sort: Annotated[str, Meta(description="An attribute, title or date to sort by: rising, or falling after a -.")] = ""
    language: Annotated[
        tuple[str, ...], Meta(description="Of a page's translations, prefer this one. It may be repeated, best first.")
    ] = ()
    as_typed: Annotated[bool, Meta(description="Offer a correction of the spelling, but do not search for it.")] = False
    typing: Annotated[bool, Meta(description="The last word may be unfinished. Such a search is not logged.")] = False
    limit: Limit = 10
    offset: Offset = 0
    explain: Annotated[bool, Meta(description="Give the parts of each hit's score.")] = False
    where: Annotated[bool, Meta(description="On an edge, say where each stage of the search ran.")] = False

    def chosen(self) -> Self:
        """Keep what the visitor chose, and drop their place in the results and any diagnostics."""
        return replace(self, limit=10, offset=0, explain=False, where=False, typing=False)

    def narrowing(self) -> "Search":
        """Keep only what narrows the search besides its words."""
        return Search(filter=self.filter, within=self.within, since=self.since, until=self.until, like=self.like)

    def filters(self) -> tuple[tuple[str, str], ...]:
        """Only the first colon divides, so a value may hold anything."""
        for written in self.filter:
            if ":" not in written:
                raise QueryError(f"The filter {written!r} has no colon. Write it as NAME:VALUE.")
        return tuple((name, value) for name, _, value in (written.partition(":") for written in self.filter))

    def values_of(self, name: str) -> list[str]:
        """Give the values that are chosen under a filter's name, whose case does not matter."""
        return [value for written, value in self.filters() if written.casefold() == name.casefold()]

    def has_reversed_dates(self) -> bool:
        return bool(self.until) and self.since[: len(self.until)] > self.until

    def query(self) -> Query:
        return Query(
            text=self.q,
            filters=self.filters() if self.filter else (),
            limit=self.limit,
            offset=self.offset,
            within=self.within,
            since=self.since,
            until=self.until,
            order=self.order,
            like=self.like,
            explain=self.explain,
            where=self.where,
            sort=self.sort,
            as_typed=self.as_typed,
            typing=self.typing,
            languages=self.language,
        )


class Values(Parameters, frozen=True):
    """These choose which of a facet's values to list."""

    facet: Annotated[str, Meta(description="The name of the facet whose values to list.")] = ""
    find: Annotated[str, Meta(description="Only values that hold this text.", max_length=200)] = ""


class Bounds(Parameters, frozen=True):
    """The range control sends these, as a form cannot join two fields into one filter."""

    facet: str
    low: Annotated[float, Meta(ge=-1e30, le=1e30)] | None = None
    high: Annotated[float, Meta(ge=-1e30, le=1e30)] | None = None


class Typing(Parameters, frozen=True):
    """This is a search that is still being typed."""

    q: Annotated[str, Meta(description="What has been typed so far.")] = ""


class Browse(Parameters, frozen=True):
    """These choose a band of relevance to a topic."""

    topic: Annotated[str, Meta(description="A topic's name. Without one, each page counts for its best topic.")] = ""
    min: Annotated[float, Meta(ge=0, le=1, description="The lowest relevance, inclusive.")] = 0.0
    max: Annotated[float, Meta(ge=0, le=1, description="The highest relevance, inclusive.")] = 1.0
    limit: Limit = 10
    offset: Offset = 0


class PageAddress(Parameters, frozen=True):
    """This names one page."""

    url: Annotated[str, Meta(description="The page's url or link, as a hit gives it.")]


P = TypeVar("P", bound=Parameters)


def parse(request: Request, shape: type[P], *others: type[Parameters], strict: bool = True) -> P:
    """Read the query string. A blank parameter, as a form sends for an empty field, counts as absent.

    If `strict`, a name that neither `shape` nor any of the route's `others` has is refused. FastAPI could do the
    reading, but would build a pydantic value for each parameter of every request.
    """
    given = _given(request)
    if strict and not given.keys() <= _fields(shape).keys() and (message := unknown(request, shape, *others)):
        raise QueryError(message)
    return _convert(given, shape)


def read_search(query_string: str) -> Search:
    return _convert(parse_qs(query_string), Search)


def unknown(request: Request, *shapes: type[Parameters]) -> str:
    """Give a message about the first parameter that means nothing here, if there is one."""
    known = [name for shape in shapes for name in _fields(shape)]
    for name in _given(request):
        if name not in known and not _NOT_OURS.fullmatch(name):
            close = get_close_matches(name[:40].lower(), known, 1)
            advice = f"Did you mean {close[0]!r}?" if close else f"The parameters are {', '.join(known)}."
            return f"There is no parameter {name[:40]!r}. {advice}"
    return ""


def _convert(given: dict[str, list[str]], shape: type[P]) -> P:
    is_repeatable = _fields(shape)
    fields = {name: values if is_repeatable.get(name) else values[-1] for name, values in given.items()}
    try:
        return convert(fields, shape, strict=False)
    except ValidationError as error:
        problem, _, name = str(error).replace("`", "").partition(" - at $.")
        raise QueryError(f"Bad {name or 'request'}: {problem}.") from None


def _given(request: Request) -> dict[str, list[str]]:
    query_string: bytes = request.scope["query_string"]
    if len(query_string) > _MAX_QUERY_STRING:
        raise QueryError(f"The request is over {_MAX_QUERY_STRING:,} bytes long. Use fewer words or filters.")
    return parse_qs(query_string.decode(errors="replace"))


@cache
def _fields(shape: type) -> dict[str, bool]:
    """Say of each parameter whether it may be repeated."""
    return {name: get_origin(hint) is tuple for name, hint in get_type_hints(shape).items()}
