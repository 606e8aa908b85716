"""Count a topic's terms in a text (Mukhopadhyay, Biswas and Sinha 2007).

They sum the weights of all occurrences. We damp repeats, and add the bounded `similarity` for the classic strategies.
"""

import math
from collections import Counter
from collections.abc import Iterable
from functools import lru_cache

from gleanery import words
from gleanery.topic.options import Term

Phrase = tuple[str, ...]


@lru_cache(maxsize=1 << 16)
def singular(word: str) -> str:
    """A folded word without its English plural ending. Both sides of a match pass through it, so it may overreach."""
    if len(word) <= 3:
        return word
    if word.endswith("ies"):
        return word[:-3] + "y"
    if word.endswith(("sses", "shes", "ches", "xes")):
        return word[:-2]
    return word[:-1] if word[-1] == "s" and word[-2] != "s" else word


def content_words(text: str) -> list[str]:
    return [word for word in words.tokens(text) if is_content(word) and not is_letter(word)]


def is_content(word: str) -> bool:
    """A letter may be a name, as in "vitamin D", unless it is an English word or ends one."""
    if is_letter(word):
        return word not in "aist" and not word.isdigit()
    return word not in words.STOP_WORDS and not word.isdigit()


def is_letter(word: str) -> bool:
    return len(word) == 1 and word.isascii()


def units(text: str) -> list[str]:
    """What phrases are made of: words, or characters where a script does not show the ends of its words."""
    if text.isascii():
        return list(map(singular, words.tokens(text)))
    return [unit for word in words.tokens(text) for unit in (word if words.is_unspaced(word) else (singular(word),))]


class TermMatcher:
    """Weighted terms, matched longest first. The cost of a match does not depend on how many there are."""

    def __init__(self, terms: Iterable[Term]) -> None:
        self.weights: dict[Phrase, float] = {}
        self._terms: dict[Phrase, Phrase] = {}
        self._longest: dict[str, int] = {}
        for term in terms:
            names = [phrase for name in (term.term, *term.synonyms) if (phrase := tuple(units(name)))]
            for name in names:
                self._terms.setdefault(name, names[0])
                self._longest[name[0]] = max(len(name), self._longest.get(name[0], 0))
            if names:
                self.weights[names[0]] = max(term.weight, self.weights.get(names[0], 0))
        self._length = math.hypot(*self.weights.values())

    def count(self, text: list[str]) -> Counter[Phrase]:
        """How often each term occurs among a text's `units`. A synonym counts as its term."""
        counts: Counter[Phrase] = Counter()
        matched_to = 0
        for start in (place for place, unit in enumerate(text) if unit in self._longest):
            if start < matched_to:
                continue
            for end in range(min(len(text), start + self._longest[text[start]]), start, -1):
                if term := self._terms.get(tuple(text[start:end])):
                    counts[term] += 1
                    matched_to = end
                    break
        return counts

    def damped_relevance(self, text: list[str]) -> float:
        """The sum of the weights of the terms that occur. Repeating a term soon stops paying."""
        return sum(self.weights[term] * (1 + math.log(count)) for term, count in self.count(text).items())

    def similarity(self, text: list[str]) -> float:
        """The cosine between the terms' weights and the text's damped counts."""
        overlap = self.damped_relevance(text)
        if not overlap:
            return 0.0
        counts = Counter(text)
        length = math.hypot(*(1 + math.log(count) for unit, count in counts.items() if unit not in words.STOP_WORDS))
        return min(1.0, overlap / (self._length * max(length, 1)))
