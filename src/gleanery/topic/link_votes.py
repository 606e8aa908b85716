"""Measure the evidence of a page's place among the links: what is believed of the pages one and two links away.

A section that never names its subject is still linked to and from its chapter, and listed beside the other sections.
"""

import numpy as np
from numpy.typing import NDArray

from gleanery.topic.features import Floats, Numbers
from gleanery.topic.network import Inputs

_NEUTRAL_VOICE = 0.3
"""Every vote includes so much doubt, which keeps one or two links from saying too much."""
_KINDS = ("links out", "links in", "links both ways", "shared targets", "shared sources")
NO_VOTES: Inputs = {name: 0.0 for kind in _KINDS for name in (kind, f"weight of {kind}")}


class LinkVotes:
    """Holds the links among some pages, and the first belief in each of the pages."""

    def __init__(self, sources: Numbers, targets: Numbers, beliefs: Floats) -> None:
        self._beliefs = beliefs
        self._sources, self._targets = sources[sources != targets], targets[sources != targets]
        size = np.int64(len(beliefs))
        self._mutual = np.isin(self._sources * size + self._targets, self._targets * size + self._sources)

    def count(self, revised: Floats) -> Inputs:
        """The votes on every page, now that the beliefs in the first ones have been revised."""
        if not len(self._sources):
            return NO_VOTES
        beliefs = np.concatenate([revised, self._beliefs[len(revised) :]])
        sources, targets = self._sources, self._targets
        tallies = (
            _by_neighbours(sources, targets, beliefs),
            _by_neighbours(targets, sources, beliefs),
            _by_neighbours(sources[self._mutual], targets[self._mutual], beliefs),
            _by_shared_neighbours(sources, targets, beliefs),
            _by_shared_neighbours(targets, sources, beliefs),
        )
        measures: dict[str, Floats] = {}
        for kind, (votes, voices) in zip(_KINDS, tallies, strict=True):
            measures[kind] = np.sqrt(votes.clip(0) / (voices + _NEUTRAL_VOICE)).astype(np.float32)
            measures[f"weight of {kind}"] = (voices / (voices + _NEUTRAL_VOICE)).astype(np.float32)
        return measures


def _by_neighbours(here: Numbers, there: Numbers, beliefs: Floats) -> tuple[Floats, Floats]:
    """The page at the other end of a link votes its own belief. It has less voice when it has many links."""
    voice = 1 / np.sqrt(1 + np.bincount(there).take(there))
    return _tally(here, beliefs.take(there), voice, len(beliefs))


def _by_shared_neighbours(here: Numbers, there: Numbers, beliefs: Floats) -> tuple[Floats, Floats]:
    """The page at the other end of a link votes the mean belief in the others that it is linked with."""
    own = beliefs.take(here)
    others = np.bincount(there).take(there) - 1
    vote = (np.bincount(there, own).take(there) - own) / np.maximum(others, 1)
    return _tally(here, vote, np.sqrt(others) / (others + 4), len(beliefs))


def _tally(
    pages: Numbers, votes: NDArray[np.floating], voices: NDArray[np.floating], size: int
) -> tuple[Floats, Floats]:
    return np.bincount(pages, votes * voices, size).astype("f4"), np.bincount(pages, voices, size).astype("f4")
