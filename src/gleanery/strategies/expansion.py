"""Widen a topic with the words that its best pages use, and other pages do not."""

import math
from collections import Counter
from collections.abc import Collection
from heapq import nlargest
from typing import NamedTuple

from gleanery.topic.lexicon import TermMatcher, content_words, singular, units
from gleanery.topic.options import Term

BEST_PAGES = 40
ROUNDS = 3
WORDS_PER_ROUND = 10
_LEAST_PAGES = 3
_LEAST_CONTRAST = 4


class PageWords(NamedTuple):
    """A page, as expansion sees it."""

    units: list[str]
    words: frozenset[str]
    beside_terms: frozenset[str]
    """The words that share a block of text with one of the topic's own terms."""


def sample(text: str, own: TermMatcher) -> PageWords:
    blocks = [(units(block), {singular(word) for word in content_words(block)}) for block in text.splitlines()]
    return PageWords(
        [unit for block, _ in blocks for unit in block],
        frozenset().union(*(found for _, found in blocks)),
        frozenset().union(*(found for block, found in blocks if own.count(block))),
    )


def expand(
    own: list[Term], pages: Collection[PageWords], holders: Counter[str], total: int, veto: set[str]
) -> list[Term]:
    """The terms to add. `holders` counts each word's pages among all `total`, of which `pages` are the likeliest.

    Each round ranks the pages by the terms so far, and contrasts the best with at least twice as many others.
    The topic's own terms are never altered.
    """
    barred = veto | {" ".join(units(name)) for term in own for name in (term.term, *term.synonyms)}
    distinct = list({page.words: page for page in pages}.values())
    added: dict[str, float] = {}
    for round_number in range(1, ROUNDS + 1):
        lexicon = TermMatcher([*own, *(Term(word, weight) for word, weight in added.items())])
        best = nlargest(min(BEST_PAGES, total // 3), distinct, key=lambda page: lexicon.similarity(page.units))
        scores = _telling_words(best, holders, total)
        added = {word: weight for word, weight in added.items() if word in scores}
        fresh = sorted(word for word in scores if word not in added and " ".join(units(word)) not in barred)
        chosen = nlargest(WORDS_PER_ROUND, fresh, key=scores.__getitem__)
        if not chosen:
            break
        added |= {word: 0.5**round_number * scores[word] / scores[chosen[0]] for word in chosen}
    return [Term(word, weight) for word, weight in added.items()]


def _telling_words(best: list[PageWords], holders: Counter[str], total: int) -> dict[str, float]:
    in_best = Counter(word for page in best for word in page.words)
    beside = Counter(word for page in best for word in page.beside_terms)
    scores = {}
    for word, count in in_best.items():
        if count >= _LEAST_PAGES and 2 * beside[word] >= count:
            inside = (count + 1) / (len(best) + 2)
            outside = (max(holders[word] - count, 0) + 1) / (total - len(best) + 2)
            if inside / outside >= _LEAST_CONTRAST:
                scores[word] = inside * math.log(inside / outside)
    return scores
