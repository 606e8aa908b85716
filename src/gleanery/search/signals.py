"""The costlier evidence, which is gathered for the best few matches only. Each signal adds to a page's score."""

import numpy as np
from msgspec import Struct

from gleanery.index.analysis import Pattern, name_key
from gleanery.index.arrays import Floats, Integers, best
from gleanery.index.segment import KEYWORD_IDS, Zone
from gleanery.index.shortlist import Shortlist
from gleanery.search.passages import weigh_windows
from gleanery.search.plan import Clause, QueryPlan
from gleanery.search.shard import Collection, Shard
from gleanery.search.vectors import trust

_CLOSENESS = 0.9
_IN_ORDER = 0.1
_LIKE_TITLE = 0.6
_IS_TITLE = 2.0

_SENTENCE_PASSAGES = 3
_STEEP = 8
"""Closeness is for pages that have nearly all of the query in one place. Some of it together tells little."""
_LONGEST_NAME = 12
_FEEDBACK_PAGES = 5
_FEEDBACK_TEMPERATURE = 0.15


class Evidence(Struct, frozen=True):
    pages: Integers
    signals: dict[str, Floats]
    keywords: Integers
    keyword_weights: Floats


def gather(collection: Collection, plan: QueryPlan, meaning: Floats | None, pages: Integers) -> Evidence | None:
    """The evidence on some pages, in order of number. It lacks those whose shard has just failed."""
    parts = [part for part in collection.ask(examine, plan, meaning, pages) if part]
    if len(parts) < 2:
        return parts[0] if parts else None
    order = np.concatenate([part.pages for part in parts]).argsort()
    return Evidence(
        np.concatenate([part.pages for part in parts])[order],
        {name: np.concatenate([part.signals[name] for part in parts])[order] for name in parts[0].signals},
        np.concatenate([part.keywords for part in parts])[order],
        np.concatenate([part.keyword_weights for part in parts])[order],
    )


def examine(shard: Shard, plan: QueryPlan, meaning: Floats | None, pages: Integers) -> Evidence | None:
    catalog = shard.catalog
    if not len(own := catalog.own(pages)):
        return None
    shortlist = Shortlist(catalog, own)
    signals: dict[str, Floats] = {}
    if meaning is not None:
        signals["meaning"] = trust(catalog).weight * np.maximum(shortlist.cosines(meaning), 0)
    if plan.sequence:
        signals["title"] = _naming(shortlist, plan.sequence)
    if len(plan.sequence) > 1:
        signals["phrase"] = _in_order(shortlist, plan.sequence)
    if len(plan.words) > 1 and plan.like is None:
        signals["closeness"] = _closeness(shortlist, plan.words)
    return Evidence(catalog.numbers[own], signals, *shortlist.keywords())


def feedback(evidence: Evidence, scores: Floats) -> Floats:
    """How like each page's keywords are to those of the best pages so far, from 0 to 1.

    This is pseudo-relevance feedback (Rocchio 1971), except that it only reorders: it never adds a match.
    """
    leaders = best(scores, _FEEDBACK_PAGES)
    say = np.exp((scores[leaders] - scores[leaders[0]]) / _FEEDBACK_TEMPERATURE)
    shares = evidence.keyword_weights[leaders] * (say / say.sum())[:, None]
    centroid = np.zeros(KEYWORD_IDS, np.float32)
    np.add.at(centroid, evidence.keywords[leaders].ravel(), shares.astype(np.float32).ravel())
    likeness: Floats = np.vecdot(centroid.take(evidence.keywords), evidence.keyword_weights)
    return likeness


def _closeness(shortlist: Shortlist, words: list[Clause]) -> Floats:
    """How much of the query's weight stands within one sentence or so."""
    windows, starts = weigh_windows(shortlist, words, _SENTENCE_PASSAGES)
    return _CLOSENESS * (np.maximum.reduceat(windows, starts[:-1]) / sum(word.weight for word in words)) ** _STEEP


def _in_order(shortlist: Shortlist, sequence: Pattern) -> Floats:
    """Whether the text holds the query word for word."""
    holds = np.zeros(len(shortlist))
    holds[shortlist.occurrences(sequence)[0]] = _IN_ORDER
    return holds


def _naming(shortlist: Shortlist, sequence: Pattern) -> Floats:
    """How nearly the query is the page's title: all of the one is in the other, and little else."""
    naming: Floats = _IS_TITLE * (shortlist.names() == name_key(sequence))
    if len(sequence) <= _LONGEST_NAME:
        shared = sum(np.minimum(shortlist.title_counts(unit), sequence.count(unit)) for unit in set(sequence))
        naming += _LIKE_TITLE * (shared / len(sequence)) ** 3 * shared / np.maximum(shortlist.lengths[:, Zone.TITLE], 1)
    return naming
