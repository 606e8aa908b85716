"""Judge every page of a collection against every topic.

Each large site has a model of its own, and the small ones share one. So a large site's verdicts do not depend on what
else has been crawled, and its template cannot become part of the topic for anyone else.
"""

import zlib
from collections import defaultdict
from collections.abc import Callable, Sequence
from dataclasses import dataclass, field
from functools import cached_property
from math import ceil
from urllib.parse import unquote

import numpy as np
from msgspec import Struct
from msgspec.structs import replace

from gleanery import serialization, urls
from gleanery.embedding import Embedding, Vectors
from gleanery.topic import devoted_sites, reasons
from gleanery.topic.corpus import BATCH, TopicCorpus, batches
from gleanery.topic.definition import IMPORTS, Mark, Topic, rulings
from gleanery.topic.devoted_sites import folders_of
from gleanery.topic.evidence import Sample
from gleanery.topic.features import Flags, Floats, Numbers
from gleanery.topic.learned_words import BEST_PAGES, learned_words
from gleanery.topic.link_votes import LinkVotes
from gleanery.topic.marks import MarkedPages
from gleanery.topic.model import MIN_SITE_PAGES, Clues, Model, first_beliefs, first_clues, fit
from gleanery.topic.network import Measures, of_pages
from gleanery.topic.profile import Matches, Profile
from gleanery.topic.second_opinion import DOUBT, Calibration, SecondOpinion
from gleanery.topic.site_names import without_site_name

_SMALL_SITES = ""
_LIKELY = 0.5


@dataclass(frozen=True)
class Assessment:
    """Holds a build's verdicts on its pages."""

    relevance: Floats
    """From 0 to 1, with a row per page and a column per topic."""
    supports: Flags
    """Whether each page is on each topic."""
    expanded: tuple[tuple[str, ...], ...]
    """For each topic, the words that it learned from its pages, best first."""
    reasons: list[tuple[str, ...]]
    """For each page and topic, why, in a clause."""
    fit: bytes = b""
    """What was learned. With it, more pages can be judged without these."""
    devoted: dict[str, int] = field(default_factory=dict)
    """How many of the pages are in each site or folder that is wholly on a topic."""


class _Fit(Struct):
    """What was learned of one topic."""

    models: dict[str, bytes] = {}
    """By site, packed, as their tables of words are mostly empty."""
    devoted: dict[str, Vectors] = {}
    """The centres of the sites and folders that are wholly on topic, by the names that `folders_of` gives."""
    narrowed: dict[str, str] = {}
    """The description by which a site is judged, if that is not the operator's."""
    calibration: Calibration | None = None
    marked: MarkedPages | None = None

    def without_sites(self) -> "_Fit":
        """The part that does not come from any one site."""
        shared = {name: model for name, model in self.models.items() if name == _SMALL_SITES}
        return _Fit(shared, calibration=self.calibration, marked=self.marked)


@dataclass(frozen=True)
class _Reading:
    """Holds what the wording by which a group was judged says of its pages."""

    profile: Profile
    pages: Numbers
    clues: Clues

    def clues_of(self, pages: Numbers) -> Clues:
        return self.clues.of(self._by_number[np.searchsorted(self.pages, pages, sorter=self._by_number)])

    @cached_property
    def _by_number(self) -> Numbers:
        return np.argsort(self.pages)


