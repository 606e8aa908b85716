"""Match a topic's own wording against a page. This depends on no other page.

A description is cut into parts. A page needs only one of the parts, but all the words of that part: "marine insurance"
is not met by insurance alone. A word is met by itself, or more weakly by words of like meaning in any language.
"""

import math
import re
from collections.abc import Iterator
from itertools import pairwise
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from gleanery import words
from gleanery.embedding import default_embedding
from gleanery.embedding.static import DIMENSIONS, unit
from gleanery.records import Page
from gleanery.topic.definition import Topic
from gleanery.topic.features import (
    STEM_LETTERS,
    UNKNOWN,
    VOCABULARY,
    FeatureMatrix,
    Floats,
    Numbers,
    lower_words,
    stem,
    word_slots,
)
from gleanery.topic.lexicon import TermMatcher, is_content, units
from gleanery.topic.network import Measures
from gleanery.topic.options import Term

_PUNCTUATION = re.compile(r"[:,;()&：，、；（）،]|\.\s")
_CONJUNCTIONS = frozenset("and or und oder et ou y e och og ve dan na и или 和 与 及 或 と や".split())  # noqa: SIM905
_MOST_WORDS = 48
_MOST_EMBEDDED_TERMS = 500
_SEARCHED_CHARACTERS = 5000
_UNRELATED, _SYNONYMOUS = 0.2, 0.8
"""The cosine below which two words have nothing to do with each other, and that above which they are as one."""
SAME_WORD = (_SYNONYMOUS - _UNRELATED) / (1 - _UNRELATED)
"""A match in a title or a lead is at least this if it is by the word itself or by a synonym."""
_COMMONEST_ZIPF, _RAREST_ZIPF = 6.0, 3.0
_USUAL_LENGTH, _SHORT_LENGTH = 300, 60
_PAGES_AT_ONCE = 256


class Part(NamedTuple):
    """One of the subjects that a topic lists."""

    text: str
    words: list[str]
    """Those that say something."""
    weight: float = 1.0


class Matches(NamedTuple):
    """How strongly each of the topic's words (a row) is met on each page (a column)."""

    mentions: Floats
    kindred: Floats
    """Words of like meaning count too, in this measure and those below."""
    title: Floats
    lead: Floats
    meaning: Floats
    """The cosine between the word and the whole page."""


