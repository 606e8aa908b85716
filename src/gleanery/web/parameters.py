"""What each route accepts in its query string. The same declarations give the API's documentation."""

from functools import cache
from typing import Annotated, TypeVar, get_origin, get_type_hints
from urllib.parse import parse_qs, urlencode

from fastapi import Request
from msgspec import Meta, Struct, ValidationError, convert, to_builtins

from gleanery.errors import QueryError
from gleanery.queries import MAX_LIMIT, MAX_WINDOW, Order, Query

_MAX_QUERY_STRING = 16_384

Limit = Annotated[int, Meta(ge=0, le=MAX_LIMIT, description=f"Hits to give, up to {MAX_LIMIT}. 0 only counts.")]
Offset = Annotated[int, Meta(ge=0, le=MAX_WINDOW, description="How many hits to skip.")]


class Parameters(Struct, frozen=True, omit_defaults=True):
    def query_string(self) -> str:
        """The inverse of `parse`."""
        return urlencode(to_builtins(self), doseq=True, safe=":/")


class Search(Parameters, frozen=True):
    q: Annotated[str, Meta(description='Words, "a phrase", -word or site:example.org. Empty matches every page.')] = ""
    filter: Annotated[
        tuple[str, ...],
        Meta(description="NAME:VALUE, and may be repeated. Filters on one name are ORed; different names are ANDed."),
    ] = ()
    within: Annotated[tuple[str, ...], Meta(description="An earlier search to narrow, and may be repeated.")] = ()
    since: Annotated[str, Meta(description="Only pages published on or after this YYYY, YYYY-MM or YYYY-MM-DD.")] = ""
    until: Annotated[str, Meta(description="Only pages published on or before this year, month or day.")] = ""
    like: Annotated[str, Meta(description="Find pages like the one at this URL.")] = ""
    order: Annotated[Order, Meta(description="relevance, newest (published) or changed (captured).")] = "relevance"
    limit: Limit = 10
    offset: Offset = 0
    explain: Annotated[bool, Meta(description="Give the parts of each hit's score.")] = False
    where: Annotated[bool, Meta(description="On an edge, say where each stage of the search ran.")] = False

    def filters(self) -> tuple[tuple[str, str], ...]:
        """Only the first colon divides, so a value may hold anything."""
        for written in self.filter:
            if ":" not in written:
                raise QueryError(f"The filter {written!r} has no colon. Write it as NAME:VALUE.")
        return tuple((name, value) for name, _, value in (written.partition(":") for written in self.filter))

    def query(self) -> Query:
        return Query(
            text=self.q,
            filters=self.filters(),
            limit=self.limit,
            offset=self.offset,
            within=self.within,
            since=self.since,
            until=self.until,
            order=self.order,
            like=self.like,
            explain=self.explain,
            where=self.where,
        )


class Values(Parameters, frozen=True):
    facet: Annotated[str, Meta(description="The name of the facet whose values to list.")] = ""
    find: Annotated[str, Meta(description="Only values that hold this text.", max_length=200)] = ""


class Typing(Parameters, frozen=True):
    q: Annotated[str, Meta(description="What has been typed so far.")] = ""


class Browse(Parameters, frozen=True):
    topic: Annotated[str, Meta(description="A topic's name. Without one, each page counts for its best topic.")] = ""
    min: Annotated[float, Meta(ge=0, le=1, description="The lowest relevance, inclusive.")] = 0.0
    max: Annotated[float, Meta(ge=0, le=1, description="The highest relevance, inclusive.")] = 1.0
    limit: Limit = 10
    offset: Offset = 0


class PageAddress(Parameters, frozen=True):
    url: Annotated[str, Meta(description="The page's URL, as a hit gives it.")]


P = TypeVar("P", bound=Parameters)


def parse(request: Request, shape: type[P]) -> P:
    """Read the query string. A blank parameter, as a form sends for an empty field, counts as absent.

    FastAPI could do this, but would build a pydantic value for each parameter of every request.
    """
    query_string = request.scope["query_string"]
    if len(query_string) > _MAX_QUERY_STRING:
        raise QueryError(f"The request is over {_MAX_QUERY_STRING:,} bytes long. Use fewer words or filters.")
    repeatable = _repeatable(shape)
    given = parse_qs(query_string.decode(errors="replace"))
    fields = {name: values if name in repeatable else values[-1] for name, values in given.items()}
    try:
        return convert(fields, shape, strict=False)
    except ValidationError as error:
        problem, _, name = str(error).replace("`", "").partition(" - at $.")
        raise QueryError(f"Bad {name or 'request'}: {problem}.") from None


@cache
def _repeatable(shape: type) -> frozenset[str]:
    return frozenset(name for name, hint in get_type_hints(shape).items() if get_origin(hint) is tuple)