def assess(
    topics: Sequence[Topic],
    corpus: TopicCorpus,
    marks: Sequence[Mark] = (),
    sentence_model: Embedding | None = None,
    earlier_fit: bytes | None = None,
    *,
    relearns_sites: bool = False,
) -> Assessment:
    """The result depends on which pages there are, and not on their order.

    If it `relearns_sites`, the pages are whole sites, and what the earlier fit says of each is set aside.
    """
    if not (topics and corpus.urls):
        nothing = np.zeros((len(corpus.urls), len(topics)), np.float32)
        return Assessment(nothing, nothing > 0, ((),) * len(topics), [()] * len(nothing))
    fits = serialization.decoder(list[_Fit]).decode(earlier_fit) if earlier_fit else [_Fit() for _ in topics]
    fits = [each.without_sites() for each in fits] if relearns_sites else fits
    profiles = list(map(Profile, topics))
    found = np.zeros((len(corpus.urls), len(topics), 2), np.float32)
    if any(profile.needs_text for profile in profiles):
        for number, page in enumerate(map(corpus.page, range(len(found)))):
            found[number] = [profile.search(page) for profile in profiles]

    assessors = []
    for profile, own_fit, (term_use, excluded) in zip(profiles, fits, found.transpose(1, 2, 0), strict=True):
        assessor = _Assessor(profile, corpus, own_fit, term_use)
        assessor.judge(relearns_sites=relearns_sites)
        if sentence_model and profile.parts:
            assessor.hear(SecondOpinion(sentence_model, profile, corpus.page))
        assessor.obey(rulings(profile.topic, marks), excluded > 0)
        assessors.append(assessor)
    return Assessment(
        np.array([assessor.relevance.round(3) for assessor in assessors]).T,
        np.array([assessor.on_topic & ~assessor.barred for assessor in assessors]).T,
        tuple(assessor.learned_words() for assessor in assessors),
        list(zip(*(assessor.reasons for assessor in assessors), strict=True)),
        serialization.encode(fits),
        {name: pages for assessor in assessors for name, pages in assessor.devoted.items()},
    )


