"""Fit one topic to a collection that nobody has labelled.

The first belief about a page comes from the topic's wording alone. The pages that it finds then show what else such
pages have in common, and two rounds weigh that beside the wording: iterative classification (Neville and Jensen 2000),
cut short so that a topic can widen but cannot wander. The networks that do the weighing know no topic. They have
learned only how far to trust each kind of evidence, in collections with few, most or none of their pages on topic.
"""

from typing import NamedTuple

import numpy as np
from msgspec import Struct

from gleanery.embedding import Vectors
from gleanery.embedding.static import unit
from gleanery.topic.evidence import Background, Contrast, Peers, Sample, link_votes
from gleanery.topic.features import FeatureMatrix, Flags, Floats, Numbers
from gleanery.topic.network import Inputs, Measures, Network, logistic, shipped_networks
from gleanery.topic.profile import Profile

WORDING = "wording"
ROUNDS = ("first round", "second round")
MIN_SITE_PAGES = 30
"""A site with fewer has too little to learn from alone."""
_NO_LINKS = (np.zeros(0, np.intp),) * 2
_LEAST_GAP = 0.03
_LEAST_LIKENESS = 0.2
_SURE = 0.8
_MOST_SEEDS = 50
_BEST_PAGES = 3


class Clues(NamedTuple):
    """What is known of some pages before any fitting."""

    measures: Measures
    """Those of `Profile.measure` and `link_votes`, and the `first odds` that the wording gives."""
    seed: Flags
    example: Flags

    def of(self, pages: Numbers) -> "Clues":
        measures: Measures = {name: values[pages] for name, values in self.measures.items()}
        return Clues(measures, self.seed[pages], self.example[pages])


class Model(Struct, frozen=True):
    """A topic, as it was fitted to a sample. It can judge other pages of the same collection."""

    background: Background
    peers: Peers
    direction: Vectors
    """The topic's vector, with the directions in which all the pages vary played down."""
    seeds: Vectors
    """Each is as long as it is trusted."""
    scales: dict[str, tuple[float, float]]
    """For each measure of the peers, that of a typical page off topic, and how far above it one on topic is."""
    setting: dict[str, float]
    """What the networks are told of the collection as a whole."""
    has_anchor: bool

    def judge(self, profile: Profile, pages: FeatureMatrix, clues: Clues) -> Floats:
        contrast, nothing = self.background.contrast(pages), np.zeros(len(pages), np.float32)
        by_peers = self.peers.measure(contrast, profile, nothing, nothing)
        inputs = self.inputs(profile, contrast, clues, by_peers)
        return anchored(network(ROUNDS[-1]).probability(inputs), inputs, clues, self.has_anchor)

    def inputs(self, profile: Profile, pages: Contrast, clues: Clues, by_peers: dict[str, Floats]) -> Inputs:
        relative = {
            f"relative {name}": ((by_peers[name] - off) / gap).clip(-2, 3) for name, (off, gap) in self.scales.items()
        }
        topic_words = profile.slot_weights.take(pages.features.slots)
        others = {
            "rare mentions": np.sqrt(np.vecdot(topic_words, pages.weights)),
            "contrast with topic": pages.vectors @ self.direction * pages.features.readable,
            "likeness to a seed": (pages.vectors @ self.seeds.T).max(axis=1, initial=0) * ~clues.seed,
            "seed": clues.seed,
        }
        return clues.measures | by_peers | relative | others | self.setting


def first_clues(
    measures: Measures,
    seed: Flags,
    example: Flags,
    links: tuple[Numbers, Numbers] = _NO_LINKS,
    wording: Network | None = None,
) -> Clues:
    """Weigh the measures of `Profile.measure`, and hear what the links make of the result."""
    clues = Clues(measures | {"first odds": (wording or network(WORDING)).log_odds(measures)}, seed, example)
    return clues._replace(measures=clues.measures | link_votes(*links, first_beliefs(clues)))


def fit(profile: Profile, sample: Sample, clues: Clues, one_site: bool) -> tuple[Model, Floats]:
    """The model, and the relevance of the sample's own pages."""
    beliefs = first_beliefs(clues)
    for weigher in map(network, ROUNDS):
        model, inputs = next_round(profile, sample, clues, one_site, beliefs)
        beliefs = np.maximum(weigher.probability(inputs), clues.example)
    return model, anchored(beliefs, inputs, clues, model.has_anchor)


def first_beliefs(clues: Clues) -> Floats:
    return np.maximum(logistic(np.asarray(clues.measures["first odds"], np.float32)), clues.example)


def has_anchor(clues: Clues) -> bool:
    """Whether any page meets the topic's own words. If none does, the nearest are about its neighbour."""
    return bool(clues.measures["mentions of best part"].any() or first_beliefs(clues).max() >= 0.5)


def anchored(beliefs: Floats, inputs: Inputs, clues: Clues, has_anchor: bool) -> Floats:
    """Learning raises only pages that are like the anchors, and never lowers one that the wording is sure of."""
    may_rise, first = has_anchor and np.greater(inputs["plain likeness"], _LEAST_LIKENESS), first_beliefs(clues)
    return beliefs.clip(np.where(first >= _SURE, first, 0), np.where(may_rise, 1, first))


def next_round(profile: Profile, sample: Sample, clues: Clues, one_site: bool, beliefs: Floats) -> tuple[Model, Inputs]:
    """Learn from the current beliefs, and measure each of the sample's pages against the others."""
    pages, peers = sample.pages, Peers.learn(sample, beliefs, profile)
    by_peers = peers.measure(pages, profile, beliefs, sample.leverage)
    scales = {}
    for name, measure in by_peers.items():
        off = _mean(measure, 1 - beliefs)
        scales[name] = off, max(_mean(measure, beliefs**2) - off, 0) + _LEAST_GAP

    # A seed may be a mere list of links, so it is trusted only as far as it seems to be on topic.
    seeds = np.flatnonzero(clues.seed | clues.example)[:_MOST_SEEDS]
    trust = np.minimum(1, 4 * beliefs[seeds])
    first_odds = np.sort(clues.measures["first odds"])
    readable = float(pages.features.readable.mean())
    setting = {
        "pages": np.log(len(beliefs)),
        "pages on topic": np.log(beliefs.sum() + 0.1),
        "share on topic": peers.share,
        "best first odds": first_odds[-_BEST_PAGES:].mean(),
        "low first odds": first_odds[len(first_odds) // 4],
        "share that mention it": np.mean(clues.measures["mentions of best part"] > 0),
        "closeness of peers": unit(peers.plain_centroid) @ profile.vector * readable,
        "gap of regression": scales["regression"][1],
        "trust in seeds": min(trust.sum(), 2),
        "has examples": clues.example.any(),
        "one site": one_site,
    }
    direction = unit(sample.whitening @ profile.vector)
    trusted = pages.vectors[seeds] * trust[:, None]
    plain_setting = {name: float(value) for name, value in setting.items()}
    model = Model(sample.background, peers, direction, trusted, scales, plain_setting, has_anchor(clues))
    return model, model.inputs(profile, pages, clues, by_peers)


def network(name: str) -> Network:
    return shipped_networks("gleanery.topic")[name]


def _mean(values: Floats, weights: Floats) -> float:
    return float((weights + 1e-6) @ values / (weights + 1e-6).sum())
