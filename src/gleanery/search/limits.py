"""A query that is past a limit is refused here, before the index is touched."""

import re
from contextlib import suppress
from datetime import date

from gleanery.errors import QueryError
from gleanery.queries import MAX_FILTERS, MAX_LIMIT, MAX_TEXT, MAX_WINDOW, Query

_MAX_WITHIN = 10
_DATE = re.compile(r"([0-9]{4})(?:-([0-9]{2})(?:-([0-9]{2}))?)?")


def check(query: Query) -> None:
    if (length := len(query.text) + sum(map(len, query.within))) > MAX_TEXT:
        raise QueryError(f"The search has {length:,} characters, and the limit is {MAX_TEXT:,}. Shorten it.")
    if not 0 <= query.limit <= MAX_LIMIT:
        raise QueryError(f"The limit is {query.limit}. Give one from 0 to {MAX_LIMIT}.")
    if not 0 <= query.offset <= MAX_WINDOW - query.limit:
        raise QueryError(f"The offset is {query.offset}, and only the first {MAX_WINDOW:,} results can be read.")
    if len(query.filters) > MAX_FILTERS or len(query.within) > _MAX_WITHIN:
        raise QueryError(f"Use at most {MAX_FILTERS} filters, and search within at most {_MAX_WITHIN} searches.")
    for day in (query.since, query.until):
        if day and not _is_date(day):
            raise QueryError(f"{day[:40]!r} is not a date. Write it as YYYY, YYYY-MM or YYYY-MM-DD.")


def _is_date(text: str) -> bool:
    with suppress(ValueError):
        return bool((parts := _DATE.fullmatch(text)) and date(*map(int, parts.groups("1"))))
    return False
