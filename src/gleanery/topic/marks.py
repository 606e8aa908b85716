"""Pass what the operator's marks correct on to the pages that resemble the marked ones.

Marks take no part in fitting. So a page marked on topic can only raise others, and one marked off can only lower them.
"""

import numpy as np
from msgspec import Struct

from gleanery.embedding import Vectors
from gleanery.embedding.static import unit
from gleanery.topic.features import Floats

_REACH = (0.25, 0.7)
"""A mark starts to sway a page at the first cosine, and counts in full at the second."""


class MarkedPages(Struct, frozen=True):
    """Holds what the marks on one topic have corrected."""

    vectors: Vectors
    errors: Floats
    """For each, its mark less the relevance that it would have had."""

    def sway(self, vectors: Vectors, centre: Vectors) -> Floats:
        """What to add to the relevance of some pages. `centre` is what all the pages of their site have in common."""
        cosines = unit(vectors - centre) @ unit(self.vectors - centre).T
        swayed = np.interp(cosines, _REACH, (0, 1)).astype(np.float32) * self.errors
        total: Floats = swayed.max(axis=1, initial=0) + swayed.min(axis=1, initial=0)
        return total
