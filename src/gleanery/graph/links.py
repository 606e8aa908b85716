"""This module says which links belong in the graph."""

import numpy as np
from numpy.typing import NDArray

from gleanery.records import Trait

Numbers = NDArray[np.int32]

NO_CREDIT = int(Trait.NOFOLLOW | Trait.SPONSORED | Trait.ADVERT | Trait.HIDDEN | Trait.PIXEL)
"""A link with any of these traits is no recommendation: leave it out of the graph."""
