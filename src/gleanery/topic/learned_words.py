"""List the words that a topic has learned from its pages, so that the operator can see them and veto them."""

from collections.abc import Iterable

import numpy as np

from gleanery import words
from gleanery.embedding import default_embedding
from gleanery.records import Page
from gleanery.topic.features import VOCABULARY, digest, lower_words, stem
from gleanery.topic.lexicon import content_words
from gleanery.topic.model import Model
from gleanery.topic.profile import Profile

BEST_PAGES = 20
_WORDS_SHOWN = 20
_EVERYDAY_ZIPF = 5.7


def learned_words(profile: Profile, model: Model, best_pages: Iterable[Page]) -> tuple[str, ...]:
    """The words that most favour a topic beyond its own, as its best pages spell them."""
    background, believers = model.background, model.peers.believers
    believed = model.peers.share * background.size
    inside = believers / (believed + 1)
    outside = (background.holders - believers + 1) / (background.size - believed + 2)
    favour = inside * np.log((inside + 1e-9) / outside) * (believers >= 2) * profile.learnable
    favour[profile.slot_weights > 0] = 0
    written = {word for page in best_pages for word in lower_words(f"{page.title} {digest(page.text)}")}
    zipf = default_embedding().glossary.zipf
    spellings = [word for word in written if content_words(word) and zipf(word) < _EVERYDAY_ZIPF]
    longest_first = sorted(spellings, key=lambda word: (len(word), word), reverse=True)
    shortest = {stem(words.fold(word)) % VOCABULARY: word for word in longest_first}
    learned = sorted((slot for slot in shortest if favour[slot] > 0), key=lambda slot: (-favour[slot], slot))
    return tuple(shortest[slot] for slot in learned[:_WORDS_SHOWN])
