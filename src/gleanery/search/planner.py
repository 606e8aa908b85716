"""The planner turns a query into a `QueryPlan`."""

from collections.abc import Iterable

from msgspec.structs import replace

from gleanery import urls
from gleanery.errors import QueryError
from gleanery.index.analysis import Units
from gleanery.index.lexicon import Lexicon, Thesaurus, heading
from gleanery.index.overview import Overview
from gleanery.queries import Query
from gleanery.search.clauses import finding, plan_like, plan_words
from gleanery.search.filters import read_days, read_filters, read_sort
from gleanery.search.intent import intent_of, site_named
from gleanery.search.options import SearchOptions
from gleanery.search.plan import QueryPlan
from gleanery.search.rewriting import read, rewrite
from gleanery.search.shard import Collection
from gleanery.search.stored import pages_at, stored_page
from gleanery.search.syntax import ParsedQuery, parse
from gleanery.words import STOP_WORDS, lower

_MAX_SYNONYMS = 16
_MAX_RELATED = 8
_LONGEST_TERM = 8


class Planner:
    """A planner knows one snapshot's synonyms and pinned pages."""

    def __init__(self, overview: Overview, options: SearchOptions) -> None:
        self._overview = overview
        thesauri = (Thesaurus.of(Lexicon(options.synonyms)), overview.thesaurus)
        self._thesauri = [thesaurus for thesaurus in thesauri if thesaurus.synonyms or thesaurus.related]
        self._pinned = {self._pin_key(text): list(map(_normal, pinned)) for text, pinned in options.pinned.items()}

    def plan(self, collection: Collection, query: Query) -> QueryPlan:
        filters, sort = read_filters(self._overview, query.filters), read_sort(self._overview, query)
        earlier = [self._plan_text(collection, Query(text, as_typed=query.as_typed)) for text in query.within]
        plan = self._plan_text(collection, query)
        if not (filters or sort or earlier or query.like or query.since or query.until):
            return plan
        excluded = [word for each in (*earlier, plan) for word in each.excluded]
        if query.like:
            if not (like := stored_page(collection, _normal(query.like))):
                raise QueryError(f"No searchable page is at {query.like[:200]}. Give the address of a result.")
            earlier, plan = [plan, *earlier], plan_like(collection, like)
        within = [condition for each in earlier for condition in (each.selection.condition, *each.selection.within)]
        selection = replace(
            plan.selection, within=plan.selection.within + within, filters=filters, days=read_days(query)
        )
        return replace(plan, selection=selection, sort=sort, excluded=excluded)

    def _plan_text(self, collection: Collection, query: Query) -> QueryPlan:
        typed, flags = read(collection, query.text)
        rewritten = rewrite(collection, query, typed, flags, self._explained(typed.sequence) if self._thesauri else ())
        terms = self._terms(rewritten.meant.sequence).values() if self._thesauri else ()
        plan = plan_words(collection, rewritten.meant, (self._synonyms(terms) if terms else []) + rewritten.completions)
        first = self._named_pages(collection, query.text, typed)
        return replace(
            plan,
            # A page that comes first need hold none of the words, let alone all of them.
            selection=replace(plan.selection, within=[]) if first else plan.selection,
            first=first,
            intent=intent_of(typed.prose, self._overview.homes),
            correction=rewritten.correction,
            corrected=rewritten.corrected,
            related=self._related(collection, terms) if terms else [],
        )

    def _explained(self, sequence: Units) -> set[str]:
        """The words that are part of a term with synonyms."""
        return {unit for run, term in self._terms(sequence).items() if self._synonyms([term]) for unit in run}

    def _terms(self, sequence: Units) -> dict[Units, str]:
        """Each run of words that a thesaurus might list, longest first, and its heading."""
        lengths = range(min(len(sequence), _LONGEST_TERM), 0, -1)
        found = (sequence[start : start + length] for length in lengths for start in range(len(sequence) - length + 1))
        return {run: heading(run) for run in found if run == sequence or not STOP_WORDS.issuperset(run)}

    def _synonyms(self, terms: Iterable[str]) -> list[str]:
        found = (name for term in terms for thesaurus in self._thesauri for name in thesaurus.synonyms.get(term, ()))
        return list(dict.fromkeys(map(lower, found)))[:_MAX_SYNONYMS]

    def _related(self, collection: Collection, terms: Iterable[str]) -> list[str]:
        """Related terms that would find something."""
        related = dict.fromkeys(name for term in terms for name in self._overview.thesaurus.related.get(term, ()))
        return [name for name in list(related)[: 4 * _MAX_RELATED] if finding(collection, name)][:_MAX_RELATED]

    def _named_pages(self, collection: Collection, text: str, parsed: ParsedQuery) -> list[int]:
        """Their URL keys."""

        def held(addresses: list[str]) -> list[str]:
            pages = collection.gather(pages_at, addresses) if addresses else {}
            return [url for url in addresses if url in pages]

        named = []
        if pins := self._pinned:
            named += held(pins.get(self._pin_key(text), [])) or held(pins.get((parsed.sequence, ()), []))
        if parsed.prose.lstrip().startswith(("http://", "https://")):
            named += held([_normal(parsed.prose.strip())])
        if self._overview.homes and (home := self._overview.homes.get(site_named(parsed.prose))):
            named.append(home)
        return list(map(urls.key, dict.fromkeys(named)))

    def _pin_key(self, text: str) -> tuple[Units, tuple[str, ...]]:
        """A pin is for some words, with any operators, or else for them with just the operators that it names."""
        parsed = parse(text.lower(), self._overview.own_words)
        unwanted = (*parsed.excluded_sites, *(exclusion.typed for exclusion in parsed.excluded))
        return parsed.sequence, (*sorted(parsed.sites), *sorted("-" + each for each in unwanted))


def _normal(url: str) -> str:
    return urls.normalise(url) or url.encode(errors="replace").decode()
