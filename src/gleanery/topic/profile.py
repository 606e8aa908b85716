"""Match a topic's own wording against a page. This depends on no other page.

A description is cut into parts. A page needs only one of the parts, but all the words of that part: "marine insurance"
is not met by insurance alone. A word is met by itself, or more weakly by words of like meaning in any language.
"""

import math
from collections.abc import Sequence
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
    Flags,
    Floats,
    Numbers,
    stem,
    word_slots,
)
from gleanery.topic.framing import is_framing
from gleanery.topic.lexicon import TermMatcher, units
from gleanery.topic.network import Measures
from gleanery.topic.options import Term
from gleanery.topic.parts import parts_of, without_preamble

_MOST_EMBEDDED_TERMS = 500
_SEARCHED_CHARACTERS = 5000
_UNRELATED, _SYNONYMOUS = 0.2, 0.8
"""The cosine below which two words have nothing to do with each other, and that above which they are as one."""
SAME_WORD = (_SYNONYMOUS - _UNRELATED) / (1 - _UNRELATED)
"""A match in a title or a lead is at least this if it is by the word itself or by a synonym."""
_ABBREVIATES = 0.3
_WELL_MET = 4
_COMMONEST_ZIPF, _RAREST_ZIPF = 6.0, 3.0
_USUAL_LENGTH, _SHORT_LENGTH = 300, 60
_PAGES_AT_ONCE = 256
_OPENING_WORDS, _EARLY_WORDS = 48, 20


class Matches(NamedTuple):
    """How strongly each of the topic's words (a row) is met on each page (a column)."""

    mentions: Floats
    kindred: Floats
    """Words of like meaning count too, in this measure and those below."""
    title: Floats
    lead: Floats
    heading: Floats
    phrase: Floats
    """In the title or the lead, next to another word of its part if it has any. The earlier, the stronger."""
    meaning: Floats
    """The cosine between the word and the whole page."""

    @property
    def shares(self) -> Floats:
        """The share of the pages that mention each word."""
        return np.asarray((self.mentions > 0).mean(axis=1, dtype=np.float32))


_MEASURES = [f"{kind} of {of}" for of in ("best part", "main part", "core", "all words") for kind in Matches._fields]


class _Members(NamedTuple):
    """Some words of each part, as `reduceat` takes them."""

    words: Numbers
    starts: Numbers

    @classmethod
    def of(cls, membership: Flags) -> "_Members":
        owners, members = membership.nonzero()
        return cls(members, owners.searchsorted(np.arange(len(membership))))