class Profile:
    """A topic in the forms that pages are compared with."""

    def __init__(self, topic: Topic) -> None:
        self.topic = topic
        self._embedding = embedding = default_embedding()
        self._terms = TermMatcher(topic.terms)
        self._excluded = TermMatcher(map(Term, topic.exclude))

        self.parts = _parts(topic)
        self.words = list(dict.fromkeys(word for part in self.parts for word in part.words))
        self.membership = np.zeros((len(self.parts), len(self.words)), bool)
        for row, part in zip(self.membership, self.parts, strict=True):
            row[list(map(self.words.index, part.words))] = True
        self._part_weights = np.array([[part.weight] for part in self.parts], np.float32)
        self._stems = np.array([stem(words.fold(word)) for word in self.words], np.uint32)
        # "Skincare" meets both words of "skin care".
        pairs = (pair for part in self.parts for pair in pairwise(part.words) if len(pair[0]) < STEM_LETTERS - 1)
        self._joined = [(list(map(self.words.index, pair)), stem(words.fold("".join(pair)))) for pair in pairs]
        zipfs = np.array(list(map(embedding.glossary.zipf, self.words)), np.float32).clip(_RAREST_ZIPF, _COMMONEST_ZIPF)
        self._rarity: Floats = (_COMMONEST_ZIPF + 0.5 - zipfs) ** 2
        vectors = np.array(list(map(embedding.sum_words, self.words)), np.float32).reshape(-1, DIMENSIONS)
        self._word_vectors = unit(vectors)
        self.part_vectors = unit(self.membership @ vectors)

        terms = topic.terms[:: 1 + len(topic.terms) // _MOST_EMBEDDED_TERMS]
        weights = np.array([term.weight for term in terms], np.float32)
        of_terms = unit(weights @ embedding.embed([term.term for term in terms]))
        self.vector = unit(embedding.embed_query(topic.description) + of_terms)
        """Zero for a topic that has only examples, or is in a script that the embedding cannot read."""

        self.slot_weights = np.zeros(VOCABULARY, np.float32)
        """The weight of each word of the description and the terms, by its slot."""
        self.slot_weights[word_slots(topic.description)] = 1
        for term in topic.terms:
            for slots in map(word_slots, (term.term, *term.synonyms)):
                self.slot_weights[slots] = np.maximum(self.slot_weights[slots], term.weight / max(len(slots), 1))
        self.learnable = np.ones(VOCABULARY, np.float32)
        """Zero for the words that the operator has vetoed."""
        self.learnable[word_slots(" ".join(topic.veto))] = 0

        # Each glossary entry is compared with the topic's words when a page first holds it.
        entries = len(embedding.glossary.entries) + 1
        self._cosines = np.zeros((entries, len(self.words)), np.uint8)
        self._compared = np.zeros(entries, bool)
        self._compared[UNKNOWN] = True

    @property
    def needs_text(self) -> bool:
        """Whether the topic has phrases, which a page's features cannot show."""
        return bool(self.topic.terms or self.topic.exclude)

    def search(self, page: Page) -> tuple[float, bool]:
        """How much the page's title and opening use the topic's terms, and whether they hold an excluded one."""
        if not self.needs_text:
            return 0.0, False
        text = units(f"{page.title}\n{page.title}\n{page.text[:_SEARCHED_CHARACTERS]}")
        return self._terms.damped_relevance(text), bool(self._excluded.count(text))

    def match(self, pages: FeatureMatrix) -> Matches:
        matches = np.zeros((len(Matches._fields), len(self.words), len(pages)), np.float32)
        for start in range(0, len(pages) * bool(self.words), _PAGES_AT_ONCE):
            some = slice(start, start + _PAGES_AT_ONCE)
            matches[:, :, some] = self._match(pages, some)
        return Matches(*matches)

    def measure(self, pages: FeatureMatrix, matches: Matches, term_use: Floats) -> Measures:
        """Each kind of match, for the part that is best met, for the first part, and over all the words."""
        measures, nothing = {}, np.zeros(len(pages), np.float32)
        for kind, by_word in matches._asdict().items():
            by_part = self.by_part(by_word) if self.parts else nothing[None]
            measures[f"{kind} of best part"], measures[f"{kind} of first part"] = by_part.max(axis=0), by_part[0]
            measures[f"{kind} of all words"] = self._rarity @ by_word / max(self._rarity.sum(), 1e-6)
        # A long list of terms has more than can be parts, so all their uses count as mentions.
        for name in ("mentions of best part", "kindred of best part"):
            measures[name] = np.maximum(measures[name], _saturated(term_use))
        return measures | {
            "closeness": pages.vectors @ self.vector * pages.readable,
            "length": np.log1p(pages.lengths),
            "readable": pages.readable,
            "worded": nothing + bool(self.parts),
            "first part is a phrase": nothing + any(len(part.words) > 1 for part in self.parts[:1]),
        }

    def by_part(self, by_word: Floats) -> Floats:
        """A part is met as well as the worst met of its words."""
        worst: Floats = np.array([by_word[members].min(axis=0) for members in self.membership])
        return worst * self._part_weights

    def _match(self, pages: FeatureMatrix, some: slice) -> Matches:
        readable, counts = pages.readable[some], pages.counts[some]
        cosines = self._cosines_with(pages.entries[some] * readable[:, None]) * np.float32(1 / 255)
        cosines[pages.stems[some] == self._stems[:, None, None]] = 1
        for rows, joined in self._joined:
            cosines[rows] = np.maximum(cosines[rows], pages.stems[some] == joined)
        kinship = np.maximum(cosines - _UNRELATED, 0) / (1 - _UNRELATED)
        # A long page mentions more of everything.
        uses = counts * np.sqrt(_USUAL_LENGTH / np.maximum(pages.lengths[some, None], _SHORT_LENGTH))
        return Matches(
            _saturated(np.vecdot(cosines > _SYNONYMOUS, uses)),
            _saturated(np.vecdot(kinship * kinship, uses)),
            (kinship * pages.in_title[some]).max(axis=2),
            (kinship * pages.in_lead[some]).max(axis=2),
            np.maximum(self._word_vectors @ pages.vectors[some].T, 0) * readable,
        )

    def _cosines_with(self, entries: NDArray[np.uint32]) -> NDArray[np.uint8]:
        """In 255ths, for each of the topic's words, each page, and each of its words."""
        new: Numbers = np.unique(entries[~self._compared.take(entries)]).astype(np.intp)
        if len(new):
            cosines = unit(self._embedding.sum_entries(new - 1)) @ self._word_vectors.T
            self._cosines[new], self._compared[new] = np.rint(255 * cosines.clip(0, 1)), True
        return np.ascontiguousarray(self._cosines.take(entries, 0).transpose(2, 0, 1))


def _parts(topic: Topic) -> list[Part]:
    """Those of the description, and then as many of the weightiest terms as there is room for."""
    described = (Part(text, _telling(text)) for text in _split(topic.description))
    by_weight = sorted(topic.terms, key=lambda term: -term.weight)
    names = [(term.term, term.weight) for term in by_weight]
    names += [(name, term.weight) for term in by_weight for name in term.synonyms]
    stride = math.ceil(len(topic.terms) / _MOST_EMBEDDED_TERMS * 20) if len(topic.terms) > _MOST_WORDS else 1
    listed = (Part(name, _telling(name), weight) for name, weight in names[::stride])
    parts: list[Part] = []
    room = _MOST_WORDS
    for part in (*described, *listed):
        if part.words and room > 0:
            parts.append(part._replace(words=part.words[:_MOST_WORDS]))
            room -= len(part.words)
    return parts


def _split(description: str) -> Iterator[str]:
    for clause in _PUNCTUATION.split(description):
        start = 0
        for place, word in words.spans(clause):
            if word in _CONJUNCTIONS and "-" not in clause[max(place - 1, 0) : place + len(word) + 1]:
                yield clause[start:place].strip()
                start = place + len(word)
        yield clause[start:].strip()


def _telling(text: str) -> list[str]:
    return [word for word in dict.fromkeys(lower_words(text)) if is_content(words.fold(word))]


def _saturated(uses: Floats) -> Floats:
    return np.asarray(np.log1p(uses) / 3, np.float32)
