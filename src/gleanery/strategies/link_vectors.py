"""Measure how near the texts that speak of a URL come to a topic, by their embeddings."""

from typing import NamedTuple

import numpy as np

from gleanery.embedding import default_embedding
from gleanery.embedding.static import DIMENSIONS, unit
from gleanery.strategies.slots import Rows
from gleanery.topic.evidence import whitening
from gleanery.topic.features import Floats
from gleanery.topic.model import Model
from gleanery.topic.profile import Profile

LIKENESS = "likeness"
"""The measure that best sums a text up: how like it is to those of the URLs that proved to be on topic."""
_DIRECTIONS = (
    *(LIKENESS, "contrast", "topic", "whitened topic", "regression", "seeds", "commonness"),
    *("whitened likeness", "whitened peers"),
)
_USUAL_SAMPLE = 500
_SURVEY_GROWTH = 0.7
_EXEMPLARS = 48
_BATCH = 500


class Usual(NamedTuple):
    """Holds what the texts of all the URLs have in common, and how they vary."""

    centre: Floats
    centred: Floats
    """A sample of the vectors, less the centre."""
    whitening: Floats

    @classmethod
    def of(cls, sample: Floats) -> "Usual":
        centre = sample.sum(axis=0) / (len(sample) + 1)
        return cls(centre, sample - centre, whitening(sample - centre))


class TextVectors:
    """Holds, for each URL, the mean embedding of its texts of one kind."""

    def __init__(self, capacity: int) -> None:
        self.vectors = np.zeros((capacity, DIMENSIONS), np.float32)
        self.counts = np.zeros(capacity, np.float32)
        self._waiting: list[tuple[int, int, str, bool]] = []
        self._usual = Usual.of(self.vectors[:0])
        self._added = self._added_at_survey = 0

    def usual(self) -> Usual:
        """The survey is dear, and is made again only when the texts have grown by much."""
        if self._added - self._added_at_survey > min(self._added_at_survey * _SURVEY_GROWTH, len(self.counts)):
            described = np.flatnonzero(self.counts)
            self._usual = Usual.of(self.vectors[described[:: 1 + len(described) // _USUAL_SAMPLE]])
            self._added_at_survey = self._added
        return self._usual

    def add(self, row: int, text: str, is_english: bool) -> None:
        """The text is counted now, and embedded with others at the next `settle`."""
        self.counts[row] = count = int(self.counts[row]) + 1
        self._added += 1
        self._waiting.append((row, count, text, is_english))
        if len(self._waiting) >= _BATCH:
            self.settle()

    def settle(self) -> None:
        if not self._waiting:
            return
        rows, counts, texts, english = zip(*self._waiting, strict=True)
        self._waiting.clear()
        vectors, all_rows, turns = default_embedding().embed(texts, english), np.array(rows), np.array(counts)
        for turn in sorted(set(counts)):
            chosen = all_rows[turns == turn]
            self.vectors[chosen] = (self.vectors[chosen] * (turn - 1) + vectors[turns == turn]) / turn


class VectorProbe:
    """Measures the vectors of URLs against what is known of one topic now."""

    def __init__(self, texts: TextVectors, profile: Profile, model: Model, fetched: Rows, relevance: Floats) -> None:
        self._texts = texts
        centre, usual, whiten = texts.usual()
        has_text = texts.counts[fetched] > 0
        tried, relevance = texts.vectors[fetched[has_text]], relevance[has_text]
        contrast = relevance - relevance.sum() / max(len(relevance), 1)
        # The description counts as one more page on topic, so that it leads until there are real ones.
        description = profile.vector
        likeness = description + relevance @ tried - relevance.sum() * centre
        directions = np.stack(
            [
                likeness,
                description + contrast @ tried,
                description,
                model.direction,
                model.peers.slope,
                description / 2 + model.seeds.sum(axis=0),
                centre,
                whiten @ likeness,
                whiten @ (unit(model.peers.centroid) + description / 2),
            ]
        )
        # In units of their spread over all URLs, the measures mean the same on every site.
        spread = np.sqrt(np.square(usual @ directions.T).sum(axis=0) / (len(usual) + 1))
        directions /= spread[:, None] + 1e-6
        self._offsets = (directions @ centre)[:, None]
        best = np.argsort(-relevance, kind="stable")[: round(float(relevance.sum()))]
        exemplars = tried[best[:: 1 + len(best) // _EXEMPLARS]]
        self._probes = np.vstack([directions, description, profile.part_vectors, exemplars])
        self._exemplars_from = len(self._probes) - len(exemplars)

    def measure(self, rows: Rows) -> dict[str, Floats]:
        """A URL with no text measures zero."""
        products = self._probes @ self._texts.vectors[rows].T
        plain = len(self._offsets)
        measures = np.empty((plain + 3, len(rows)), np.float32)
        measures[:plain] = (products[:plain] - self._offsets).clip(-5, 8)
        measures[plain] = products[plain]
        measures[plain + 1] = products[plain + 1 : self._exemplars_from].max(axis=0, initial=0)
        measures[plain + 2] = products[self._exemplars_from :].max(axis=0, initial=0)
        measures *= self._texts.counts[rows] > 0
        return dict(zip((*_DIRECTIONS, "closeness", "nearest part", "nearest exemplar"), measures, strict=True))
