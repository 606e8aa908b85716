"""Rescoring ranks a shortlist again, with the evidence that costs too much to gather for every match.

A score is (words + meaning + feedback) × priors.
"""

from collections.abc import Mapping
from math import exp
from typing import NamedTuple

import numpy as np

from gleanery.index.arrays import NOTHING, Floats, Integers, Records, best
from gleanery.index.schema import address
from gleanery.index.vectors import FULL_WEIGHT, KEYWORD_IDS, cosines
from gleanery.search.matching import Candidates
from gleanery.search.plan import QueryPlan
from gleanery.search.scoring import factors
from gleanery.search.shard import Collection
from gleanery.search.stored import entries
from gleanery.search.tuning import TUNING
from gleanery.search.vectors import trust


class Ranking(NamedTuple):
    """A ranking has a score for each candidate. The shortlist are the first candidates."""

    scores: Floats
    order: Integers
    """The places of the candidates that are shown, best first."""
    folded: Integers
    """The places of those for which a translation stands in."""
    words: Floats
    signals: dict[str, Floats]
    """Of the shortlist only."""


class AddressWeights(list[tuple[str, float]]):
    """These are the operator's factors for the addresses that start in some way. A longer start comes first."""

    def __init__(self, weights: Mapping[str, float]) -> None:
        by_prefix = {_bare(prefix if "/" in _bare(prefix) else prefix + "/"): each for prefix, each in weights.items()}
        super().__init__(sorted(by_prefix.items(), reverse=True))

    def of(self, url: str) -> float:
        bare = _bare(url)
        return next((each for start, each in self if bare.startswith(start)), 1)


class Rescorer(NamedTuple):
    """A rescorer runs where the shards' replies meet, for one search."""

    collection: Collection
    weights: AddressWeights
    plan: QueryPlan

    def rescore(self, meaning: Floats | None, found: Candidates, length: int, languages: tuple[str, ...]) -> Ranking:
        plan, overview, pages = self.plan, self.collection.overview, found.pages
        # Names and phrases can score far above the words, and should not make the signals louder by doing so.
        words = found.scores / (min(float(found.scores[:length].max()), plan.weight) or 1)
        rows, summed, believed = found.vectors[:length], words[:length], trust(overview)
        signals: dict[str, Floats] = {}
        if meaning is not None:
            signals["meaning"] = believed.meaning * np.maximum(cosines(rows, meaning), 0)
            summed = summed + signals["meaning"]
        signals["feedback"] = believed.feedback * _feedback(rows, summed)
        priors = found.priors[:length]
        if self.weights:
            priors = priors * self._operator_factors(pages[:length])

        scores = (summed + signals["feedback"]) * priors
        if len(pages) > length:
            scores = np.concatenate((scores, words[length:]))
        for key in reversed(plan.first):
            scores[found.columns["key"] == key] = scores.max() + 1
        folded = self._fold_translations(found, length, scores, languages) if overview.has_translations else NOTHING
        order = (-scores[:length]).argsort(kind="stable")
        if len(folded):
            order = order[~np.isin(order, folded)]
        if len(pages) > length:
            later = scores[length:] * min(1, scores.item(order[-1]) / (scores.item(length) or 1))
            scores[length:] = np.minimum.accumulate(later)
            order = np.concatenate((order, np.arange(length, len(pages))))
        return Ranking(scores, order, folded, words, signals)

    def explain(self, found: Candidates, ranking: Ranking, places: Integers) -> dict[str, Floats]:
        """The parts of some candidates' scores. Past the shortlist, only words count."""
        shown, length = found.take(places), len(ranking.signals["feedback"])
        priors = factors(self.collection.overview, shown.columns, self.plan.intent)
        if self.weights:
            priors["operator"] = self._operator_factors(shown.pages)
        is_listed = places < length
        parts = {"words": np.where(is_listed, ranking.words[places], ranking.scores[places])}
        parts |= {name: signal.take(places, mode="clip") * is_listed for name, signal in ranking.signals.items()}
        parts |= {name: np.where(is_listed, factor, 1) for name, factor in priors.items()}
        return parts | {"first": np.isin(shown.columns["key"], self.plan.first).astype(np.float64)}

    def explain_sorted(self, shown: Candidates, scores: Floats) -> dict[str, Floats]:
        words = scores / np.maximum(shown.priors, 1e-9)
        return {"words": words} | factors(self.collection.overview, shown.columns, self.plan.intent)

    def _operator_factors(self, pages: Integers) -> Floats:
        known = self.collection.gather(entries, pages.tolist())
        return np.array([self.weights.of(known[page].url) if page in known else 1 for page in pages.tolist()])

    def _fold_translations(
        self, found: Candidates, length: int, scores: Floats, languages: tuple[str, ...]
    ) -> Integers:
        """Give one of each page's translations the best score of them all, and say the places of the others."""
        families: dict[int, list[int]] = {}
        for place, family in enumerate(found.columns["translation"][:length].tolist()):
            if family:
                families.setdefault(family, []).append(place)
        groups, wanted = [places for places in families.values() if len(places) > 1], list(map(_language, languages))
        pages, folded = found.pages.tolist(), []
        asked = [pages[place] for places in groups for place in places] if wanted else []
        known = self.collection.gather(entries, asked) if asked else {}
        spoken = {page: _language(entry.lang) for page, entry in known.items()}
        for places in groups:
            places.sort(key=lambda place: -scores[place])
            good = [place for place in places if scores[place] >= TUNING.translation * scores[places[0]]]
            shown = next((place for each in wanted for place in good if spoken.get(pages[place]) == each), places[0])
            scores[shown] = scores[places[0]]
            folded += [place for place in places if place != shown]
        return np.array(folded, np.intp)


def _feedback(rows: Records, scores: Floats) -> Floats:
    """How like each page's keywords are to those of the best pages so far, from 0 to 1.

    This is pseudo-relevance feedback (Rocchio 1971), except that it only reorders: it never adds a match.
    """
    keywords, weights = rows["keywords"].astype(np.intp), rows["weights"].astype(np.float64)
    leaders = best(scores, TUNING.feedback_pages)
    leading = scores.take(leaders).tolist()
    says = [exp((score - leading[0]) / TUNING.feedback_temperature) for score in leading]
    whole = sum(says) * FULL_WEIGHT**2
    shares = weights.take(leaders, 0) * np.array([[say / whole] for say in says])
    centroid = np.bincount(keywords.take(leaders, 0).ravel(), shares.ravel(), KEYWORD_IDS)
    likeness: Floats = np.vecdot(centroid.take(keywords), weights)
    return likeness


def _bare(url: str) -> str:
    return (address(url) or url).removeprefix("www.")


def _language(tag: str) -> str:
    return tag.partition("-")[0].lower()
