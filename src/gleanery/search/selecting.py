"""A selection becomes one of Tantivy's queries here. Its parser is never used, as that refuses ordinary text."""

from collections.abc import Iterator

from tantivy import FieldType, Occur, Query

from gleanery import urls
from gleanery.index.reader import IndexReader, escaped, holding
from gleanery.index.schema import SCHEMA, SEPARATOR, Pattern
from gleanery.index.table import NUMBER
from gleanery.search.plan import Condition, FacetFilter, Selection
from gleanery.search.shard import any_of

Part = tuple[Occur, Query]

_LONGEST_SITE = 300


def selecting(reader: IndexReader, selection: Selection, ranking: list[Query] | None = None) -> Query:
    """The query that matches a selection, and scores it by its words and by some others that match nothing more."""
    words = selection.condition.any_of
    if words is None:
        matching = Query.all_query()
    else:
        scoring = [reader.scoring(*clause) for clause in words]
        matching = any_of([*scoring, _unscored(with_keys(selection.also))] if selection.also else scoring)
    parts = [(occur, _unscored(query)) for occur, query in _narrowing(reader, selection)]
    parts += [(Occur.Should, query) for query in ranking or ()]
    return Query.boolean_query([(Occur.Must, matching), *parts]) if parts else matching


def with_keys(keys: list[int]) -> Query:
    return any_of([Query.term_query(SCHEMA, "key", key) for key in keys])


def stored_values(reader: IndexReader, name: str, typed: str) -> list[str]:
    """A facet's values that a person means: that very one, or else any that differs only in case or is equal."""
    if reader.frequency(Pattern("facets", (name + SEPARATOR + typed,))):
        return [typed]
    sought = _canonical(typed)
    return [value for value in _values(reader, name) if _canonical(value) == sought]


def _narrowing(reader: IndexReader, selection: Selection) -> Iterator[Part]:
    yield from _operators(selection.condition)
    for earlier in selection.within:
        yield from _operators(earlier)
        if earlier.any_of is not None:
            yield Occur.Must, any_of([holding(clause.pattern) for clause in earlier.any_of])
    for chosen in selection.filters:
        yield Occur.MustNot if chosen.negated else Occur.Must, _with_values(reader, chosen)
    if selection.days:
        yield Occur.Must, Query.range_query(SCHEMA, "day", FieldType.Integer, *selection.days)
    if selection.without:
        yield Occur.MustNot, with_keys(selection.without)


def _operators(condition: Condition) -> Iterator[Part]:
    for phrase in condition.all_of:
        yield Occur.Must, holding(phrase)
    for pattern in condition.none_of:
        yield Occur.MustNot, holding(pattern)
    if condition.sites:
        yield Occur.Must, any_of(list(map(_on_site, condition.sites)))
    for site in condition.excluded_sites:
        yield Occur.MustNot, _on_site(site)


def _with_values(reader: IndexReader, chosen: FacetFilter) -> Query:
    values = [value for typed in chosen.values for value in stored_values(reader, chosen.name, typed)]
    if chosen.ranges:
        numbers = filter(NUMBER.fullmatch, _values(reader, chosen.name))
        values += [value for value in numbers if any(low <= float(value) <= high for low, high in chosen.ranges)]
    return Query.term_set_query(SCHEMA, "facets", [chosen.name + SEPARATOR + value for value in values])


def _values(reader: IndexReader, name: str) -> list[str]:
    return [term[len(name) + 1 :] for term in reader.terms("facets", name + SEPARATOR)]


def _canonical(value: str) -> str | float:
    value = value.strip().casefold()
    return float(value) if NUMBER.fullmatch(value) else value


def _on_site(site: str) -> Query:
    """A site is a host with its subdomains, on any port unless one is given, and perhaps the start of a path."""
    url = urls.normalise(site if "://" in site else f"http://{site.lstrip('.')}")
    if url is None or len(url) > _LONGEST_SITE:
        return Query.empty_query()
    host, path = escaped(urls.host(url).removeprefix("www.")), escaped(urls.target(url))
    return Query.regex_query(SCHEMA, "address", rf"(?:[!-.0-~]*\.)?{host}(?::[0-9]+)?{path}[ -~]*")


def _unscored(query: Query) -> Query:
    return Query.const_score_query(query, 0)
