"""Two samples give a ratio of sizes.

If a share x of A's pages is in B, and a share y of B's is in A, then x|A| = y|B|, so |A|/|B| = y/x. If B is also a
fair sample of the subject, A holds a share y of that.
"""

from collections.abc import Callable, Iterator, Mapping
from random import Random

import numpy as np
from msgspec import Struct
from numpy.typing import NDArray

from gleanery.coverage.index import Document, Index, count
from gleanery.coverage.probing import Prober
from gleanery.coverage.samplers import Draw, Sampler, random_query
from gleanery.errors import GleaneryError, UsageError

INTERVAL = (0.025, 0.975)

_PRECISION = 0.028
"""The relative standard error at which a share is known well enough. Two such give a ratio within about 8%."""
_FIRST_CHECK, _CHECK_EVERY = 400, 200
_MAX_DRAWS = 100_000
_REPEATS_ENOUGH = 50
_BACKGROUND_PAGES = 300
_REPLICATES = 2000

Outcomes = Mapping[tuple[int, int], float]
"""How many draws there were with each number of pages found, and of pages drawn."""


class SamplingPlan(Struct, frozen=True):
    """A sampling plan says how pages are drawn, and how many."""

    name: str
    sampler: Sampler
    max_pages: int
    """Of each engine."""
    seed: int

    @property
    def learns_from_repeats(self) -> bool:
        """A log of searches is itself a sample of what people ask, and drawing from it again makes it no larger."""
        return self.name != "random-search"

    def __post_init__(self) -> None:
        if self.max_pages < 1 or self.seed < 0:
            raise UsageError("Examine at least one page, and give a random seed of 0 or more.")


class Recapture(Struct, frozen=True):
    """A recapture says how much of one engine's sample the other engine holds."""

    examined: int
    """Distinct pages that were drawn from one engine."""
    share: float
    """Of the pages drawn, repeats included, that the other engine holds."""


class Coverage(Struct, frozen=True):
    """A coverage estimate gives the size of this engine beside another, and what it has yet to find."""

    ratio: float
    """This engine's size over the other's."""
    low: float
    high: float
    """The ends of a 95% interval. It allows for chance, and not for the sampler's bias."""
    unfound: float
    """The share of the subject that this engine lacks, if the two were crawled independently."""
    unfound_low: float
    unfound_high: float
    topic_pages: int
    """How many pages the subject has, on the same assumption."""
    pages: int
    other_pages: int
    """What the engines say that they hold. The ratio does not rest on these."""
    sampler: str
    ours: Recapture
    theirs: Recapture


def compare(ours: Index, theirs: Index, survey: SamplingPlan, watch: Callable[[int], object]) -> Coverage:
    """`watch` hears how many pages have been examined. Raises `GleaneryError` if the samples show no overlap."""
    dice, bootstrap = Random(survey.seed), np.random.default_rng(survey.seed)
    pages, other_pages = count(ours), count(theirs)
    if not (pages and other_pages):
        raise GleaneryError(f"{(theirs if pages else ours).name} has no searchable pages. Crawl and build it first.")
    draws = survey.sampler(ours, dice), survey.sampler(theirs, dice)
    background = [*_pages(ours, random_query(ours, dice), _BACKGROUND_PAGES)]

    x = _Sample(ours, Prober(theirs, background))
    x.grow(draws[0], survey, bootstrap, watch)
    y = _Sample(theirs, Prober(ours, background))
    y.grow(draws[1], survey, bootstrap, lambda examined: watch(len(x.found) + examined))
    if not (share(x.outcomes) and share(y.outcomes)):
        raise GleaneryError(
            f"There is no estimate, as the samples show no overlap: {x}, and {y}. "
            "Compare engines on the same subject, or examine more pages."
        )

    ratio, low, high = ratio_of_sizes(x.outcomes, y.outcomes, bootstrap)
    held = share(y.outcomes)
    unfound = _with_interval(1 - held, 1 - _replicates(y.outcomes, bootstrap))
    return Coverage(
        ratio, low, high, *unfound, round(pages / held), pages, other_pages, survey.name, x.result(), y.result()
    )