class Profile:
    """A topic in the forms that pages are compared with."""

    def __init__(self, topic: Topic) -> None:
        self.topic = topic
        self._embedding = embedding = default_embedding()
        self._terms = TermMatcher(topic.terms)
        self._excluded = TermMatcher(map(Term, topic.exclude))

        self.parts = parts_of(topic)
        self.words = list(dict.fromkeys(word for part in self.parts for word in part.words))
        self.membership = np.zeros((len(self.parts), len(self.words)), bool)
        for row, part in zip(self.membership, self.parts, strict=True):
            row[list(map(self.words.index, part.words))] = True
        self._wholes = _Members.of(self.membership)
        self.is_main = np.array([part.is_main for part in self.parts] or [True])
        is_lone = self.membership[self.membership.sum(axis=1) == 1].any(axis=0)
        together = (self.membership.T @ self.membership) & ~np.eye(len(self.words), dtype=bool)
        self._partners = {word: together[word] for word in np.flatnonzero(~is_lone).tolist()}
        self._part_weights = np.array([part.weight for part in self.parts], np.float32)[:, None]
        self._stems = np.array([stem(words.fold(word)) for word in self.words], np.uint32)
        # "Skincare" meets both words of "skin care".
        pairs = (pair for part in self.parts for pair in pairwise(part.words) if len(pair[0]) < STEM_LETTERS - 1)
        short_forms: list[tuple[Sequence[str], str]] = [(pair, "".join(pair)) for pair in pairs]
        zipfs = np.array(list(map(embedding.glossary.zipf, self.words)), np.float32)
        self.zipfs = zipfs.clip(_RAREST_ZIPF, _COMMONEST_ZIPF)
        """How common each word is in its language."""
        rarity = (_COMMONEST_ZIPF + 0.5 - self.zipfs) ** 2
        self._rarity: Floats = rarity / rarity.sum()
        vectors = np.array(list(map(embedding.sum_words, self.words)), np.float32).reshape(-1, DIMENSIONS)
        self.word_vectors = unit(vectors)
        self.part_vectors = unit(self.membership @ vectors)
        naming = self.membership & ~is_framing(self.word_vectors)
        self.cores = np.where(naming.any(axis=1, keepdims=True), naming, self.membership)
        """The words of each part, less those that only frame its subject."""
        self._cores = _Members.of(self.cores)
        # "AI" meets both words of "artificial intelligence", but "WP" means something else than "wedding planning".
        for part, vector in zip(self.parts, self.part_vectors, strict=True):
            initials = "".join(word[0] for word in part.words)
            if len(initials) > 1 and initials.isascii() and unit(embedding.sum_words(initials)) @ vector > _ABBREVIATES:
                short_forms.append((part.words, initials))
        self._joined = [(list(map(self.words.index, long)), stem(words.fold(short))) for long, short in short_forms]

        terms = topic.terms[:: 1 + len(topic.terms) // _MOST_EMBEDDED_TERMS]
        weights = np.array([term.weight for term in terms], np.float32)
        of_terms = unit(weights @ np.reshape([embedding.embed_query(term.term) for term in terms], (-1, DIMENSIONS)))
        self.vector = unit(embedding.embed_query(without_preamble(topic.description)) + of_terms)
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
        """Each kind of match, for the part that is best met, for the main parts and their cores, and over all words."""
        nothing, by_word = np.zeros(len(pages), np.float32), np.array(matches)
        by_part = self.by_part(by_word)
        main, core = (each[:, self.is_main].max(axis=1) for each in (by_part, self.by_core(by_word)))
        summed = by_part.max(axis=1), main, core, self._rarity @ by_word
        measures = dict(zip(_MEASURES, np.concatenate(summed), strict=True))
        # A long list of terms has more than can be parts, so all their uses count as mentions.
        for name in ("mentions of best part", "kindred of best part") if self.topic.terms else ():
            measures[name] = np.maximum(measures[name], _saturated(term_use))
        # A page that dwells on insurance, with nothing marine, is about the neighbour of "marine insurance".
        first = matches.kindred[self.cores[0]] if self.parts else nothing[None]
        return measures | {
            "half met": first.max(axis=0) * np.exp(-_WELL_MET * first.min(axis=0)) * (len(first) > 1),
            "closeness": pages.vectors @ self.vector * pages.readable,
            "closeness of best part": (pages.vectors @ self.part_vectors.T).max(axis=1, initial=0) * pages.readable,
            "length": np.log1p(pages.lengths),
            "readable": pages.readable,
            "has a title": pages.in_title[:, 0],
            "worded": nothing + bool(self.parts),
            "parts": nothing + math.log(max(len(self.parts), 1)),
            "breadth": nothing + (self.zipfs[self.cores[0]].min() if self.parts else _RAREST_ZIPF),
            "framed": nothing + (self.cores[:1] != self.membership[:1]).any(),
            "first part is a phrase": nothing + any(len(part.words) > 1 for part in self.parts[:1]),
        }

    def weigh_by_rarity(self, commonness: Floats) -> Floats:
        """Give the weights of each part's words, from the share of a collection's pages that mention each.

        On a site about music, what tells "interviews with bands" from the other pages is the first word.
        """
        rarity = self.membership * -np.log(0.9 * commonness + 0.01)
        weights: Floats = rarity / rarity.sum(axis=1, keepdims=True) * self._part_weights
        return weights

    def by_part(self, by_word: Floats) -> Floats:
        """A part is met as well as the worst met of its words. A topic with no parts has one that is never met."""
        return self._worst(by_word, self._wholes)

    def by_core(self, by_word: Floats) -> Floats:
        return self._worst(by_word, self._cores)

    def core_words(self, part: int) -> list[str]:
        return [word for word in self.parts[part].words if self.cores[part, self.words.index(word)]]

    def _worst(self, by_word: Floats, members: _Members) -> Floats:
        if not self.parts:
            return np.zeros((*by_word.shape[:-2], 1, by_word.shape[-1]), np.float32)
        worst: Floats = np.minimum.reduceat(by_word.take(members.words, -2), members.starts, -2)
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
        lead = np.multiply(kinship[..., :_OPENING_WORDS], pages.in_lead[some, :_OPENING_WORDS], dtype=np.float32)
        return Matches(
            _saturated(np.vecdot(cosines > _SYNONYMOUS, uses)),
            _saturated(np.vecdot(kinship * kinship, uses)),
            (kinship * pages.in_title[some]).max(axis=2),
            lead.max(axis=2),
            (kinship * pages.in_heading[some]).max(axis=2),
            self._phrases(lead, pages.in_title[some, :_OPENING_WORDS]),
            np.maximum(self.word_vectors @ pages.vectors[some].T, 0) * readable,
        )

    def _phrases(self, lead: Floats, in_title: Flags) -> Floats:
        """`lead` is the kinship of each of the topic's words with each page's first words, in their order."""
        beside = lead.copy()  # a joined spelling meets both words in one place
        np.maximum(beside[..., 1:], lead[..., :-1], out=beside[..., 1:])
        np.maximum(beside[..., :-1], lead[..., 1:], out=beside[..., :-1])
        earliness = _EARLY_WORDS / (_EARLY_WORDS + np.cumsum(~in_title, axis=1, dtype=np.float32))
        met = lead * earliness
        for word, partners in self._partners.items():
            met[word] *= beside[partners].max(axis=0)
        strongest: Floats = met.max(axis=2)
        return strongest

    def _cosines_with(self, entries: NDArray[np.uint32]) -> NDArray[np.uint8]:
        """In 255ths, for each of the topic's words, each page, and each of its words."""
        new: Numbers = np.unique(entries[~self._compared.take(entries)]).astype(np.intp)
        if len(new):
            cosines = unit(self._embedding.sum_entries(new - 1)) @ self.word_vectors.T
            self._cosines[new], self._compared[new] = np.rint(255 * cosines.clip(0, 1)), True
        return np.ascontiguousarray(self._cosines.take(entries, 0).transpose(2, 0, 1))


def _saturated(uses: Floats) -> Floats:
    return np.asarray(np.log1p(uses) / 3, np.float32)
