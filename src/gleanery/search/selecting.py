"""A selection becomes one of Tantivy's queries here, for ranking, or a mask over the pages, for counting.

Tantivy's parser is never used, as it refuses ordinary text.
"""

from collections.abc import Iterator, Sequence
from functools import lru_cache, partial
from typing import NamedTuple

import numpy as np
from msgspec import Struct
from tantivy import FieldType, Occur, Query

from gleanery import urls
from gleanery.index.arrays import Integers, Mask
from gleanery.index.reader import IndexReader, holding
from gleanery.index.schema import SCHEMA, SEPARATOR, Pattern
from gleanery.search.plan import MatchSet, TextQuery

_LONGEST_SITE = 300
_REMEMBERED_TESTS = 20_000
_BITS_A_NUMBER = 32
_FEW_PAGES = 256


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


_Test = Pattern | _OnSite | _Days | _Values | int
"""Something that a page passes or fails. A number is a URL's key."""


class _Demand(NamedTuple):
    """A demand wants the pages that pass any of some tests, or those that pass none."""

    wanted: bool
    tests: Sequence[_Test]


class Selector:
    """A selector applies selections to one reader. Like Lucene's filter cache, it remembers who passed each test."""

    def __init__(self, reader: IndexReader) -> None:
        self._reader = reader
        self._passing = lru_cache(_REMEMBERED_TESTS)(partial(_passing, reader))

    def query(self, selection: MatchSet, ranking: list[Query]) -> Query:
        """The query that scores a selection by its words, and by some others that must match nothing more."""
        if selection.condition.any_of is None:
            scoring = Query.all_query()
        else:
            words = [self._reader.scoring(*clause) for clause in selection.condition.any_of]
            scoring = any_of([*words, *ranking, *([among(selection.also)] if selection.also else [])])
        parts = [
            (Occur.Must if wanted else Occur.MustNot, _unscored([_query(self._reader, test) for test in tests]))
            for wanted, tests in _demands(selection)
        ]
        return Query.boolean_query([(Occur.Must, scoring), *parts]) if parts else scoring

    def pages(self, selection: MatchSet) -> Mask:
        words = selection.condition.any_of
        pages = self._reader.own if words is None else self._any([*(each.pattern for each in words), *selection.also])
        for wanted, tests in _demands(selection):
            pages = pages & (self._any(tests) == wanted)
        return pages

    def _any(self, tests: Sequence[_Test]) -> Mask:
        pages = np.zeros(len(self._reader.own), np.bool_)
        for passing in map(self._passing, tests):
            if passing.itemsize == 1:
                pages |= np.unpackbits(passing.view(np.uint8), count=len(pages)).view(np.bool_)
            else:
                pages.put(passing, True)
        return pages


def any_of(queries: Sequence[Query]) -> Query:
    return queries[0] if len(queries) == 1 else Query.boolean_query([(Occur.Should, query) for query in queries])


def among(keys: list[int]) -> Query:
    """The pages with some URL keys, which score nothing for that."""
    return _unscored([Query.term_query(SCHEMA, "key", key) for key in keys])


def _demands(selection: MatchSet) -> Iterator[_Demand]:
    """All that is asked of a match besides its words."""
    yield from _operators(selection.condition)
    for earlier in selection.within:
        yield from _operators(earlier)
        if earlier.any_of is not None:
            yield _Demand(True, [clause.pattern for clause in earlier.any_of])
    for chosen in selection.filters:
        yield _Demand(not chosen.negated, [_Values(chosen.name, tuple(chosen.values), tuple(chosen.ranges))])
    if selection.days:
        yield _Demand(True, [_Days(*selection.days)])
    if selection.without:
        yield _Demand(False, selection.without)


def _operators(condition: TextQuery) -> Iterator[_Demand]:
    for phrase in condition.all_of:
        yield _Demand(True, [phrase])
    if condition.sites:
        yield _Demand(True, list(map(_OnSite, condition.sites)))
    if condition.none_of or condition.excluded_sites:
        yield _Demand(False, [*condition.none_of, *map(_OnSite, condition.excluded_sites)])


def _query(reader: IndexReader, test: _Test) -> Query:
    match test:
        case Pattern():
            return holding(test)
        case _OnSite(typed):
            return _on_site(typed)
        case _Days(first, last):
            return Query.range_query(SCHEMA, "day", FieldType.Integer, first, last)
        case _Values(name, values, ranges):
            chosen = [label for typed in values for label in reader.labels.meant(name, typed)]
            chosen += [label for low, high in ranges for label in reader.labels.between(name, low, high)]
            terms = [name + SEPARATOR + reader.labels.values[label] for label in chosen]
            return Query.term_set_query(SCHEMA, "facets", terms)
        case key:
            return among([key])


def _passing(reader: IndexReader, test: _Test) -> Integers:
    """The numbers of the pages that pass a test or, if that is much smaller, a bit for every page."""
    found = reader.pages_holding(test) if isinstance(test, Pattern) else reader.search(_query(reader, test))[1]
    pages = np.array(found, np.int32)
    if len(pages) <= _FEW_PAGES or len(pages) * _BITS_A_NUMBER <= len(reader.own):
        return pages
    mask = np.zeros_like(reader.own)
    mask[pages] = True
    return np.packbits(mask)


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
