"""What a URL's name says of it: its own words, and the anchors of the first links to it."""

import re
from collections.abc import Sequence
from urllib.parse import unquote

import numpy as np

from gleanery.embedding import Embedding
from gleanery.embedding.static import unit
from gleanery.records import Link
from gleanery.strategies.slots import Rows
from gleanery.topic.evidence import whitening
from gleanery.topic.gist import DIMENSIONS, Floats, word_ids
from gleanery.topic.model import Model

_WORDS = 6
_LONGEST_NAME = 120
_BACKGROUND_NAMES = 3000
_NOT_WORDS = re.compile(r"\.[a-z]{2,5}$|[0-9a-f]{12,}|\d{3,}|[\W_]")


class Names:
    def __init__(self, capacity: int, embedding: Embedding) -> None:
        self._embedding = embedding
        self.vectors = np.zeros((capacity, DIMENSIONS), np.float32)
        self.words = np.zeros((capacity, _WORDS), np.uint16)

    def give(self, rows: Rows, links: Sequence[Link]) -> None:
        names = [name(link) for link in links]
        self.vectors[rows] = self._embedding.embed(names)
        self.words[rows] = [[*dict.fromkeys(word_ids(name)), *[0] * _WORDS][:_WORDS] for name in names]


def name(link: Link) -> str:
    """A link's anchor, and the words that end its URL unless they only repeat it."""
    ending = unquote(link.url.rstrip("/").rpartition("/")[2])
    own_words = " ".join(_NOT_WORDS.sub(" ", ending[: 2 * _LONGEST_NAME]).split())[:_LONGEST_NAME]
    anchor = link.anchor[:_LONGEST_NAME]
    return anchor if own_words.lower() in anchor.lower() else f"{own_words} {anchor}".rstrip()


class Usual:
    """What names are like on the sites that are being crawled."""

    def __init__(self, names: Names, rows: Rows) -> None:
        self.sample = names.vectors[rows[:: 1 + len(rows) // _BACKGROUND_NAMES]]
        self.centre = self.sample.sum(axis=0) / (len(self.sample) + 1)
        self.whitening = whitening(self.sample - self.centre)


class NameReader:
    """Measures names against what is known of one topic now."""

    def __init__(self, names: Names, usual: Usual, model: Model, fetched: Rows, relevance: Floats) -> None:
        self._names, self._model = names, model
        known = names.vectors[fetched] - usual.centre
        of_pages = model.beliefs @ model.background.pages.gists.vectors
        of_names = relevance @ known
        directions = np.stack(
            [
                model.profile.vector,
                usual.whitening @ model.profile.vector,
                usual.whitening @ (unit(of_pages)),
                usual.whitening @ of_names,
                usual.whitening @ ((relevance - relevance.sum() / (len(relevance) + 1e-6)) @ known),
                of_pages,
                of_names,
                model.peers.slope,
                model.peers.seed_vector,
            ],
            axis=1,
        )
        # In units of the spread among all names, the measures mean the same on every site.
        self._directions = directions / ((usual.sample @ directions).std(axis=0) + 1e-6)
        self._offsets = usual.centre @ self._directions
        self._believed = float(model.beliefs.sum())

    def measure(self, rows: Rows) -> Floats:
        model, vectors, words = self._model, self._names.vectors[rows], self._names.words[rows].T
        present = words > 0
        count = np.maximum(present.sum(axis=0), 1)
        believers, holders = model.peers.believers.take(words), model.background.holders.take(words)
        votes = (believers - holders * model.peers.share) / (holders + 2)
        use = np.sqrt(believers / (self._believed + 1))
        return np.vstack(
            [
                (vectors @ self._directions - self._offsets).T.clip(-5, 8),
                vectors @ model.profile.vector,
                (model.profile.parts @ vectors.T).max(axis=0),
                model.profile.words.take(words).sum(axis=0) / np.sqrt(count),
                votes.sum(axis=0) / count,
                votes.max(axis=0),
                use.sum(axis=0) / count,
                use.max(axis=0),
                count,
            ],
            dtype=np.float32,
        ).T


NAME_MEASURES = 17
LIKENESS = 2
"""The measure that best sums a name up."""
