"""A selection becomes one of Tantivy's queries here, for ranking, or a bitmap of the pages, for counting.

Tantivy's parser is never used, as it refuses ordinary text.
"""

from collections.abc import Callable, Iterable, Sequence
from functools import lru_cache, partial
from typing import NamedTuple

from msgspec import Struct
from tantivy import FieldType, Occur, Query

from gleanery import urls
from gleanery.index import bitmaps
from gleanery.index.arrays import NOTHING, Integers
from gleanery.index.bitmaps import Bitmap, Sparse
from gleanery.index.labels import LabelList
from gleanery.index.reader import IndexReader
from gleanery.index.schema import SCHEMA, SEPARATOR, Pattern
from gleanery.index.slices import Slice, holding
from gleanery.search.plan import Clause, MatchSet, QueryPlan, TextQuery

_LONGEST_SITE = 300
_REMEMBERED_TESTS = 20_000
_MOST_REMEMBERED_BITS = 4_000_000_000
_REMEMBERED_CLAUSES = 20_000


class _OnSite(Struct, frozen=True):
    """A site is a host with its subdomains, on any port unless one is given, and perhaps the start of a path."""

    typed: str


class _Days(Struct, frozen=True):
    first: int
    last: int


class _Values(Struct, frozen=True):
    name: str
    values: tuple[str, ...]
    ranges: tuple[tuple[float, float], ...]

    def among(self, labels: LabelList) -> list[int]:
        chosen = [label for typed in self.values for label in labels.meant(self.name, typed)]
        return chosen + [label for low, high in self.ranges for label in labels.between(self.name, low, high)]


_Test = Pattern | _OnSite | _Days | _Values | int
"""Something that a page passes or fails. A number is a URL's key."""
_Part = tuple[Occur, Query]


class _Demand(NamedTuple):
    """A demand wants the pages that pass any of some tests, or those that pass none."""

    wanted: bool
    tests: Sequence[_Test]


