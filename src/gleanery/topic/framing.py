"""Tell the words that frame a subject from those that name it.

People write "the Erlang programming language" or "pruning tips", and the pages that they want say only "Erlang" or
"pruning". But "machine learning" is not about machines, so the networks weigh a part both with such words and without.
"""

from functools import cache

import numpy as np

from gleanery.embedding import Vectors, default_embedding
from gleanery.embedding.static import unit
from gleanery.topic.features import Flags

KINDS_OF_TEXT = """documentation manual guide tutorial introduction overview basics information resources articles news
    tips advice ideas examples reference materials pages topics issues research studies"""
_KINDS_OF_THING = """software program language system technology tool framework library application platform product
    service equipment method technique theory science industry"""
_KINDS_OF_DOING = """learning using working making programming computing management managing processing handling
    development administration analysis"""
_SAME = 0.72
"""The cosine from which a word is another form of a listed one, or its translation."""


def is_framing(word_vectors: Vectors) -> Flags:
    return np.asarray((word_vectors @ _listed().T).max(axis=1) >= _SAME)


def vagueness(vector: Vectors) -> float:
    """How near a meaning is to that of all such words together."""
    return float(unit(_listed().sum(axis=0)) @ vector)


@cache
def _listed() -> Vectors:
    listed = f"{KINDS_OF_TEXT} {_KINDS_OF_THING} {_KINDS_OF_DOING}".split()
    return unit(np.array(list(map(default_embedding().sum_words, listed))))
