"""Measure the lexical evidence that Shark-Search and its descendants share."""

from collections.abc import Iterable, Sequence

from gleanery.records import Link, Page
from gleanery.topic.definition import Topic
from gleanery.topic.lexicon import TermMatcher, content_words, units
from gleanery.topic.options import Term

RELEVANT = 0.1
"""θ: the similarity at which these strategies call a page relevant."""
ANCHOR_SHARE = 0.8
"""β: the anchor's share of a link's neighbourhood score."""
_READ_CHARACTERS = 20_000


class Similarity:
    """`sim`: the cosine between a text and the terms of the topic that fits it best."""

    def __init__(self, topics: Sequence[Topic]) -> None:
        self.terms = [[*topic.terms, *map(Term, content_words(topic.description))] for topic in topics]
        self._lexicons = list(map(TermMatcher, self.terms))
        self._wordless = [not terms for terms in self.terms]

    def take_words_from_seed(self, page: Page) -> None:
        """A topic that has only examples takes its terms from their titles."""
        for topic, terms in enumerate(self.terms):
            if self._wordless[topic]:
                terms += map(Term, content_words(page.title))
                self.expand(topic, ())

    def expand(self, topic: int, additions: Iterable[Term]) -> None:
        """Use these terms beside a topic's own, in place of any earlier additions."""
        self._lexicons[topic] = TermMatcher([*self.terms[topic], *additions])

    def of(self, text: list[str]) -> float:
        """With no topic, everything is relevant."""
        return max((lexicon.similarity(text) for lexicon in self._lexicons), default=1.0)

    def neighbourhood(self, page: Page, link: Link) -> float:
        anchor = self.of(units(link.anchor))
        context = 1.0 if anchor else self.of(units(page.context(link)))
        return ANCHOR_SHARE * anchor + (1 - ANCHOR_SHARE) * context


def page_units(page: Page) -> list[str]:
    """The title and the meta tags count twice."""
    return units(f"{page.title}\n{page.description}") * 2 + units(page.text[:_READ_CHARACTERS])
