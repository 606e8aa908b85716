"""A topic in the forms that pages are compared with."""

import math
import re

import numpy as np

from gleanery.embedding import Embedding
from gleanery.embedding.static import unit
from gleanery.records import Page
from gleanery.topic.definition import Topic
from gleanery.topic.gist import DIMENSIONS, VOCABULARY, Floats, Gists, word_ids
from gleanery.topic.lexicon import Lexicon, units
from gleanery.topic.options import Term

_PART_BREAK = re.compile(r"[:,;：，；、]|\b(?:and|or)\b")
_MOST_EMBEDDED_TERMS = 500
_MOST_PARTS = 32
_SEARCHED_CHARACTERS = 5000
_MOST_MENTIONS_EXPECTED = 6.0


class Profile:
    def __init__(self, topic: Topic, embedding: Embedding) -> None:
        self.topic = topic
        self._terms = Lexicon(topic.terms)
        self._excluded = Lexicon(map(Term, topic.exclude))

        by_weight = sorted(topic.terms, key=lambda term: -term.weight)
        embedded = by_weight[:: 1 + len(by_weight) // _MOST_EMBEDDED_TERMS]
        term_vectors = embedding.embed([term.term for term in embedded])
        of_terms = unit(np.array([term.weight for term in embedded], np.float32) @ term_vectors)
        self.vector = unit(embedding.embed([topic.description])[0] + of_terms)
        """Zero for a topic that has only examples."""

        parts = embedding.embed([part.strip() for part in _PART_BREAK.split(topic.description)])
        self.parts = np.vstack([parts, term_vectors, np.zeros((1, DIMENSIONS), np.float32)])[:_MOST_PARTS]
        """A vector for each subject that the topic lists, since a page needs to be about only one."""

        self._described = np.zeros(VOCABULARY, np.float32)
        self._described[word_ids(topic.description)] = 1
        self._expected_of_description = _expected_mentions(float(self._described.sum()))
        self._expected_of_terms = _expected_mentions(sum(self._terms.weights.values()))

        self.words = self._described.copy()
        """The weight of each word id in the description and the terms."""
        for term in topic.terms:
            for ids in map(word_ids, (term.term, *term.synonyms)):
                for word in ids:
                    self.words[word] = max(self.words[word], term.weight / len(ids))

        self.learnable = np.ones(VOCABULARY, np.float32)
        """Zero for the words that the operator has vetoed."""
        self.learnable[word_ids(" ".join(topic.veto))] = 0

    @property
    def needs_text(self) -> bool:
        """Whether the topic has phrases, which a gist cannot show."""
        return bool(self.topic.terms or self.topic.exclude)

    def search(self, page: Page) -> tuple[float, bool]:
        """How much the page's title and opening use the topic's terms, and whether they hold an excluded one."""
        if not self.needs_text:
            return 0.0, False
        text = units(f"{page.title}\n{page.title}\n{page.text[:_SEARCHED_CHARACTERS]}")
        return self._terms.damped_relevance(text) / self._expected_of_terms, bool(self._excluded.count(text))

    def mentions(self, gists: Gists, term_use: Floats) -> Floats:
        """From 0 to 1, how much each page uses the topic's own words, however common they are in the collection."""
        described = np.vecdot(self._described.take(gists.words), gists.weights) / self._expected_of_description
        saturated: Floats = np.tanh(np.maximum(described, term_use) / 3)
        return saturated


def _expected_mentions(total_weight: float) -> float:
    """A page uses more of a longer list, but not in proportion."""
    return min(math.sqrt(total_weight), _MOST_MENTIONS_EXPECTED) or 1.0
