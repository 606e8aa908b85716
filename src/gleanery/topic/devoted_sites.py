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
from gleanery.topic.profile import SAME_WORD, Profile

NETWORK = "site"
MIN_PAGES = 15
_LEAST_LIKENESS = 0.3
_ENOUGH_WORDS = 30
_LEAST_EVIDENCE = 0.25
_CLOSE = 0.45
_SOME, _HARDLY_ANY = 0.02, 0.04
"""These are shares of a site's pages."""
_FRONT_PAGE = re.compile(r"/((index|default)\.\w+)?$")


def is_devoted(profile: Profile, site_urls: Sequence[str], pages: FeatureMatrix, clues: Clues, beliefs: Floats) -> bool:
    """Judge a site by some of its pages. Examples alone cannot show that all of one is on topic."""
    if not profile.parts:
        return False
    inputs = site_inputs(profile, pages, clues, beliefs, home_page(site_urls))
    # A home page may promise anything, so the other pages must bear it out.
    borne_out = max(inputs["closeness of site"], inputs["share that mention it"]) >= _LEAST_EVIDENCE
    return borne_out and (_is_met_only_as_a_whole(inputs) or bool(network(NETWORK).log_odds(inputs)[0] > 0))


def _is_met_only_as_a_whole(inputs: dict[str, float]) -> bool:
    """A topic may sum a site up in words that hardly any one page has together. No belief in pages can show that.

    The site then uses all those words, is close to them in meaning, and is closer than nearly any of its pages.
    """
    return (
        inputs["share that mention it"] < _HARDLY_ANY
        and inputs["mentions of main part"] ** 2 >= _SOME
        and inputs["closeness of site"] >= _CLOSE
        and inputs["share that are closer"] ** 2 < _HARDLY_ANY
    )


def site_centre(vectors: Vectors) -> Vectors:
    """It is scaled so that its product with a typical page's vector is 1."""
    centre = unit(vectors.sum(axis=0))
    return centre / max(float(np.median(vectors @ centre)), 1e-6)


def site_inputs(
    profile: Profile, pages: FeatureMatrix, clues: Clues, beliefs: Floats, home: int | None
) -> dict[str, float]:
    """The evidence about one site, from its pages."""
    measures, matches = clues.measures, clues.matches
    low, middle, high = np.quantile(measures["closeness"].astype(np.float32), [0.25, 0.5, 0.95]).tolist()
    # The site may meet all the words of a part though no one page does.
    by_word = np.array(
        [(matches.mentions > 0).mean(axis=1), matches.kindred.mean(axis=1), matches.meaning.mean(axis=1)]
    )
    mentions, kindred, meaning = np.sqrt(profile.by_part(by_word.T)[0]).tolist()
    closeness = float(unit(pages.vectors.sum(axis=0)) @ profile.vector * pages.readable.mean())
    centred, titled = unit(pages.vectors - pages.vectors.mean(axis=0)), measures["title of main part"] >= SAME_WORD
    return {
        "closeness of site": closeness,
        # A topic that names one section fits its pages better than it fits the site, and they are alike.
        "share that are closer": float(np.sqrt(np.mean(measures["closeness"] > closeness))),
        "likeness of the believed": _likeness(centred, beliefs**2),
        "likeness of the titled": _likeness(centred, titled.astype(np.float32)),
        "mentions of main part": mentions,
        "kindred of main part": kindred,
        "meaning of main part": meaning,
        "low closeness": low,
        "spread of closeness": high - middle,
        "low belief": float(np.sqrt(np.quantile(beliefs, 0.25))),
        "middle belief": float(np.sqrt(np.median(beliefs))),
        "share that mention it": float(np.mean(measures["mentions of best part"] > 0)),
        "has a home page": home is not None,
        "title of home page": 0 if home is None else float(measures["title of all words"][home]),
        "lead of home page": 0 if home is None else float(measures["lead of main part"][home]),
    }


def _likeness(vectors: Vectors, weights: Floats) -> float:
    """The weighted mean cosine between two different pages."""
    total, own = weights @ vectors, weights @ weights
    return float((total @ total - own) / max(weights.sum() ** 2 - own, 1))


def belong(pages: FeatureMatrix, centre: Vectors) -> Flags:
    """Even a devoted site can have a stray page, which is like none of the others. Less is asked of a short one."""
    return pages.vectors @ centre >= _LEAST_LIKENESS * np.minimum(pages.lengths / _ENOUGH_WORDS, 1)


def home_page(site_urls: Sequence[str]) -> int | None:
    """The front page of the folder that holds nearly all the others."""
    paths = list(map(urls.target, site_urls))
    fronts = [(_FRONT_PAGE.sub("/", path), page) for page, path in enumerate(paths) if _FRONT_PAGE.search(path)]
    if not fronts:
        return None
    folder, page = min(fronts, key=lambda front: (front[0].count("/"), front))
    return page if sum(path.startswith(folder) for path in paths) > len(paths) / 2 else None
