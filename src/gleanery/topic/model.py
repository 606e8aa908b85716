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
from gleanery.topic.evidence import Background, Contrast, Namers, Peers, Sample
from gleanery.topic.features import FeatureMatrix, Flags, Floats, Numbers
from gleanery.topic.link_votes import NO_VOTES, LinkVotes
from gleanery.topic.network import Inputs, Measures, Network, logistic, of_pages, shipped_networks
from gleanery.topic.profile import SAME_WORD, Matches, Profile

WORDING = "wording"
ROUNDS = ("first round", "second round")
MIN_SITE_PAGES = 30
"""A site with fewer has too little to learn from alone."""
_LEAST_GAP = 0.03
_LEAST_LIKENESS = 0.2
_LEAST_DEVIATION = 0.01
_SURE, _NOT_IN_PASSING = 0.8, 0.25
_NAMED = 2
_MOST_HALF_MET = 4
_MOST_SEEDS = 50
_BEST_PAGES = 3
_ASKED_OF_PEERS = (
    "kindred of main part",
    "mentions of core",
    "meaning of main part",
    "mentions of best part",
    "half met",
)
"""These show whether the pages believed so far are about the topic itself, or a vague part or a neighbour of it."""


class Clues(NamedTuple):
    """What is known of some pages before any fitting."""

    measures: Measures
    """Those of `Profile.measure`, and the `first odds` that the wording gives."""
    matches: Matches
    seed: Flags
    example: Flags

    def of(self, pages: Numbers) -> "Clues":
        measures: Measures = {name: values[pages] for name, values in self.measures.items()}
        return Clues(
            measures, Matches(*(kind[:, pages] for kind in self.matches)), self.seed[pages], self.example[pages]
        )


class Verdicts(NamedTuple):
    """The relevance of some pages, and the evidence that the last round weighed."""

    relevance: Floats
    evidence: Inputs


class Model(Struct, frozen=True):
    """A topic, as it was fitted to a sample. It can judge other pages of the same collection."""

    background: Background
    peers: Peers
    namers: Namers
    direction: Vectors
    """The topic's vector, with the directions in which all the pages vary played down."""
    standard_directions: Vectors
    """Those of the topic and of each part, scaled so that the pages' products with each have a deviation of 1."""
    seeds: Vectors
    """Each is as long as it is trusted."""
    seed_direction: Vectors
    """What sets them apart from the other pages. It is as long as they are trusted, up to 1."""
    rare_words: Floats
    """The weight of each word in each part, by its rarity among the pages."""
    scales: dict[str, tuple[float, float]]
    """For each measure of the peers, that of a typical page off topic, and how far above it one on topic is."""
    setting: dict[str, float]
    """What the networks are told of the collection as a whole."""
    has_anchor: bool

    def judge(self, profile: Profile, pages: FeatureMatrix, clues: Clues, votes: Inputs = NO_VOTES) -> Verdicts:
        contrast, nothing = self.background.contrast(pages), np.zeros(len(pages), np.float32)
        by_peers = self.peers.measure(contrast, profile, nothing, nothing)
        inputs = self.inputs(profile, contrast, clues, by_peers, votes, nothing)
        return Verdicts(anchored(network(ROUNDS[-1]).probability(inputs), inputs, clues, self.has_anchor), inputs)

    def inputs(
        self,
        profile: Profile,
        pages: Contrast,
        clues: Clues,
        by_peers: dict[str, Floats],
        votes: Inputs,
        leverage: Floats,
    ) -> Inputs:
        relative = {
            f"relative {name}": ((by_peers[name] - off) / gap).clip(-2, 3) for name, (off, gap) in self.scales.items()
        }
        topic_words = profile.slot_weights.take(pages.features.slots)
        by_namers = self.namers.measure(pages, _naming(profile, clues), leverage)
        standing = self.standard_directions @ pages.vectors.T
        others = {
            "standing with topic": standing[0],
            "standing with best part": standing.max(axis=0),
            "kindred of rare words": (self.rare_words @ clues.matches.kindred).max(axis=0, initial=0),
            "like namers of best part": by_namers.max(axis=0),
            "like namers of main part": by_namers[profile.is_main].max(axis=0),
            "like namers of all parts": by_namers.mean(axis=0),
            "mentions of rare words": (self.rare_words @ clues.matches.mentions).max(axis=0, initial=0),
            "title of rare words": (self.rare_words @ clues.matches.title).max(axis=0, initial=0),
            "rare mentions": np.sqrt(np.vecdot(topic_words, pages.weights)),
            "contrast with topic": pages.vectors @ self.direction * pages.features.readable,
            "likeness to a seed": (pages.vectors @ self.seeds.T).max(axis=1, initial=0) * ~clues.seed,
            "contrast with seeds": pages.vectors @ self.seed_direction * ~(clues.seed | clues.example),
            "seed": clues.seed,
        }
        return {**clues.measures, **votes, **by_peers, **relative, **others, **self.setting}