class Selector:
    """A selector applies selections to one reader. Like Lucene's filter cache, it remembers who passed each test."""

    def __init__(self, reader: IndexReader) -> None:
        self._reader = reader
        tests = min(_REMEMBERED_TESTS, _MOST_REMEMBERED_BITS // max(len(reader.own), 1))
        self._passing = lru_cache(tests)(partial(_passing, reader))
        self._scoring = lru_cache(_REMEMBERED_CLAUSES)(_scoring)
        self._own = bitmaps.of(reader.label_sets.places[reader.own], len(reader.own))
        self._last: tuple[MatchSet | None, Integers] = None, NOTHING

    def query(self, selection: MatchSet, plan: QueryPlan, on: Slice) -> Query:
        """The query that scores all the pages of a selection that names some words."""
        also = [(Occur.Should, among(selection.also))] if selection.also else []
        # A name has no weight as a word, and is matched by its bonus.
        words = self._scored([clause for clause in selection.condition.any_of or () if clause.weight], on)
        scoring = Query.boolean_query([*words, *self._scored(plan.evidence, on), *_bonuses(plan), *also])
        return self._narrowed(scoring, selection, self._scored(plan.hints, on))

    def complete(self, selection: MatchSet, plan: QueryPlan, on: Slice) -> Query:
        """The query that scores just those that have all that was asked for."""
        ways = [Query.boolean_query([(Occur.Must, self._either(each, on)) for each in way]) for way in plan.complete]
        required, in_title = any_of(ways), []
        for clause in plan.evidence:
            if clause.pattern.field == "title":
                in_title.append(self._scoring(clause, on))
            else:
                # Tantivy reads a union of optional clauses to its end, but skips through a lone one.
                required = Query.boolean_query([(Occur.Must, required), self._scoring(clause, on)])
        return self._narrowed(required, selection, in_title + _bonuses(plan))

    def count_by_set(self, selection: MatchSet) -> Integers:
        """How many matches have each set of labels. One search asks twice, for its total and for its facets."""
        last, uses = self._last
        if selection is not last:
            uses = self._reader.label_sets.count_by_set(self._bitmap(selection))
            self._last = selection, uses
        return uses

    def pages(self, selection: MatchSet) -> Integers:
        return bitmaps.unpacked(self._bitmap(selection)).take(self._reader.label_sets.places).nonzero()[0]

    def holds(self, pattern: Pattern) -> Callable[[int], bool]:
        """A test of whether one of our pages holds a pattern."""
        passing, place_of = self._passing(pattern), self._reader.label_sets.places.item
        return lambda page: bitmaps.has(passing, place_of(page))

    def _bitmap(self, selection: MatchSet) -> Bitmap:
        pages = self._own
        if (words := selection.condition.any_of) is not None:
            pages = pages & self._any([clause.pattern for clause in words] + selection.also)
        for wanted, tests in _demands(selection):
            pages = pages & (self._any(tests) if wanted else ~self._any(tests))
        return pages

    def _scored(self, clauses: Iterable[Clause], on: Slice) -> list[_Part]:
        return [self._scoring(clause, on) for clause in clauses]

    def _either(self, clauses: list[Clause], on: Slice) -> Query:
        return any_of([self._scoring(clause, on)[1] for clause in clauses])

    def _narrowed(self, required: Query, selection: MatchSet, optional: list[_Part]) -> Query:
        parts = optional + [
            (Occur.Must if wanted else Occur.MustNot, _unscored([_query(self._reader, test) for test in tests]))
            for wanted, tests in _demands(selection)
        ]
        return Query.boolean_query([(Occur.Must, required), *parts]) if parts else required

    def _any(self, tests: Sequence[_Test]) -> Bitmap:
        pages = bitmaps.empty(len(self._reader.own))
        for passing in map(self._passing, tests):
            bitmaps.add(pages, passing)
        return pages


def any_of(queries: Sequence[Query]) -> Query:
    return queries[0] if len(queries) == 1 else Query.boolean_query([(Occur.Should, query) for query in queries])


def among(keys: list[int]) -> Query:
    """The pages with some URL keys, which score nothing for that."""
    return _unscored([Query.term_query(SCHEMA, "key", key) for key in keys])


def _demands(selection: MatchSet) -> list[_Demand]:
    """All that is asked of a match besides its words."""
    demands = _operators(selection.condition)
    for earlier in selection.within:
        demands += _operators(earlier)
        if earlier.any_of is not None:
            demands.append(_Demand(True, [clause.pattern for clause in earlier.any_of]))
    for chosen in selection.filters:
        demands.append(_Demand(not chosen.negated, [_Values(chosen.name, tuple(chosen.values), tuple(chosen.ranges))]))
    if selection.days:
        demands.append(_Demand(True, [_Days(*selection.days)]))
    if selection.without:
        demands.append(_Demand(False, selection.without))
    return demands


def _operators(condition: TextQuery) -> list[_Demand]:
    demands = [_Demand(True, [phrase]) for phrase in condition.all_of]
    if condition.sites:
        demands.append(_Demand(True, list(map(_OnSite, condition.sites))))
    if condition.none_of or condition.excluded_sites:
        demands.append(_Demand(False, [*condition.none_of, *map(_OnSite, condition.excluded_sites)]))
    return demands


def _query(reader: IndexReader, test: _Test) -> Query:
    match test:
        case Pattern():
            return holding(test)
        case _OnSite(typed):
            return _on_site(typed)
        case _Days(first, last):
            return Query.range_query(SCHEMA, "day", FieldType.Integer, first, last)
        case _Values(name):
            labels = reader.overview.labels
            terms = [name + SEPARATOR + labels.values[label] for label in test.among(labels)]
            return Query.term_set_query(SCHEMA, "facets", terms)
        case key:
            return among([key])


def _scoring(clause: Clause, on: Slice) -> _Part:
    return Occur.Should, on.scoring(clause.pattern, clause.weight)


def _bonuses(plan: QueryPlan) -> list[_Part]:
    return [(Occur.Should, Query.const_score_query(holding(each.pattern), each.weight)) for each in plan.bonuses]


def _passing(reader: IndexReader, test: _Test) -> Bitmap | Sparse:
    sets = reader.label_sets
    match test:
        case Pattern():
            places = sets.places.take(reader.rows_holding(test))
        case _Values():
            places = sets.places_with(test.among(reader.overview.labels))
        case _:
            places = sets.places.take(reader.pages_matching(_query(reader, test)))
    return bitmaps.compact(places, len(reader.own))


def _on_site(site: str) -> Query:
    url = urls.normalise(site if "://" in site else f"http://{site.lstrip('.')}")
    if url is None or len(url) > _LONGEST_SITE:
        return Query.empty_query()
    host, path = _escaped(urls.host(url).removeprefix("www.")), _escaped(urls.target(url))
    return Query.regex_query(SCHEMA, "address", rf"(?:[!-.0-~]*\.)?{host}(?::[0-9]+)?{path}[ -~]*")


def _escaped(text: str) -> str:
    """A regular expression, in Tantivy's syntax, that matches just this text."""
    return "".join(f"\\x{{{ord(character):x}}}" for character in text)


def _unscored(queries: list[Query]) -> Query:
    return Query.const_score_query(any_of(queries), 0)
