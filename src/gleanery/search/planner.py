"""Turn a query into a `QueryPlan`."""

from collections import Counter
from collections.abc import Iterable, Mapping
from math import sqrt

from msgspec.structs import replace

from gleanery import urls
from gleanery.errors import QueryError
from gleanery.index.analysis import Pattern, exact_unit, pattern_of, units
from gleanery.index.directory import Directory
from gleanery.index.lexicon import Lexicon, Thesaurus, heading
from gleanery.queries import Query
from gleanery.search.intent import intent_of, site_named
from gleanery.search.options import SearchOptions
from gleanery.search.plan import Clause, QueryPlan, TextQuery
from gleanery.search.scoring import rarity
from gleanery.search.shard import Collection
from gleanery.search.spelling import likely_meant
from gleanery.search.syntax import ParsedQuery, Word, parse
from gleanery.words import STOP_WORDS, grams, tokens

_VARIANT_WEIGHT = 0.5
_MAX_SYNONYMS = 16
_MAX_RELATED = 8
_MAX_DOUBTED = 12
_SHORTEST_REPLACED = 5
"""A shorter word is one typo from too many others, so its correction is only offered."""
_LONGEST_TERM = 8
_MANY_PAGES = 50
_LIKE_WORDS = 12
_LIKE_OPENING = 20_000