def first_clues(
    measures: Measures, matches: Matches, seed: Flags, example: Flags, wording: Network | None = None
) -> Clues:
    """Weigh the measures of `Profile.measure`."""
    return Clues(measures | {"first odds": (wording or network(WORDING)).log_odds(measures)}, matches, seed, example)


def fit(
    profile: Profile, sample: Sample, clues: Clues, one_site: bool, links: LinkVotes | None = None
) -> tuple[Model, Verdicts]:
    """The model, and its verdicts on the sample's own pages."""
    beliefs = first_beliefs(clues)
    for weigher in map(network, ROUNDS):
        model, inputs = next_round(profile, sample, clues, one_site, beliefs, links)
        beliefs = np.maximum(weigher.probability(inputs), clues.example)
    return model, Verdicts(anchored(beliefs, inputs, clues, model.has_anchor), inputs)


def first_beliefs(clues: Clues) -> Floats:
    """A topic with no wording has only its examples to go by."""
    by_wording = logistic(np.asarray(clues.measures["first odds"], np.float32)) * clues.measures["worded"]
    return np.maximum(by_wording, clues.example, dtype=np.float32)


def has_anchor(clues: Clues, setting: dict[str, float]) -> bool:
    """Whether the pages believed so far are tied to the topic's own words, and so may be learned from.

    If no likely page meets those words, or nearly all meet only half of a phrase, they are about the topic's neighbour:
    one page of desserts must not lead from "chocolate" to every recipe.
    """
    met = max(setting["mentions of best part among peers"], setting["mentions of core among peers"])
    if setting["half met among peers"] > _MOST_HALF_MET * met + _LEAST_GAP:
        return bool(clues.example.any())
    first, mentions = first_beliefs(clues), clues.measures["mentions of best part"] + clues.measures["mentions of core"]
    is_mentioned = (first[mentions > 0] >= _NOT_IN_PASSING).any()
    return bool(is_mentioned or clues.example.any() or np.count_nonzero(first >= 0.5) >= _BEST_PAGES)


def anchored(beliefs: Floats, inputs: Inputs, clues: Clues, has_anchor: bool) -> Floats:
    """Learning raises only pages that are like the anchors, and never lowers one that the wording is sure of."""
    may_rise, first = has_anchor and np.greater(inputs["plain likeness"], _LEAST_LIKENESS), first_beliefs(clues)
    return beliefs.clip(np.where(first >= _SURE, first, 0), np.where(may_rise, 1, first))


def next_round(
    profile: Profile, sample: Sample, clues: Clues, one_site: bool, beliefs: Floats, links: LinkVotes | None
) -> tuple[Model, Inputs]:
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
        "best closeness": np.sort(clues.measures["closeness"])[-_BEST_PAGES:].mean(),
        "low first odds": first_odds[len(first_odds) // 4],
        "share that mention it": np.mean(clues.measures["mentions of best part"] > 0),
        "pages with the main part": np.log1p(np.count_nonzero(clues.measures["mentions of main part"])),
        "titles with the main part": np.log1p(np.count_nonzero(clues.measures["title of main part"] >= SAME_WORD)),
        "closeness of peers": unit(peers.plain_centroid) @ profile.vector * readable,
        **{f"{name} among peers": _mean(clues.measures[name], beliefs**2) for name in _ASKED_OF_PEERS},
        "gap of regression": scales["regression"][1],
        "has examples": clues.example.any(),
        "one site": one_site,
    }
    setting = {name: float(value) for name, value in setting.items()}
    trusted = pages.vectors[seeds] * trust[:, None]
    directions = unit(np.vstack([profile.vector, profile.part_vectors]) @ sample.whitening)
    model = Model(
        sample.background,
        peers,
        Namers.learn(sample, _naming(profile, clues)),
        directions[0],
        directions / ((pages.vectors @ directions.T).std(axis=0)[:, None] + _LEAST_DEVIATION),
        trusted,
        unit(sample.whitening @ trusted.sum(axis=0)) * np.minimum(trust.sum(), 1),
        profile.weigh_by_rarity(clues.matches.shares),
        scales,
        setting,
        has_anchor(clues, setting),
    )
    votes = of_pages(links.count(beliefs), np.arange(len(beliefs))) if links else NO_VOTES
    return model, model.inputs(profile, pages, clues, by_peers, votes, sample.leverage)


def _naming(profile: Profile, clues: Clues) -> Floats:
    """How plainly each page names each part. For a topic with no wording, its examples stand in."""
    if not profile.parts:
        return clues.example[None].astype(np.float32)
    return np.tanh(_NAMED * profile.by_part(clues.matches.mentions))


def network(name: str) -> Network:
    return shipped_networks("gleanery.topic")[name]


def _mean(values: Floats | Flags, weights: Floats) -> float:
    return float((weights + 1e-6) @ values / (weights + 1e-6).sum())
