"""Give the benefit of the doubt to the pages of a site that is about the topic as a whole.

The model ranks a collection's pages against one another. On a grammar site it therefore doubts the lessons that never
say "grammar", for want of anything that is really off topic to compare them with.
"""

import numpy as np

from gleanery.topic.features import Floats

MIN_PAGES = 10
DEVOTION = (0.4, 0.55)
"""A site's mean relevance at which the benefit starts, and at which it is full."""
_LIKENESS = (0.45, 0.6)
"""The same for a page's likeness to the site's relevant pages, as a share of theirs to one another."""
_MOST_ODDS = 6


def with_benefit_of_doubt(relevance: Floats, vectors: Floats) -> Floats:
    """For one site's pages. One that is unlike the others, or that is ruled in or out, keeps its relevance."""
    weights = relevance**2
    others = weights @ vectors - weights[:, None] * vectors
    likeness = np.vecdot(vectors, others) / np.maximum(np.linalg.norm(others, axis=1), 1e-6)
    typical = max(weights @ likeness / weights.sum(), 1e-6)
    benefit = np.interp(relevance.mean(), DEVOTION, (0, 1)) * np.interp(likeness / typical, _LIKENESS, (0, 1))
    raised = relevance * _MOST_ODDS**benefit
    lifted: Floats = (raised / (raised + 1 - relevance)).astype(np.float32)
    return lifted
