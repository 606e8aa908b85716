"""The planner turns a query into a `QueryPlan`."""

from collections import Counter
from collections.abc import Iterable
from math import sqrt

from msgspec.structs import replace

from gleanery import urls
from gleanery.errors import QueryError
from gleanery.index import names
from gleanery.index.analysis import Units, joined, units_of, whole
from gleanery.index.lexicon import Lexicon, Thesaurus, heading
from gleanery.index.metadata import IndexMetadata
from gleanery.index.schema import Pattern, name_term
from gleanery.queries import Query
from gleanery.search.filters import read_days, read_filters, read_sort
from gleanery.search.intent import intent_of, site_named
from gleanery.search.lookup import look_up, weighed
from gleanery.search.options import SearchOptions
from gleanery.search.plan import Clause, Condition, Marks, QueryPlan, Selection
from gleanery.search.rewriting import read, rewrite
from gleanery.search.shard import Collection
from gleanery.search.syntax import Exclusion, ParsedQuery, parse
from gleanery.search.tuning import TUNING
from gleanery.words import STOP_WORDS, grams, identifiers, is_unspaced, lower, runs, tokens

_MAX_SYNONYMS = 16
_MAX_RELATED = 8
_LONGEST_TERM = 8
_MOST_TOGETHER = 6
_MANY_PAGES = 50
_LIKE_WORDS = 12
_LIKE_OPENING = 20_000


class Planner:
    """A planner knows one snapshot's synonyms and pinned pages."""

    def __init__(self, metadata: IndexMetadata, options: SearchOptions) -> None:
        self._metadata = metadata
        thesauri = (Thesaurus.of(Lexicon(options.synonyms)), metadata.thesaurus)
        self._thesauri = [thesaurus for thesaurus in thesauri if thesaurus.synonyms or thesaurus.related]
        self._pinned = {self._pin_key(text): self._pages(pinned) for text, pinned in options.pinned.items()}

    def plan(self, collection: Collection, query: Query) -> QueryPlan:
        filters, sort = read_filters(self._metadata, query.filters), read_sort(self._metadata, query)
        within = [self._plan_text(collection, Query(text, as_typed=query.as_typed)) for text in query.within]
        plan = self._plan_text(collection, query)
        excluded = [word for each in (*within, plan) for word in each.excluded]
        if query.like:
            within, plan = [plan, *within], self._plan_like(collection, query.like)
        conditions = [each.selection.condition for each in within]
        selection = replace(plan.selection, within=conditions, filters=filters, days=read_days(query))
        return replace(plan, selection=selection, sort=sort, excluded=excluded)

    def _plan_text(self, collection: Collection, query: Query) -> QueryPlan:
        typed, flags = read(collection, query.text)
        explained = {
            unit for run, term in self._terms(typed.sequence).items() if self._synonyms([term]) for unit in run
        }
        parsed, completions, correction, corrected = rewrite(collection, query, typed, flags, explained)
        prose, terms = " ".join(parsed.prose.encode(errors="replace").decode().split()), self._terms(parsed.sequence)

        telling = Counter(gram for word in parsed.words if word.telling for gram in grams(word.lowered))
        matching: list[Clause] = []
        evidence: list[Clause] = []
        weights: dict[str, float] = {}
        infos = look_up(collection, list(telling))
        for (word, repeats), info in zip(telling.items(), infos, strict=True):
            weights[word] = sqrt(repeats) * info.weight
            matching += _scaled(info.matching, sqrt(repeats))
            evidence += info.in_title + _scaled(info.exact, 1 / len(telling))
        weight = sum(weights.values())
        for variant in self._variants(prose, terms.values(), completions):
            if variant not in weights and (clauses := _finding(collection, variant)):
                matching += _scaled(clauses, TUNING.variant)
                words = [lower(word) for _, word in runs(variant)]
                weights = dict.fromkeys(set(words) - STOP_WORDS, TUNING.variant * clauses[0].weight) | weights
        wholes = [Pattern("stems", (whole(identifier),)) for _, identifier in identifiers(prose)]
        evidence += weighed(collection, wholes, TUNING.identifier)
        sought, bonuses = _bonuses(collection, parsed, prose, weight)

        phrases = [Pattern("words", phrase) for phrase in parsed.phrases]
        unwanted = [each.pattern for exclusion in parsed.excluded for each in _excluding(collection, exclusion)]
        condition = Condition(matching if prose else None, phrases, unwanted, parsed.sites, parsed.excluded_sites)
        return QueryPlan(
            Selection(condition),
            prose,
            word_count=len(telling),
            weight=weight,
            evidence=evidence,
            bonuses=bonuses,
            marks=Marks(prose, sorted(weights.items(), key=lambda pair: (-pair[1], pair[0])), sought),
            is_broad=any(info.pages >= _MANY_PAGES for info in infos),
            first=self._named_pages(query.text, typed),
            intent=intent_of(typed.prose, self._metadata.homes),
            correction=correction,
            corrected=corrected,
            related=self._related(collection, terms.values()),
            excluded=[exclusion.typed for exclusion in parsed.excluded],
        )

    def _plan_like(self, collection: Collection, url: str) -> QueryPlan:
        """Search for the most telling of the words that a page shares with others."""
        if not (pages := self._pages([url])):
            raise QueryError(f"No searchable page is at {url[:200]}. Give the address of a result.")
        entry = self._metadata.entry(pages[0])
        text = f"{entry.title} {collection.content(pages[0]).text[:_LIKE_OPENING]}"
        common = dict(Counter(word for word in tokens(text) if word not in STOP_WORDS).most_common(4 * _LIKE_WORDS))
        infos = dict(zip(common, look_up(collection, list(common)), strict=True))
        shared = [(word, sqrt(common[word]) * info.weight) for word, info in infos.items() if info.pages > 1]
        words = sorted(shared, key=lambda pair: -pair[1])[:_LIKE_WORDS]
        matching = [clause for word, _ in words for clause in _scaled(infos[word].matching, sqrt(common[word]))]
        return QueryPlan(
            Selection(Condition(matching), without=[urls.key(entry.url)]),
            word_count=len(words),
            weight=sum(weight for _, weight in words),
            marks=Marks(words=words),
            like=pages[0],
        )

    def _variants(self, prose: str, terms: Iterable[str], completions: list[str]) -> list[str]:
        """Other words and phrases that match too."""
        spellings = (joined(identifier) for _, identifier in identifiers(prose))
        return list(dict.fromkeys(filter(None, (*self._synonyms(terms), *spellings, *completions))))

    def _terms(self, sequence: Units) -> dict[Units, str]:
        """Each run of words that a thesaurus might list, longest first, and its heading."""
        if not self._thesauri:
            return {}
        lengths = range(min(len(sequence), _LONGEST_TERM), 0, -1)
        found = (sequence[start : start + length] for length in lengths for start in range(len(sequence) - length + 1))
        return {run: heading(run) for run in found if run == sequence or not STOP_WORDS.issuperset(run)}

    def _synonyms(self, terms: Iterable[str]) -> list[str]:
        found = (name for term in terms for thesaurus in self._thesauri for name in thesaurus.synonyms.get(term, ()))
        return list(dict.fromkeys(map(lower, found)))[:_MAX_SYNONYMS]

    def _related(self, collection: Collection, terms: Iterable[str]) -> list[str]:
        """Related terms that would find something."""
        related = dict.fromkeys(name for term in terms for name in self._metadata.thesaurus.related.get(term, ()))
        return [name for name in list(related)[: 4 * _MAX_RELATED] if _finding(collection, name)][:_MAX_RELATED]

    def _named_pages(self, text: str, parsed: ParsedQuery) -> list[int]:
        pages = []
        if self._pinned:
            pages += self._pinned.get(self._pin_key(text)) or self._pinned.get((parsed.sequence, ()), [])
        if parsed.prose.lstrip().startswith(("http://", "https://")):
            pages += self._pages([parsed.prose.strip()])
        if home := self._metadata.homes.get(site_named(parsed.prose)):
            pages += self._pages([home])
        return list(dict.fromkeys(pages))

    def _pin_key(self, text: str) -> tuple[Units, tuple[str, ...]]:
        """A pin is for some words, with any operators, or else for them with just the operators that it names."""
        parsed = parse(text.lower(), self._metadata.own_words)
        unwanted = (*parsed.excluded_sites, *(exclusion.typed for exclusion in parsed.excluded))
        return parsed.sequence, (*sorted(parsed.sites), *sorted("-" + each for each in unwanted))

    def _pages(self, addresses: Iterable[str]) -> list[int]:
        pages = (self._metadata.find(urls.normalise(url) or url) for url in addresses)
        return [page for page in pages if page is not None]


