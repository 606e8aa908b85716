"""Give the crawl its one view of its topics and its strategy."""

from collections.abc import Sequence
from operator import ge
from pkgutil import resolve_name
from typing import NamedTuple

from gleanery import urls
from gleanery.errors import UsageError
from gleanery.strategies.strategy import Strategy, Visit
from gleanery.topic.definition import Mark, Topic
from gleanery.topic.judge import Arrival, Judge, Opinion
from gleanery.topic.network import shipped_networks

__all__ = ["BUILT_IN", "Arrival", "Focus", "Judgment", "Visit", "find_strategy"]

STEERING = "page"
ENTRY_POINT_GROUP = "gleanery.strategies"
BUILT_IN = {
    "adaptive": "gleanery.strategies.adaptive:Adaptive",
    "breadth-first": "gleanery.strategies.breadth_first:BreadthFirst",
    "shark": "gleanery.strategies.shark:Shark",
    "ess": "gleanery.strategies.ess:EnhancedShark",
    "opic": "gleanery.strategies.opic:Opic",
    "otie": "gleanery.strategies.otie:Otie",
    "e-otie": "gleanery.strategies.e_otie:TimedOtie",
}


class Judgment(NamedTuple):
    """Holds the crawl's first guess about a page."""

    relevance: float
    """To the topic that fits best."""
    on_topic: bool


class Focus:
    """Judges each fetched page, and passes it on to the strategy."""

    def __init__(self, topics: Sequence[Topic], strategy: str, marks: Sequence[Mark] = ()) -> None:
        self._limits = [topic.relevance_limit for topic in topics]
        self._judge = Judge(topics, marks, shipped_networks("gleanery.strategies")[STEERING])
        has_nothing_to_learn = strategy == "adaptive" and not topics
        self.strategy = find_strategy("breadth-first" if has_nothing_to_learn else strategy)(self._judge)
        self.hint, self.drop, self.priorities = self.strategy.hint, self.strategy.drop, self.strategy.priorities
        self._judged: dict[int, Opinion] = {}

    def expect(self, arrivals: Sequence[Arrival]) -> None:
        """Judge some pages together, ahead of their visits. This only saves time."""
        self._judged = dict(zip((page.key for page in arrivals), self._judge.opinions(arrivals), strict=True))

    def visit(self, visit: Visit) -> Judgment:
        if (opinion := self._judged.pop(visit.key, None)) is None:
            [opinion] = self._judge.opinions([Arrival(visit.key, visit.page, visit.features, visit.depth)])
        self.strategy.visit(visit, opinion.chance)
        if not self._limits:
            return Judgment(1.0, True)
        by_topic = opinion.relevance.tolist()
        on_topic = any(map(ge, by_topic, self._limits)) or urls.host(visit.page.url) in self._judge.devoted_hosts
        return Judgment(max(by_topic), on_topic)


def find_strategy(name: str) -> type[Strategy]:
    """One of ours, or one that an installed package offers."""
    strategy: type[Strategy] = resolve_name(BUILT_IN.get(name) or _installed(name))
    return strategy


def _installed(name: str) -> str:
    from importlib.metadata import entry_points

    installed = entry_points(group=ENTRY_POINT_GROUP)
    if name not in installed.names:
        names = ", ".join([*BUILT_IN, *sorted(installed.names)])
        raise UsageError(f"There is no strategy named {name!r}. Choose one of: {names}.")
    return installed[name].value
