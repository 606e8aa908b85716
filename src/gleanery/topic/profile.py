"""A topic in the forms that pages are compared with."""

import math
import re

import numpy as np

from gleanery.embedding import Embedding
from gleanery.embedding.static import unit
from gleanery.records import Page
from gleanery.topic.definition import Topic
from gleanery.topic.features import VOCABULARY, FeatureMatrix, Floats, word_ids
from gleanery.topic.lexicon import TermMatcher, units
from gleanery.topic.options import Term

_PART_BREAK = re.compile(r"[:,;]|\b(?:and|or)\b")
_LATIN = re.compile(r"[\0-\u024f]+")
_MOST_EMBEDDED_TERMS = 500
_MOST_PARTS = 32
_SEARCHED_CHARACTERS = 5000


class Profile:
    def __init__(self, topic: Topic, embedding: Embedding) -> None:
        self.topic = topic
        self._terms = TermMatcher(topic.terms)
        self._excluded = TermMatcher(map(Term, topic.exclude))

        by_weight = sorted((term for term in topic.terms if _is_latin(term.term)), key=lambda term: -term.weight)
        embedded = by_weight[:: 1 + len(by_weight) // _MOST_EMBEDDED_TERMS]
        term_vectors = embedding.embed([term.term for term in embedded])
        of_terms = unit(np.array([term.weight for term in embedded], np.float32) @ term_vectors)
        description = topic.description if _is_latin(topic.description) else ""
        self.vector = unit(embedding.embed([description])[0] + of_terms)
        """Zero for a topic that has only examples, or is in a script that the embedding cannot read."""

        parts = embedding.embed([part.strip() for part in _PART_BREAK.split(description)])
        self.parts = np.vstack([parts, term_vectors])[:_MOST_PARTS]
        """A vector for each subject that the topic lists, since a page needs to be about only one."""

        self.words = np.zeros(VOCABULARY, np.float32)
        """The weight of each word id in the description and the terms."""
        self.words[word_ids(topic.description)] = 1
        for term in topic.terms:
            for ids in map(word_ids, (term.term, *term.synonyms)):
                for word in ids:
                    self.words[word] = max(self.words[word], term.weight / len(ids))
        self.size = float(self.words.sum())
        # A page uses more of a longer list, but not in proportion.
        self._expected_mentions = math.sqrt(self.size) or 1.0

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
        return self._terms.damped_relevance(text), bool(self._excluded.count(text))

    def mentions(self, gists: FeatureMatrix, term_use: Floats) -> Floats:
        """From 0 to 1, how much each page uses the topic's own words, however common they are in the collection."""
        word_use = np.vecdot(self.words.take(gists.words), gists.weights)
        saturated: Floats = np.tanh(np.maximum(word_use, term_use) / (3 * self._expected_mentions))
        return saturated


def _is_latin(text: str) -> bool:
    # A character of another script often stands for a whole syllable or word.
    return 4 * sum(map(str.isalpha, _LATIN.sub("", text))) <= len(text)
