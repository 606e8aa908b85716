"""The first stage: decide what a query asks of the index, with its typos, synonyms and intent."""

from collections import Counter
from collections.abc import Iterator, Sequence
from itertools import islice
from math import sqrt

from msgspec import Struct
from msgspec.structs import replace

from gleanery import urls
from gleanery.errors import QueryError
from gleanery.index.analysis import Pattern, exact_unit, pattern_of, units
from gleanery.index.catalog import Catalog
from gleanery.index.lexicon import Lexicon, Thesaurus, heading
from gleanery.queries import Intent, Query
from gleanery.search.intent import intent_of, site_named
from gleanery.search.options import SearchOptions
from gleanery.search.scoring import rarity
from gleanery.search.spelling import likely_meant
from gleanery.search.syntax import Parsed, Word, parse
from gleanery.words import STOP_WORDS, grams, tokens

_SYNONYM_WEIGHT = 0.5
_EXACT_WEIGHT = 0.5
_MAX_SYNONYMS = 16
_MAX_RELATED = 8
_MAX_CORRECTIONS = 4
_SHORTEST_REPLACED = 5
"""A shorter word is one typo from too many others, so its correction is only offered."""
_LONGEST_TERM = 8
_LIKE_WORDS = 12
_LIKE_OPENING = 20_000


class Clause(Struct, frozen=True, array_like=True):
    pattern: Pattern
    weight: float = 1.0


class Condition(Struct, frozen=True):
    """What one text asks of a page."""

    any_of: list[Pattern] | None
    """None if the text names no words, and so asks for none."""
    all_of: list[Pattern] = []
    none_of: list[Pattern] = []
    sites: list[str] = []
    excluded_sites: list[str] = []


class Plan(Struct, frozen=True):
    prose: str
    """What to embed."""
    condition: Condition
    words: list[Clause]
    """The telling words, as corrected."""
    variants: list[Clause] = []
    """Synonyms and exact spellings, which add to the score."""
    sequence: Pattern = ()
    """All the words in order, stop words too."""
    within: list[Condition] = []
    like: int | None = None
    first: list[int] = []
    """Pages that are pinned, or that the query names."""
    intent: Intent = "informational"
    correction: str | None = None
    corrected: bool = False
    related: list[str] = []


