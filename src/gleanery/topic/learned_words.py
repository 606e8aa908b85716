"""List the words that a topic has learned from its pages, so that the operator can see them and veto them."""

from collections.abc import Iterable

import numpy as np

from gleanery.records import Page
from gleanery.topic.features import VOCABULARY, digest, stem
from gleanery.topic.lexicon import content_words
from gleanery.topic.model import Model
from gleanery.topic.profile import Profile

BEST_PAGES = 20
_WORDS_SHOWN = 20


def learned_words(profile: Profile, model: Model, best_pages: Iterable[Page]) -> tuple[str, ...]:
    """The words that most favour a topic beyond its own, as its best pages spell them."""
    background, believers = model.background, model.peers.believers
    believed = model.peers.share * background.size
    inside = believers / (believed + 1)
    outside = (background.holders - believers + 1) / (background.size - believed + 2)
    favour = inside * np.log((inside + 1e-9) / outside) * (believers >= 2) * profile.learnable
    favour[profile.slot_weights > 0] = 0
    spellings = {word for page in best_pages for word in content_words(f"{page.title} {digest(page.text)}")}
    longest_first = sorted(spellings, key=lambda word: (len(word), word), reverse=True)
    shortest = {stem(word) % VOCABULARY: word for word in longest_first}
    learned = sorted((slot for slot in shortest if favour[slot] > 0), key=lambda slot: (-favour[slot], slot))
    return tuple(shortest[slot] for slot in learned[:_WORDS_SHOWN])