class Planner:
    def __init__(self, directory: Directory, options: SearchOptions) -> None:
        self._directory = directory
        thesauri = (Thesaurus.of(Lexicon(options.synonyms)), directory.thesaurus)
        self._thesauri = [thesaurus for thesaurus in thesauri if thesaurus.synonyms or thesaurus.related]
        self._pinned = {pattern_of(text): self._pages(pinned) for text, pinned in options.pinned.items()}

    def plan(self, collection: Collection, query: Query) -> QueryPlan:
        within = [self._plan_text(collection, text).condition for text in query.within]
        plan = self._plan_text(collection, query.text)
        if query.like:
            return self._plan_like(collection, query.like, [plan.condition, *within])
        return replace(plan, within=within) if within else plan

    def _plan_text(self, collection: Collection, text: str) -> QueryPlan:
        typed = parse(text, self._directory.own_words)
        corrections, corrected = self._corrections(collection, typed)
        correction = _respelt(text, corrections) if corrections else None
        parsed = parse(correction, self._directory.own_words) if correction and corrected else typed

        telling, sequence = [word for word in parsed.words if word.telling], _sequence(parsed.words)
        repeats = Counter(units(gram) for word in telling for gram in grams(word.folded))
        terms = list(self._terms(sequence).values())
        synonyms = [pattern for pattern in self._synonyms(terms) if pattern not in repeats]
        exact = [(unit,) for word in telling if (unit := exact_unit(word.lowered, word.folded))]
        any_of = [*repeats, *synonyms] if parsed.prose.strip() else None
        return QueryPlan(
            prose=" ".join(parsed.prose.encode(errors="replace").decode().split()),
            condition=TextQuery(any_of, parsed.phrases, parsed.excluded, parsed.sites, parsed.excluded_sites),
            words=_clauses(collection, {pattern: sqrt(count) for pattern, count in repeats.items()}),
            variants=_clauses(collection, dict.fromkeys([*synonyms, *exact], _VARIANT_WEIGHT)),
            sequence=sequence,
            is_broad=max(collection.frequencies(list(repeats)), default=0) >= _MANY_PAGES,
            first=self._named_pages(typed),
            intent=intent_of(typed.prose, self._directory.labels.homes),
            correction=correction,
            corrected=corrected,
            related=self._related(collection, terms),
        )

    def _plan_like(self, collection: Collection, url: str, within: list[TextQuery]) -> QueryPlan:
        """Search for the most telling of the words that a page shares with others."""
        if not (pages := self._pages([url])):
            raise QueryError(f"No searchable page is at {url[:200]}. Give the address of a result.")
        text = f"{self._directory.table.entry(pages[0]).title} {collection.text(pages[0])[:_LIKE_OPENING]}"
        common = Counter(units(word) for word in tokens(text) if word not in STOP_WORDS).most_common(4 * _LIKE_WORDS)
        shared = _clauses(collection, {pattern: sqrt(count) for pattern, count in common}, least_pages=2)
        words = sorted(shared, key=lambda word: -word.weight)[:_LIKE_WORDS]
        return QueryPlan("", TextQuery([word.pattern for word in words]), words, within=within, like=pages[0])

    def _corrections(self, collection: Collection, parsed: ParsedQuery) -> tuple[dict[Word, str], bool]:
        """Corrections, and whether to search for them at once or only offer them."""
        terms = self._terms(_sequence(parsed.words))
        known = {unit for run, term in terms.items() if self._synonyms([term]) for unit in run}
        quoted = {unit for phrase in parsed.phrases for unit in phrase}
        words = [word for word in parsed.words if word.telling and word.folded not in known]
        frequencies = dict(zip(words, collection.frequencies([(word.folded,) for word in words]), strict=True))
        offered: dict[Word, str] = {}
        sure: dict[Word, str] = {}
        for word in sorted(words, key=frequencies.__getitem__)[:_MAX_DOUBTED]:
            if meant := likely_meant(collection, word.folded, frequencies[word]):
                offered[word] = meant
                if not frequencies[word] and len(word.folded) >= _SHORTEST_REPLACED and word.folded not in quoted:
                    sure[word] = meant
        return sure or offered, bool(sure)

    def _terms(self, sequence: Pattern) -> dict[Pattern, str]:
        """Each run of words that a thesaurus might list, longest first, and its heading."""
        if not self._thesauri:
            return {}
        lengths = range(min(len(sequence), _LONGEST_TERM), 0, -1)
        runs = (sequence[start : start + length] for length in lengths for start in range(len(sequence) - length + 1))
        return {run: heading(run) for run in runs if run == sequence or not STOP_WORDS.issuperset(run)}

    def _synonyms(self, terms: list[str]) -> list[Pattern]:
        names = (name for term in terms for thesaurus in self._thesauri for name in thesaurus.synonyms.get(term, ()))
        return list(dict.fromkeys(filter(None, map(pattern_of, names))))[:_MAX_SYNONYMS]

    def _related(self, collection: Collection, terms: list[str]) -> list[str]:
        """Related terms that would find something."""
        related = [name for term in terms for name in self._directory.thesaurus.related.get(term, ())]
        names = {pattern: name for name in related[: 4 * _MAX_RELATED] if (pattern := pattern_of(name))}
        return [names[held.pattern] for held in _clauses(collection, dict.fromkeys(names, 1))][:_MAX_RELATED]

    def _named_pages(self, parsed: ParsedQuery) -> list[int]:
        pages = list(self._pinned.get(_sequence(parsed.words), ()))
        if parsed.prose.lstrip().startswith(("http://", "https://")):
            pages += self._pages([parsed.prose.strip()])
        if (home := self._directory.labels.homes.get(site_named(parsed.prose))) is not None:
            pages.append(home)
        return list(dict.fromkeys(pages))

    def _pages(self, addresses: Iterable[str]) -> list[int]:
        pages = (self._directory.find(urls.normalise(url) or url) for url in addresses)
        return [page for page in pages if page is not None]


def _clauses(collection: Collection, weights: Mapping[Pattern, float], least_pages: int = 1) -> list[Clause]:
    """The patterns that enough pages hold, weighted by their rarity too."""
    return [
        Clause(pattern, weight * rarity(pages, len(collection.directory)))
        for (pattern, weight), pages in zip(weights.items(), collection.frequencies(list(weights)), strict=True)
        if pages >= least_pages
    ]


def _sequence(words: list[Word]) -> Pattern:
    return tuple(unit for word in words for unit in units(word.folded))


def _respelt(text: str, corrections: dict[Word, str]) -> str:
    for word in sorted(corrections, key=lambda word: -word.start):
        text = text[: word.start] + corrections[word] + text[word.end :]
    return text
