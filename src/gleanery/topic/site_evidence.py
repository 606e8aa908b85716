"""Measure whether a topic names all of a site, one section of it, or something else.

A section's name is dwelt on by a few pages that are alike, and stands in their titles. What the whole site is about is
mentioned in passing, on pages of all kinds, and first of all on the home page.
"""

import math

import numpy as np

from gleanery.embedding import Vectors
from gleanery.embedding.static import unit
from gleanery.topic.features import FeatureMatrix, Floats
from gleanery.topic.framing import vagueness
from gleanery.topic.model import Clues
from gleanery.topic.profile import SAME_WORD, Matches, Profile
from gleanery.topic.site_names import is_granted

_NEXT_TO_NONE = 0.004
"""Of a site's pages."""
_FEW_PAGES = 3
_PAGES_PER_LEADER = 30


def site_inputs(
    profile: Profile, pages: FeatureMatrix, clues: Clues, beliefs: Floats, home: int | None
) -> dict[str, float]:
    """The evidence about one site, from its pages."""
    measures, matches, spread = clues.measures, clues.matches, _Spread(pages.vectors)
    low, middle, high = np.quantile(measures["closeness"].astype(np.float32), [0.25, 0.5, 0.95])
    closeness = spread.centre @ profile.vector * pages.readable.mean()
    mentioning = np.mean(measures["mentions of best part"] + measures["mentions of core"] > 0)
    inputs = {
        "closeness of site": closeness,
        "share that are closer": np.sqrt(np.mean(measures["closeness"] > closeness)),
        "low closeness": low,
        "spread of closeness": high - middle,
        "low belief": np.sqrt(np.quantile(beliefs, 0.25)),
        "middle belief": np.sqrt(np.median(beliefs)),
        "likeness of the believed": spread.likeness(beliefs**2),
        "share that mention it": mentioning,
        "log of that share": math.log(mentioning + _NEXT_TO_NONE),
        "pages": math.log(len(pages)),
        "length": np.log1p(np.median(pages.lengths)),
        "parts": math.log(len(profile.parts)),
        "has a home page": home is not None,
        "title of home page": 0 if home is None else measures["title of core"][home],
        "words in title of home page": 0 if home is None else measures["title of all words"][home],
        "lead of home page": 0 if home is None else measures["lead of core"][home],
        **_of_core(profile, matches),
        **_of_least_used_word(profile, matches, spread),
        **_of_subject(profile, matches, spread, home),
    }
    return {name: float(value) for name, value in inputs.items()}


class _Spread:
    """This is how a site's pages lie around their centre."""

    def __init__(self, vectors: Vectors) -> None:
        self.vectors, self.centre = vectors, unit(vectors.sum(axis=0))
        self.offsets = unit(vectors - vectors.mean(axis=0))

    def likeness(self, weights: Floats) -> float:
        """The weighted mean cosine between two different pages."""
        total, own = weights @ self.offsets, weights @ weights
        return float((total @ total - own) / max(weights.sum() ** 2 - own, 1))


def _of_core(profile: Profile, matches: Matches) -> dict[str, float]:
    """The site may meet all the words of a part though no one page does."""
    by_word = np.array([matches.shares, matches.kindred.mean(axis=1), matches.meaning.mean(axis=1)])
    (mentions, kindred, meaning), framed = (np.sqrt(by(by_word.T)[0]) for by in (profile.by_core, profile.by_part))
    core = profile.cores[0]
    granted = is_granted(matches)[core]
    return {
        "mentions of core": mentions,
        "kindred of core": kindred,
        "meaning of core": meaning,
        "mentions of main part": framed[0],
        "meaning of main part": framed[2],
        "words in core": math.log(core.sum()),
        "mentions of most used word": matches.shares[core].max(),
        "headings with core": np.sqrt((matches.heading[core] >= SAME_WORD).mean(axis=1).min()),
        "is the site's name": granted.all(),
        "holds the site's name": granted.any() and not granted.all(),
    }


def _of_least_used_word(profile: Profile, matches: Matches, spread: _Spread) -> dict[str, float]:
    """In "error handling in Rust" it could name a section, and in "the Gradle build system" another site."""
    core = np.flatnonzero(profile.cores[0])
    word = core[matches.shares[core].argmin()]
    share, dwelling = matches.shares[word], matches.kindred[word] ** 2
    return {
        "mentions of least used word": math.log(share + _NEXT_TO_NONE),
        "pages with least used word": math.log(share * len(dwelling) + 0.3),
        "leads with least used word": np.sqrt(np.mean(matches.lead[word] >= SAME_WORD)),
        "meaning of least used word": profile.word_vectors[word] @ spread.centre,
        "breadth of least used word": profile.zipfs[word],
        "peak of least used word": _peak(matches.kindred[word]),
        "evenness": np.sqrt(dwelling).mean() / np.sqrt(dwelling.mean() + 1e-6),
        "likeness of the titled": spread.likeness(np.float32(1) * (matches.title[word] >= SAME_WORD)),
        "likeness of the dwellers": spread.likeness(dwelling / max(dwelling.max(), 1e-6)),
    }


def _of_subject(profile: Profile, matches: Matches, spread: _Spread, home: int | None) -> dict[str, float]:
    """The subject is the core without the site's name. It alone tells "editing with Vim" from "printing with Vim"."""
    subject = profile.cores[0] & ~is_granted(matches)
    subject = subject if subject.any() else profile.cores[0]
    vector = unit(profile.word_vectors[subject].sum(axis=0))
    closeness, centrality = spread.vectors @ vector, spread.vectors @ spread.centre
    mentions, in_title = matches.mentions[subject].min(axis=0), matches.title[subject] >= SAME_WORD
    is_titled, is_led = in_title.all(axis=0), (matches.lead[subject] >= SAME_WORD).all(axis=0)
    leaders = np.zeros(len(closeness), np.float32)
    by_subject = np.argsort(-matches.kindred[subject].mean(axis=0) - closeness, kind="stable")
    leaders[by_subject[: max(_FEW_PAGES, len(leaders) // _PAGES_PER_LEADER)]] = 1
    return {
        "closeness of subject": spread.centre @ vector,
        "steadiness of subject": closeness.mean() / (closeness.std() + 0.01),
        "skew of subject": np.mean(_standardised(closeness) ** 3),
        "vagueness of subject": vagueness(vector),
        "peak of subject": _peak(mentions),
        "titles with some of subject": np.sqrt(in_title.any(axis=0).mean()),
        "titles among mentions": is_titled.sum() / (np.count_nonzero(mentions) + 2),
        "leads without the title": np.sqrt(np.mean(is_led & ~is_titled)),
        "likeness of the leaders": spread.likeness(leaders),
        "centrality of the leaders": leaders @ _standardised(centrality) / leaders.sum(),
        "likeness of home page": 0 if home is None else unit(leaders @ spread.offsets) @ spread.offsets[home],
    }


def _peak(values: Floats) -> float:
    return float(np.sort(values)[-_FEW_PAGES:].mean())


def _standardised(values: Floats) -> Floats:
    standard: Floats = (values - values.mean()) / (values.std() + 0.002)
    return standard
