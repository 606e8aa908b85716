"""Answer searches from one snapshot."""

import re
from collections.abc import Iterable, Iterator
from contextlib import suppress
from datetime import date
from pathlib import Path

from msgspec.structs import replace

from gleanery.errors import QueryError
from gleanery.index.catalog import Catalog
from gleanery.queries import MAX_FILTERS, MAX_LIMIT, MAX_TEXT, MAX_WINDOW, Count, Hit, Query, Results
from gleanery.records import Entry
from gleanery.search.counting import count_facets, count_values
from gleanery.search.meaning import embed
from gleanery.search.options import SearchOptions
from gleanery.search.plan import Plan, Planner
from gleanery.search.retrieval import Ranked, Retrieved, retrieve
from gleanery.search.scoring import Scorer
from gleanery.search.snippets import make_hits
from gleanery.search.spelling import suggest

_MAX_FACET_VALUES = 200
_MAX_WITHIN = 10
_DATE = re.compile(r"([0-9]{4})(?:-([0-9]{2})(?:-([0-9]{2}))?)?")


class Engine:
    """It never writes to its folder, goes on working if that is deleted, and is safe to use from many threads."""

    def __init__(self, folder: Path, snapshot: str, options: SearchOptions) -> None:
        self.snapshot = snapshot
        self._options = options
        self._catalog = Catalog(folder)
        self._scorer = Scorer(self._catalog)
        self._planner = Planner(self._catalog, options)

    def __len__(self) -> int:
        return len(self._catalog)

    def search(self, query: Query) -> Results:
        """Raises `QueryError` if the query is past a limit."""
        plan, found = self._retrieve(query)
        return Results(
            total=found.total,
            hits=make_hits(self._catalog, found.ranked, found.marks),
            facets=count_facets(self._catalog, found.matches, query.filters, self._options.facet_values),
            snapshot=self.snapshot,
            intent=plan.intent,
            correction=plan.correction,
            corrected=plan.corrected,
            related=plan.related,
        )

    def facet_values(self, query: Query, name: str, containing: str = "") -> list[Count]:
        """More values of one facet than `search` gives, or those that hold some text."""
        _, found = self._retrieve(replace(query, limit=0))
        return count_values(self._catalog, found.matches, query.filters, name, containing)[:_MAX_FACET_VALUES]

    def suggest(self, prefix: str) -> list[str]:
        """Searches that start as this one does, and find something."""
        _check(Query(prefix))
        return suggest(self._catalog, prefix)

    def page(self, url: str) -> tuple[Entry, str] | None:
        """The searchable page at a URL, and its text."""
        number = self._catalog.find(url)
        return None if number is None else self._page(number)

    def pages(self) -> Iterator[tuple[Entry, str]]:
        """Every searchable page and its text, in order of URL."""
        return map(self._page, range(len(self)))

    def hits(self, numbers: Iterable[int]) -> list[Hit]:
        """Pages by their places in `pages`, each with its opening words and scored by its relevance."""
        ranked = [Ranked(int(page), self._catalog.table.relevance.item(page)) for page in numbers]
        return make_hits(self._catalog, ranked, marks=())

    def _retrieve(self, query: Query) -> tuple[Plan, Retrieved]:
        _check(query)
        plan = self._planner.plan(query)
        return plan, retrieve(self._catalog, self._scorer, query, plan, embed(plan, self._catalog.model))

    def _page(self, number: int) -> tuple[Entry, str]:
        return self._catalog.table.entry(number), self._catalog.text(number).decode()


def _check(query: Query) -> None:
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