def _finding(collection: Collection, text: str) -> list[Clause]:
    """What finds a word in any inflection, or several words in a row."""
    words = [lower(word) for _, word in runs(text)]
    if len(words) == 1 and units_of(text):
        return look_up(collection, words)[0].matching
    return weighed(collection, [Pattern("words", phrase)], 1) if (phrase := units_of(text)) else []


def _excluding(collection: Collection, exclusion: Exclusion) -> list[Clause]:
    """A compound of the word is another word, and stays."""
    if exclusion.is_quoted or len(exclusion.units) > 1:
        return [Clause(Pattern("words", exclusion.units), 0)]
    [info] = look_up(collection, [lower(next(runs(exclusion.typed))[1])])
    return info.inflections


def _bonuses(collection: Collection, parsed: ParsedQuery, prose: str, weight: float) -> tuple[list[int], list[Clause]]:
    """The names that the query is, and the rewards for having one of them, or its words in a row or close together."""
    sought = names.sought(prose) if parsed.words else []
    patterns = [Pattern("names", (name_term(name),)) for name in sought]
    held = [
        each for each in zip(sought, patterns, collection.frequencies(patterns), TUNING.named, strict=False) if each[2]
    ]
    bonuses = [Clause(pattern, weight * share / sqrt(sqrt(pages))) for _, pattern, pages, share in held]
    if len(parsed.words) > 1:
        share = min(TUNING.in_a_row * (len(parsed.words) - 1), TUNING.most_in_a_row)
        bonuses.append(Clause(Pattern("words", parsed.sequence), weight * share))
    telling = tuple(word.folded for word in parsed.words if word.telling and not is_unspaced(word.folded))
    if 1 < len(telling) <= _MOST_TOGETHER and TUNING.together:
        bonuses.append(Clause(Pattern("words", telling, TUNING.together_slop), weight * TUNING.together))
    return [name for name, *_ in held], bonuses


def _scaled(clauses: list[Clause], factor: float) -> list[Clause]:
    return clauses if factor == 1 else [Clause(pattern, weight * factor) for pattern, weight in clauses]
