"""The crawl's one view of its topics and its strategy."""

from collections.abc import Sequence
from importlib.metadata import EntryPoint, entry_points
from typing import NamedTuple

from gleanery.errors import UsageError
from gleanery.strategies.strategy import Strategy, Visit
from gleanery.topic.definition import Mark, Topic
from gleanery.topic.judge import Judge

__all__ = ["BUILT_IN", "Focus", "Verdict", "Visit", "find_strategy"]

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


class Verdict(NamedTuple):
    relevance: float
    """To the topic that fits best."""
    on_topic: bool


class Focus:
    """Judges each fetched page, and passes it on to the strategy."""

    def __init__(self, topics: Sequence[Topic], strategy: str, marks: Sequence[Mark] = ()) -> None:
        self._limits = [topic.relevance_limit for topic in topics]
        self._judge = Judge(topics, marks)
        has_nothing_to_learn = strategy == "adaptive" and not topics
        self.strategy = find_strategy("breadth-first" if has_nothing_to_learn else strategy)(self._judge)
        self.hint, self.drop, self.priorities = self.strategy.hint, self.strategy.drop, self.strategy.priorities

    def visit(self, visit: Visit) -> Verdict:
        relevance = self._judge.relevance(visit.key, visit.page, visit.gist, seed=visit.depth == 0)
        self.strategy.visit(visit, relevance)
        if not self._limits:
            return Verdict(1.0, True)
        return Verdict(float(relevance.max()), bool((relevance >= self._limits).any()))


def find_strategy(name: str) -> type[Strategy]:
    """One of ours, or one that an installed package offers."""
    if name in BUILT_IN:
        point = EntryPoint(name, BUILT_IN[name], ENTRY_POINT_GROUP)
    else:
        installed = entry_points(group=ENTRY_POINT_GROUP)
        if name not in installed.names:
            names = ", ".join([*BUILT_IN, *sorted(installed.names)])
            raise UsageError(f"There is no strategy named {name!r}. Choose one of: {names}.")
        point = installed[name]
    strategy: type[Strategy] = point.load()
    return strategy