class _Assessor:
    """Judges the pages against one topic, in steps. Whatever its fit lacks is learned from them, and added to it."""

    def __init__(self, profile: Profile, corpus: TopicCorpus, own_fit: _Fit, term_use: Floats) -> None:
        self._profile, self._corpus, self._fit, self._term_use = profile, corpus, own_fit, term_use
        size = len(corpus.urls)
        self.relevance = np.zeros(size, np.float32)
        self.reasons = np.empty(size, object)
        self.barred, self._is_in_devoted = np.zeros(size, bool), np.zeros(size, bool)
        self.devoted: dict[str, int] = {}
        self._seed = np.isin(np.arange(size), list(corpus.seeds))
        self._example = np.isin(corpus.keys, list(rulings(profile.topic, ())))
        self._groups = self._group()
        self._centres: dict[str, Vectors] = {}

    @property
    def on_topic(self) -> Flags:
        return self.relevance.round(3) >= np.float32(self._profile.topic.relevance_limit)

    def judge(self, *, relearns_sites: bool) -> None:
        for name, sites in self._groups.items():
            is_new, reading = name not in self._fit.models, self._judge_group(name, sites)
            for site in sites if is_new or relearns_sites else ():
                self._judge_site(site, reading)
            if is_new and name != _SMALL_SITES and name not in self._fit.devoted:
                if description := without_site_name(self._profile, reading.clues.matches):
                    self._fit.narrowed[name] = description
                    del self._fit.models[name]
                    reading = self._judge_group(name, sites)
                self._judge_folders(name, reading)
        if self._fit.devoted:
            self._keep_devoted()
        # A folder whose pages all got in by themselves has taught the model to let in their like.
        self.devoted |= devoted_sites.filled_folders(self._corpus.urls, self.on_topic)

    def hear(self, opinion: SecondOpinion) -> None:
        if self._fit.calibration is None:
            self._fit.calibration = opinion.calibrate(self.relevance, np.argsort(self._corpus.keys))
        in_doubt = (self.relevance > DOUBT[0]) & (self.relevance < DOUBT[1]) & (self._fit.calibration.slope > 0)
        for pages in batches(np.flatnonzero(in_doubt & ~self._is_in_devoted)):
            revised = opinion.revise(pages, self.relevance[pages], self._fit.calibration)
            self._revise(pages, revised, reasons.MODEL_FOR, reasons.MODEL_AGAINST)

    def obey(self, ruled: dict[int, float], excluded: Flags) -> None:
        """Apply the operator's word. A mark on the page itself outranks all else."""
        corpus, topic = self._corpus, self._profile.topic
        marked = np.flatnonzero(np.isin(corpus.keys, list(ruled)))
        marks = np.array([ruled[key] for key in corpus.keys[marked].tolist()], np.float32)
        if self._fit.marked is None and len(marked):
            self._fit.marked = MarkedPages(corpus.stack(marked).vectors, marks - self.relevance[marked])
        if self._fit.marked:
            for name, sites in self._groups.items():
                for pages in batches(self._pages_of(sites)):
                    sway = self._fit.marked.sway(corpus.stack(pages).vectors, self._centres[name])
                    revised = (self.relevance[pages] + sway).clip(0, 1)
                    self._revise(pages, revised, reasons.LIKE_MARKED_ON, reasons.LIKE_MARKED_OFF)

        if topic.keep:
            prefixes = urls.Prefixes(prefix for prefix in topic.keep if prefix != IMPORTS)
            kept = np.flatnonzero(
                [
                    prefixes.match(url) or (IMPORTS in topic.keep and corpus.is_imported(page))
                    for page, url in enumerate(corpus.urls)
                ]
            )
            # It says that they belong, and not that they are better than the pages that got in by themselves.
            least = ceil(1000 * topic.relevance_limit) / 1000  # as relevance is rounded
            self._revise(kept, self.relevance[kept].clip(least), reasons.KEPT)
        self.relevance[excluded], self.reasons[excluded], self.barred[excluded] = 0, reasons.EXCLUDED, True
        self.relevance[marked], self.barred[marked] = marks, marks == 0
        self.reasons[marked] = np.where(marks, reasons.MARKED_ON, reasons.MARKED_OFF).tolist()

    def learned_words(self) -> tuple[str, ...]:
        """Those of the model that has the most pages on topic."""
        on_topic = self.on_topic
        kept = {name: (pages := self._pages_of(sites))[on_topic[pages]] for name, sites in self._groups.items()}
        name = max(kept, key=lambda name: len(kept[name]))
        best = kept[name][np.argsort(-self.relevance[kept[name]], kind="stable")[:BEST_PAGES]]
        return learned_words(self._profile, _unpack(self._fit.models[name]), map(self._corpus.page, best.tolist()))

    def _group(self) -> dict[str, list[str]]:
        """The sites that each model judges."""
        groups: dict[str, list[str]] = {}
        for site, pages in self._corpus.sites.items():
            is_large = len(pages) >= MIN_SITE_PAGES or site in self._fit.models
            groups.setdefault(site if is_large else _SMALL_SITES, []).append(site)
        return groups

    def _pages_of(self, sites: list[str]) -> Numbers:
        pages = np.concatenate([self._corpus.sites[site] for site in sites])
        return pages[np.argsort(self._corpus.keys[pages])]

    def _judge_group(self, name: str, sites: list[str]) -> _Reading:
        corpus, profile, own = self._corpus, self._profile, self._pages_of(sites)
        if description := self._fit.narrowed.get(name):
            profile = Profile(replace(profile.topic, description=description))
        # Examples teach every model. They and the seeds come first, and so are in the sample.
        pages = np.concatenate([np.setdiff1d(np.flatnonzero(self._example), own), own])
        pages = pages[np.argsort(~(self._example | self._seed)[pages], kind="stable")]
        clues, findings = self._read(profile, pages)
        beliefs, places = first_beliefs(clues), np.arange(len(pages))
        links = LinkVotes(*corpus.links_among(pages), first_beliefs(clues))
        if name not in self._fit.models:
            sample, places = places[:BATCH], places[BATCH:]
            one_site = name != _SMALL_SITES
            model, (beliefs[sample], _) = fit(
                profile, Sample(corpus.stack(pages[sample])), clues.of(sample), one_site, links
            )
            self._fit.models[name] = zlib.compress(serialization.encode(model), 1)
        else:
            model = _unpack(self._fit.models[name])
        votes = links.count(beliefs) if len(places) else {}
        for batch in batches(places):
            beliefs[batch] = model.judge(
                profile, corpus.stack(pages[batch]), clues.of(batch), of_pages(votes, batch)
            ).relevance
        self._centres[name] = model.background.centre

        self.relevance[pages] = beliefs
        verdicts = zip(findings, (first_beliefs(clues) >= 0.5).tolist(), self.on_topic[pages].tolist(), strict=True)
        self.reasons[pages] = [
            reasons.weighed(found, by_wording=first, on_topic=last) for found, first, last in verdicts
        ]
        return _Reading(profile, pages, clues)

    def _read(self, profile: Profile, pages: Numbers) -> tuple[Clues, list[str]]:
        """What the wording says of some pages, as measures and in words."""
        corpus, parts, matched, findings = self._corpus, [], [], []
        for batch in batches(pages):
            matrix = corpus.stack(batch)
            matched.append(matches := profile.match(matrix))
            parts.append(profile.measure(matrix, matches, self._term_use[batch]))
            findings += reasons.findings(profile, matches, self._term_use[batch])
        measures: Measures = {name: np.concatenate([part[name] for part in parts], dtype="f4") for name in parts[0]}
        matches = Matches(*np.concatenate(matched, axis=2))
        return first_clues(measures, matches, self._seed[pages], self._example[pages]), findings

    def _judge_site(self, site: str, reading: _Reading) -> None:
        if len(pages := self._corpus.sites[site][:BATCH]) >= devoted_sites.MIN_PAGES:
            self._judge_as_one(site, pages, reading, devoted_sites.is_devoted)

    def _judge_folders(self, site: str, reading: _Reading) -> None:
        if not reading.profile.parts:
            return
        pages = self._corpus.sites[site][:BATCH]
        addresses = [self._corpus.urls[page] for page in pages.tolist()]
        for folder, some in devoted_sites.doubtful_folders(addresses, self.relevance[pages] >= _LIKELY):
            if self._fit.devoted.keys().isdisjoint(folders_of(addresses[some[0]])):
                self._judge_as_one(folder, pages[some], reading, devoted_sites.is_devoted_folder)

    def _judge_as_one(self, name: str, pages: Numbers, reading: _Reading, is_devoted: Callable[..., bool]) -> None:
        addresses, matrix = [self._corpus.urls[page] for page in pages.tolist()], self._corpus.stack(pages)
        if is_devoted(reading.profile, addresses, matrix, reading.clues_of(pages), self.relevance[pages]):
            self._fit.devoted[name] = devoted_sites.site_centre(matrix.vectors)

    def _keep_devoted(self) -> None:
        members = defaultdict(list)
        for page, url in enumerate(self._corpus.urls):
            if name := next(filter(self._fit.devoted.__contains__, folders_of(url)), None):
                members[name].append(page)
        for name, pages in members.items():
            reason = reasons.DEVOTED_FOLDER.format(unquote(name)) if "/" in name else reasons.DEVOTED_SITE
            self._is_in_devoted[pages], self.devoted[name] = True, len(pages)
            for batch in batches(np.array(pages)):
                belonging = batch[devoted_sites.belong(self._corpus.stack(batch), self._fit.devoted[name])]
                self._revise(belonging, _lifted(self.relevance[belonging]), reason)

    def _revise(self, pages: Numbers, relevance: Floats, if_gained: str, if_lost: str = "") -> None:
        limit = np.float32(self._profile.topic.relevance_limit)
        was_on, is_on = self.relevance[pages].round(3) >= limit, relevance.round(3) >= limit
        self.relevance[pages] = relevance
        self.reasons[pages[is_on & ~was_on]], self.reasons[pages[was_on & ~is_on]] = if_gained, if_lost


def _lifted(relevance: Floats) -> Floats:
    """They stay in the order that they had."""
    return _LIKELY + (1 - _LIKELY) * relevance


def _unpack(packed: bytes) -> Model:
    model: Model = serialization.decoder(Model).decode(zlib.decompress(packed))
    return model
