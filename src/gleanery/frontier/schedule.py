"""Decide when a URL is looked at again."""

from dataclasses import dataclass

HOUR = 3600.0
DAY = 24 * HOUR
_WEEK = 7 * DAY

MOST_LAPSES = 8
"""A URL that gave no page so many times in a row is forgotten, unless the archive holds one. That takes months."""


@dataclass(frozen=True, slots=True)
class RevisitSchedule:
    """Every wait lies between the shortest and the longest, in seconds."""

    shortest: float = HOUR
    longest: float = 30 * DAY

    def after_visit(self, interval: float, *, changed: bool, is_listing: bool = False) -> float:
        """Come back sooner to what changes, and later to what does not. A quiet feed may wake up any day."""
        wait = interval * (0.5 if changed else 1.5) or DAY
        return self._bounded(min(wait, DAY) if is_listing else wait)

    def spread(self, interval: float, key: int) -> float:
        """Shorten a long wait by up to a quarter, so that pages found on one day do not fall due together for ever."""
        return self._bounded(interval * (1 - key % 256 / 1024)) if interval > _WEEK else interval

    def after_lapses(self, lapses: int, *, passing: bool = False, was_page: bool = False) -> float:
        """A fault may pass soon, and a page may have gone by mistake. A link that never worked can wait."""
        first = self.shortest if passing or was_page else DAY
        return self._bounded(first * (2.0 if passing else 4.0) ** min(lapses - 1, 100))

    def _bounded(self, wait: float) -> float:
        return min(max(wait, self.shortest), self.longest)
