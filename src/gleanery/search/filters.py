"""Filters, dates and sorts are read here as a person typed them. One that could do nothing gets a message."""

import re
from collections.abc import Iterable
from difflib import get_close_matches

from gleanery.errors import QueryError
from gleanery.facets.languages import language_code
from gleanery.index.overview import Overview
from gleanery.queries import Filters, Query
from gleanery.search.plan import FacetFilter, Sort

_NUMBER = r"[-+]?(?:[0-9]{1,300}(?:\.[0-9]+)?|\.[0-9]+)"
_RANGE = re.compile(rf"\s*({_NUMBER})?\s*\.\.\s*({_NUMBER})?\s*")
_ONE_NUMBER = re.compile(rf"\s*({_NUMBER})\s*")
_COMPARISON = re.compile(r"\s*(?:[<>]=?|[≤≥])\s*\d")
_ORDERS = {"newest": Sort("day", falling=True), "changed": Sort("changed_at", falling=True)}
_COLUMNS = {"date": "day", "title": "title"}
_NAMES_SHOWN = 12


def read_filters(overview: Overview, filters: Filters) -> list[FacetFilter]:
    grouped: dict[tuple[str, bool], FacetFilter] = {}
    for typed, value in filters:
        negated = typed.startswith("-") and typed not in overview.facets
        name = known_name(typed[negated:], overview.facets, "filter")
        chosen, facet = grouped.setdefault((name, negated), FacetFilter(name, negated, [], [])), overview.facets[name]
        if not value.strip():
            raise QueryError(f"The filter {name} has no value. Give one after the colon.")
        if facet.low <= facet.high and (ends := _RANGE.fullmatch(value)):
            low, high = float(ends[1] or "-inf"), float(ends[2] or "inf")
            if low > high:
                raise QueryError(f"The range {name}:{value} runs backwards. Put the lower number first.")
            chosen.ranges.append((low, high))
            continue
        if facet.is_numeric and not _ONE_NUMBER.fullmatch(value):
            raise QueryError(
                f"{name} is a number, and {value[:40]!r} is not. Write a number, or a range such as "
                f"{name}:{facet.low:.15g}..{facet.high:.15g}, of which either end may be left out."
            )
        value = (name == "lang" and language_code(value)) or value.encode(errors="replace").decode()
        if _COMPARISON.match(value) and not overview.labels.meant(name, value):
            advice = f"Write a range such as {name}:10..20" if facet.low <= facet.high else "Give one of its values"
            raise QueryError(f"{value[:40]!r} is not a value of {name}. {advice}.")
        if facet.low > facet.high and (ends := _RANGE.fullmatch(value)) and any(ends.groups()):
            raise QueryError(f"The values of {name} are not numbers, so it takes no range. Give one of its values.")
        chosen.values.append(value)
    return list(grouped.values())


def read_days(query: Query) -> tuple[int, int] | None:
    """The first and the last day, as the numbers YYYYMMDD."""
    if not (query.since or query.until):
        return None
    first, last = query.since.replace("-", "").ljust(8, "0"), query.until.replace("-", "").ljust(8, "9")
    return max(int(first), 1), int(last)


def read_sort(overview: Overview, query: Query) -> Sort | None:
    if not query.sort:
        return _ORDERS.get(query.order)
    if query.order != "relevance":
        raise QueryError(f"The search is sorted by {query.sort[:80]!r} and ordered by {query.order}. Choose one.")
    falling = query.sort.startswith("-")
    name = known_name(query.sort[falling:], [*_COLUMNS, *overview.facets], "sort")
    return Sort(_COLUMNS.get(name, name), falling, is_facet=name not in _COLUMNS)


def known_name(typed: str, names: Iterable[str], kind: str) -> str:
    """The name that was meant, in whatever case it was typed."""
    if typed in (names := list(names)):
        return typed
    by_folded = {name.casefold(): name for name in reversed(names)}
    if name := by_folded.get(typed.strip().casefold()):
        return name
    close = [by_folded[each] for each in get_close_matches(typed[:80].casefold(), by_folded)]
    shown = ", ".join(close or names[:_NAMES_SHOWN]) + ("..." if not close and len(names) > _NAMES_SHOWN else "")
    raise QueryError(f"There is no {kind} named {typed[:80]!r}. " + (f"Try {shown}." if names else "There are none."))