def ratio_of_sizes(ours: Outcomes, theirs: Outcomes, dice: np.random.Generator) -> tuple[float, float, float]:
    """The estimate, and the ends of its interval."""
    return _with_interval(share(theirs) / share(ours), _replicates(theirs, dice) / _replicates(ours, dice))


def share(outcomes: Outcomes) -> float:
    found = sum(found * draws for (found, _), draws in outcomes.items())
    return found and found / sum(drawn * draws for (_, drawn), draws in outcomes.items())


class _Sample:
    """A sample holds pages of one engine, drawn with replacement. Only a new page costs a probe of the other."""

    def __init__(self, index: Index, other: Prober) -> None:
        self.found: dict[str, bool] = {}
        self.outcomes: dict[tuple[int, int], float] = {}
        self._index, self._other = index, other

    def __str__(self) -> str:
        return f"{sum(self.found.values()):,} of {len(self.found):,} pages from {self._index.name} are in the other"

    def grow(self, draw: Draw, survey: SamplingPlan, dice: np.random.Generator, watch: Callable[[int], object]) -> None:
        """Draw until the share is known well enough, or a limit is reached."""
        distinct = set()
        for number in range(1, _MAX_DRAWS + 1):
            urls = [url for url in draw() if url in self.found or self._examine(url)]
            outcome = sum(self.found[url] for url in urls), len(urls)
            self.outcomes[outcome] = self.outcomes.get(outcome, 0) + 1
            distinct.add(number if survey.learns_from_repeats else hash(tuple(urls)))
            watch(len(self.found))
            is_due = number >= _FIRST_CHECK and number % _CHECK_EVERY == 0
            is_settled = is_due and (number >= _REPEATS_ENOUGH * len(distinct) or self._is_precise(dice))
            if is_settled or len(self.found) >= survey.max_pages:
                break
        self.outcomes = {outcome: draws * len(distinct) / number for outcome, draws in self.outcomes.items()}

    def result(self) -> Recapture:
        return Recapture(len(self.found), _rounded(share(self.outcomes)))

    def _examine(self, url: str) -> bool:
        """Look for one page in the other index. Give False if it has left its index since it was drawn."""
        if page := self._index.page(url):
            self.found[url] = self._other.finds(page)
        return page is not None

    def _is_precise(self, dice: np.random.Generator) -> bool:
        estimate = share(self.outcomes)
        return bool(estimate and _replicates(self.outcomes, dice).std() <= _PRECISION * estimate)


def _replicates(outcomes: Outcomes, dice: np.random.Generator) -> NDArray[np.float64]:
    """Shares that the sample might as well have given, by the Bayesian bootstrap (Rubin 1981).

    Whole draws are reweighted, as the pages of one walk or search are not independent. Half a found page and half a
    missing one are added (Jeffreys' prior), so that a sample of only found pages does not pass for certainty.
    """
    found, drawn = np.array([*outcomes, (1, 1), (0, 1)]).T
    weights = dice.gamma([*outcomes.values(), 0.5, 0.5], size=(_REPLICATES, len(found)))
    shares: NDArray[np.float64] = (weights @ found) / (weights @ drawn)
    return shares


def _with_interval(estimate: float, replicates: NDArray[np.float64]) -> tuple[float, float, float]:
    low, high = np.quantile(replicates, INTERVAL)
    return _rounded(estimate), _rounded(min(low, estimate)), _rounded(max(high, estimate))


def _rounded(number: float) -> float:
    return float(f"{number:.4g}")


def _pages(index: Index, draw: Draw, draws: int) -> Iterator[Document]:
    urls = dict.fromkeys(url for _ in range(draws) for url in draw())
    return filter(None, map(index.page, urls))
