"""Recognise a site that is about the topic as a whole.

The pages of a database's manual seldom name the database, and a recipe need not say that it is cooking. Judged one by
one, many would be lost, so the site is judged too.
"""

import re
from collections.abc import Sequence

import numpy as np

from gleanery import urls
from gleanery.embedding import Vectors
from gleanery.embedding.static import unit
from gleanery.topic.features import FeatureMatrix, Flags, Floats
from gleanery.topic.model import Clues, network
from gleanery.topic.network import Inputs, Measures
from gleanery.topic.profile import Profile

NETWORK = "site"
MIN_PAGES = 15
_LEAST_LIKENESS = 0.3
_FEW_WORDS = 15
_FRONT_PAGE = re.compile(r"/((index|default)\.\w+)?$")


def is_devoted(profile: Profile, site_urls: Sequence[str], vectors: Vectors, clues: Clues, beliefs: Floats) -> bool:
    """Judge a site by some of its pages."""
    inputs = site_inputs(profile, vectors, clues.measures, beliefs, home_page(site_urls))
    return bool(network(NETWORK).log_odds(inputs)[0] > 0)


def site_centre(vectors: Vectors) -> Vectors:
    """It is scaled so that its product with a typical page's vector is 1."""
    centre = unit(vectors.sum(axis=0))
    return centre / max(float(np.median(vectors @ centre)), 1e-6)


def site_inputs(profile: Profile, vectors: Vectors, measures: Measures, beliefs: Floats, home: int | None) -> Inputs:
    """The evidence about one site, from its pages."""
    low, middle, high = np.quantile(measures["closeness"].astype(np.float32), [0.25, 0.5, 0.95]).tolist()
    return {
        "closeness of site": float(unit(vectors.sum(axis=0)) @ profile.vector * measures["readable"].mean()),
        "low closeness": low,
        "spread of closeness": high - middle,
        "low belief": float(np.sqrt(np.quantile(beliefs, 0.25))),
        "middle belief": float(np.sqrt(np.median(beliefs))),
        "share that mention it": float(np.mean(measures["mentions of best part"] > 0)),
        "has a home page": home is not None,
        "title of home page": 0 if home is None else float(measures["title of all words"][home]),
        "lead of home page": 0 if home is None else float(measures["lead of first part"][home]),
    }


def belong(pages: FeatureMatrix, centre: Vectors) -> Flags:
    """Even a devoted site can have a stray page, which is like none of the others. A few words cannot show that."""
    return (pages.vectors @ centre >= _LEAST_LIKENESS) | (pages.lengths < _FEW_WORDS)


def home_page(site_urls: Sequence[str]) -> int | None:
    """The front page of the folder that holds nearly all the others."""
    paths = list(map(urls.target, site_urls))
    fronts = [(_FRONT_PAGE.sub("/", path), page) for page, path in enumerate(paths) if _FRONT_PAGE.search(path)]
    if not fronts:
        return None
    folder, page = min(fronts, key=lambda front: (front[0].count("/"), front))
    return page if sum(path.startswith(folder) for path in paths) > len(paths) / 2 else None