class Planner:
    def __init__(self, catalog: Catalog, options: SearchOptions) -> None:
        self._catalog = catalog
        self._thesauri = (Thesaurus.of(Lexicon(options.synonyms)), catalog.thesaurus)
        self._pinned = {pattern_of(text): self._pages(pinned) for text, pinned in options.pinned.items()}

    def plan(self, query: Query) -> Plan:
        within = [self._plan_text(text).condition for text in query.within]
        plan = self._plan_text(query.text)
        if query.like:
            return self._plan_like(query.like, [plan.condition, *within])
        return replace(plan, within=within) if within else plan

    def _plan_text(self, text: str) -> Plan:
        text = text.encode(errors="replace").decode()
        typed = parse(text, self._catalog.own_words)
        offered, applied = self._corrections(typed)
        parsed = parse(_respelt(text, applied), self._catalog.own_words) if applied else typed

        sequence = _sequence(parsed.words)
        repeats = Counter(units(gram) for word in parsed.words if word.telling for gram in grams(word.folded))
        synonyms = self._synonyms(sequence)
        exact = [unit for word in parsed.words if word.telling and (unit := exact_unit(word.lowered, word.folded))]
        any_of = [*repeats, *synonyms] if parsed.prose.strip() else None
        return Plan(
            prose=" ".join(parsed.prose.split()),
            condition=Condition(any_of, parsed.phrases, parsed.excluded, parsed.sites, parsed.excluded_sites),
            words=[Clause(pattern, sqrt(count)) for pattern, count in repeats.items()],
            variants=[Clause(pattern, _SYNONYM_WEIGHT) for pattern in synonyms if pattern not in repeats]
            + [Clause((unit,), _EXACT_WEIGHT) for unit in dict.fromkeys(exact)],
            sequence=sequence,
            first=self._named_pages(typed),
            intent=intent_of(typed.prose, self._catalog.labels.homes),
            correction=_respelt(text, offered) if offered else None,
            corrected=bool(applied),
            related=self._related(sequence),
        )

    def _plan_like(self, url: str, within: list[Condition]) -> Plan:
        """Search for the page's most telling words."""
        if not (pages := self._pages([url])):
            raise QueryError(f"No searchable page is at {url}. Give the address of a result.")
        title, text = self._catalog.table.entry(pages[0]).title, self._catalog.text(pages[0]).decode()
        counts = Counter(word for word in tokens(f"{title} {text[:_LIKE_OPENING]}") if word not in STOP_WORDS)
        weights: Counter[Pattern] = Counter()
        for word, count in counts.most_common(4 * _LIKE_WORDS):
            if (frequency := self._catalog.frequency(units(word))) > 1:
                weights[units(word)] = round(100 * sqrt(count) * rarity(frequency, len(self._catalog)))
        patterns = [pattern for pattern, _ in weights.most_common(_LIKE_WORDS)]
        return Plan("", Condition(patterns), [Clause(pattern) for pattern in patterns], within=within, like=pages[0])

    def _corrections(self, parsed: Parsed) -> tuple[dict[Word, str], dict[Word, str]]:
        """The corrections to offer, and those to search for at once. Quotes ask for the words as they are."""
        quoted = {unit for phrase in parsed.phrases for unit in phrase}
        known = {unit for run, term in self._terms(_sequence(parsed.words)) if self._synonyms_of(term) for unit in run}
        offered: dict[Word, str] = {}
        applied: dict[Word, str] = {}
        for word in parsed.words:
            if word.telling and word.folded not in known and len(offered) < _MAX_CORRECTIONS:
                frequency = self._catalog.frequency((word.folded,))
                if meant := likely_meant(self._catalog, word, frequency):
                    offered[word] = meant
                    if not frequency and len(word.folded) >= _SHORTEST_REPLACED and word.folded not in quoted:
                        applied[word] = meant
        return (applied or offered), applied

    def _terms(self, sequence: Pattern) -> Iterator[tuple[Pattern, str]]:
        """Each run of words that a thesaurus might list, longest first, and its heading."""
        if any(thesaurus.synonyms or thesaurus.related for thesaurus in self._thesauri):
            for length in range(min(len(sequence), _LONGEST_TERM), 0, -1):
                for start in range(len(sequence) - length + 1):
                    run = sequence[start : start + length]
                    if len(run) == len(sequence) or not STOP_WORDS.issuperset(run):
                        yield run, heading(run)

    def _synonyms_of(self, term: str) -> list[str]:
        return [synonym for thesaurus in self._thesauri for synonym in thesaurus.synonyms.get(term, ())]

    def _synonyms(self, sequence: Pattern) -> list[Pattern]:
        found = (pattern_of(synonym) for _, term in self._terms(sequence) for synonym in self._synonyms_of(term))
        return list(dict.fromkeys(filter(None, found)))[:_MAX_SYNONYMS]

    def _related(self, sequence: Pattern) -> list[str]:
        """Related terms that would find something."""
        related = self._catalog.thesaurus.related
        found = list(dict.fromkeys(name for _, term in self._terms(sequence) for name in related.get(term, ())))
        held = (name for name in found[: 4 * _MAX_RELATED] if self._is_held(pattern_of(name)))
        return list(islice(held, _MAX_RELATED))

    def _is_held(self, pattern: Pattern) -> bool:
        return bool(pattern) and self._catalog.frequency(pattern) > 0

    def _named_pages(self, parsed: Parsed) -> list[int]:
        pages = list(self._pinned.get(_sequence(parsed.words), ()))
        if parsed.prose.lstrip().startswith("http"):
            pages += self._pages([parsed.prose.strip()])
        if (home := self._catalog.labels.homes.get(site_named(parsed.prose))) is not None:
            pages.append(home)
        return list(dict.fromkeys(pages))

    def _pages(self, addresses: Sequence[str]) -> list[int]:
        pages = (self._catalog.find(urls.normalise(url) or url) for url in addresses)
        return [page for page in pages if page is not None]


def _sequence(words: list[Word]) -> Pattern:
    return tuple(unit for word in words for unit in units(word.folded))


def _respelt(text: str, corrections: dict[Word, str]) -> str:
    for word, spelling in reversed(corrections.items()):
        text = text[: word.start] + spelling + text[word.end :]
    return text
