"""Recognise a site that is about the topic as a whole.

The pages of a database's manual seldom name the database, and a recipe need not say that it is cooking. Judged one by
one, many would be lost, so the site is judged too.
"""

import math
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
_LEAST_ODDS, _SURE_ODDS = 0.5, 2
"""A focused crawl makes any site look more devoted than it is, so even odds are not enough."""
_SOME_PAGES, _NEXT_TO_NONE = 0.04, 0.005
"""These are shares of a site's pages."""
_FRONT_PAGE = re.compile(r"/((index|default)\.\w+)?$")


def is_devoted(profile: Profile, site_urls: Sequence[str], pages: FeatureMatrix, clues: Clues, beliefs: Floats) -> bool:
    """Judge a site by some of its pages. Examples alone cannot show that all of one is on topic."""
    if not profile.parts:
        return False
    inputs = site_inputs(profile, pages, clues, beliefs, home_page(site_urls))
    # A home page may promise anything, so the other pages must bear it out.
    borne_out = max(inputs["closeness of site"], inputs["share that mention it"]) >= _LEAST_EVIDENCE
    # Mere closeness must be plain, or a mail server's manual would be about "post offices".
    is_named = (
        max(inputs["mentions of core"] ** 2, inputs["share that mention it"]) >= _SOME_PAGES
        or inputs["title of home page"] >= SAME_WORD
        or np.median(beliefs) >= 0.5
    )
    return bool(borne_out and network(NETWORK).log_odds(inputs)[0] > (_LEAST_ODDS if is_named else _SURE_ODDS))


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
    mentions, kindred, meaning = np.sqrt(profile.by_core(by_word.T)[0]).tolist()
    with_framing = np.sqrt(profile.by_part(by_word.T)[0]).tolist()
    closeness = float(unit(pages.vectors.sum(axis=0)) @ profile.vector * pages.readable.mean())
    # In "error handling in Rust", it is the word that the site uses least that could name a section.
    core = np.flatnonzero(profile.cores[0])
    least_used = core[by_word[0, core].argmin()]
    centred, titled = unit(pages.vectors - pages.vectors.mean(axis=0)), matches.title[least_used] >= SAME_WORD
    dwelling = matches.kindred[least_used] ** 2
    mentioning = float(np.mean(measures["mentions of best part"] + measures["mentions of core"] > 0))
    return {
        "closeness of site": closeness,
        # A topic that names one section fits its pages better than it fits the site, and they are alike.
        "share that are closer": float(np.sqrt(np.mean(measures["closeness"] > closeness))),
        "likeness of the believed": _likeness(centred, beliefs**2),
        "likeness of the titled": _likeness(centred, titled.astype(np.float32)),
        "share that are titled": float(np.sqrt(titled.mean())),
        "likeness of the dwellers": _likeness(centred, dwelling / max(dwelling.max(), 1e-6)),
        "evenness": float(np.sqrt(dwelling).mean() / np.sqrt(dwelling.mean() + 1e-6)),
        "words in core": math.log(len(core)),
        "mentions of core": mentions,
        "kindred of core": kindred,
        "meaning of core": meaning,
        "mentions of main part": with_framing[0],
        "meaning of main part": with_framing[2],
        "low closeness": low,
        "spread of closeness": high - middle,
        "low belief": float(np.sqrt(np.quantile(beliefs, 0.25))),
        "middle belief": float(np.sqrt(np.median(beliefs))),
        "share that mention it": mentioning,
        "log of that share": math.log(mentioning + _NEXT_TO_NONE),
        "log of mentions of core": math.log(mentions**2 + _NEXT_TO_NONE),
        "has a home page": home is not None,
        "title of home page": 0 if home is None else float(measures["title of core"][home]),
        "words in title of home page": 0 if home is None else float(measures["title of all words"][home]),
        "lead of home page": 0 if home is None else float(measures["lead of core"][home]),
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
