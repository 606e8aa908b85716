"""Rescoring ranks a shortlist again, with the evidence that costs too much to gather for every match.

A score is (words + meaning + feedback) × priors.
"""

from collections.abc import Mapping
from math import exp
from typing import NamedTuple

import numpy as np

from gleanery.index.arrays import NOTHING, Floats, Integers, Records, best
from gleanery.index.metadata import IndexMetadata
from gleanery.index.schema import address
from gleanery.index.vectors import FULL_WEIGHT, KEYWORD_IDS, cosines
from gleanery.search.plan import QueryPlan
from gleanery.search.scoring import Priors
from gleanery.search.tuning import TUNING
from gleanery.search.vectors import trust


class Ranking(NamedTuple):
    """A ranking has a score for each candidate. The shortlist are the first candidates."""

    pages: Integers
    scores: Floats
    order: Integers
    """The places of the candidates that are shown, best first."""
    folded: Integers
    """The pages for which a translation stands in."""
    words: Floats
    signals: dict[str, Floats]
    """Of the shortlist only."""


class Rescorer:
    """A rescorer needs only the tables and vectors, so it runs where the shards' replies meet."""

    def __init__(self, metadata: IndexMetadata, priors: Priors, weights: Mapping[str, float]) -> None:
        """`weights` are the operator's factors for the addresses that start in some way."""
        self._metadata, self._priors = metadata, priors
        by_prefix = {_bare(prefix if "/" in _bare(prefix) else prefix + "/"): each for prefix, each in weights.items()}
        self._weights = sorted(by_prefix.items(), reverse=True)
        self.has_translations = bool(metadata.columns["translation"].any())

    def rescore(
        self,
        plan: QueryPlan,
        meaning: Floats | None,
        pages: Integers,
        word_scores: Floats,
        length: int,
        languages: tuple[str, ...],
    ) -> Ranking:
        # Names and phrases can score far above the words, and should not make the signals louder by doing so.
        words = word_scores / (min(float(word_scores[:length].max()), plan.weight) or 1)
        shortlist, believed = pages[:length], trust(self._metadata)
        rows, summed = self._metadata.vector_rows(shortlist), words[:length]
        signals: dict[str, Floats] = {}
        if meaning is not None:
            signals["meaning"] = believed.meaning * np.maximum(cosines(rows, meaning), 0)
            summed = summed + signals["meaning"]
        signals["feedback"] = believed.feedback * _feedback(rows, summed)
        factors = self._priors.of(shortlist, plan.intent)
        if self._weights:
            factors = factors * self._operator_factors(shortlist)

        scores = (summed + signals["feedback"]) * factors
        if len(pages) > length:
            scores = np.concatenate((scores, words[length:]))
        for page in reversed(plan.first):
            scores[pages == page] = scores.max() + 1
        folded = self._fold_translations(shortlist, scores, languages) if self.has_translations else NOTHING
        order = (-scores[: len(shortlist)]).argsort(kind="stable")
        if len(folded):
            order = order[~np.isin(order, folded)]
        if len(pages) > length:
            later = scores[length:] * min(1, scores.item(order[-1]) / (scores.item(length) or 1))
            scores[length:] = np.minimum.accumulate(later)
            order = np.concatenate((order, np.arange(length, len(pages))))
        return Ranking(pages, scores, order, pages.take(folded), words, signals)

    def explain(self, plan: QueryPlan, ranking: Ranking, places: Integers) -> dict[str, Floats]:
        """The parts of some candidates' scores. Past the shortlist, only words count."""
        pages, length = ranking.pages[places], len(ranking.signals["feedback"])
        factors = self._priors.factors(pages, plan.intent)
        if self._weights:
            factors["operator"] = self._operator_factors(pages)
        is_listed = places < length
        parts = {"words": np.where(is_listed, ranking.words[places], ranking.scores[places])}
        parts |= {name: signal.take(places, mode="clip") * is_listed for name, signal in ranking.signals.items()}
        parts |= {name: np.where(is_listed, factor, 1) for name, factor in factors.items()}
        return parts | {"first": np.isin(pages, plan.first).astype(np.float64)}

    def explain_sorted(self, plan: QueryPlan, pages: Integers, scores: Floats) -> dict[str, Floats]:
        words = scores / np.maximum(self._priors.of(pages, plan.intent), 1e-9)
        return {"words": words} | self._priors.factors(pages, plan.intent)

    def _operator_factors(self, pages: Integers) -> Floats:
        """The longest prefix wins, and in reverse order it comes first."""
        found = (_bare(self._metadata.entry(page).url) for page in pages.tolist())
        return np.array([next((each for start, each in self._weights if url.startswith(start)), 1) for url in found])

    def _fold_translations(self, shortlist: Integers, scores: Floats, languages: tuple[str, ...]) -> Integers:
        """Give one of each page's translations the best score of them all, and say the places of the others."""
        families: dict[int, list[int]] = {}
        for place, family in enumerate(self._metadata.columns["translation"][shortlist].tolist()):
            if family:
                families.setdefault(family, []).append(place)
        wanted, folded = [_language(tag) for tag in languages], []
        for places in (places for places in families.values() if len(places) > 1):
            places.sort(key=lambda place: -scores[place])
            good = [place for place in places if scores[place] >= TUNING.translation * scores[places[0]]]
            own = {place: _language(self._metadata.entry(shortlist.item(place)).lang) for place in good}
            shown = next((place for language in wanted for place in good if own[place] == language), places[0])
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
