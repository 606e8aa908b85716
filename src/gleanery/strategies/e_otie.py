"""E-OTIE is OTIE with a weight for time, as fresh pages have had no chance to gather links. The curve is our own.

An old page passes on less cash, and a link gets less of it when a sitemap or its URL shows the target to be old.
"""

import re
from datetime import date as Date

import numpy as np
from numpy.typing import NDArray

from gleanery.graph.rank import time_weight
from gleanery.strategies.opic import CAPACITY
from gleanery.strategies.otie import Otie
from gleanery.strategies.strategy import Keys, Priorities, Visit
from gleanery.topic.judge import Judge

_DATE = re.compile(r"(?<!\d)((?:19|20)\d\d)[-/](\d\d?)(?:[-/](\d\d?))?(?![\da-z])")
_EPOCH = Date(1970, 1, 1)


class TimedOtie(Otie):
    """Orders URLs as OTIE does, and favours fresh ones."""

    def __init__(self, judge: Judge) -> None:
        super().__init__(judge)
        self._day = np.full(CAPACITY, np.nan)
        self._today = 0.0

    def hint(self, key: int, url: str, date: str = "", *, seed: bool = False) -> None:
        super().hint(key, url, date, seed=seed)
        self._note(key, date)

    def shares(self, visit: Visit) -> Priorities:
        self._today = visit.fetched_at // 86400
        # The page's own date is used, and not Last-Modified, as a dynamic server always claims to be new.
        self._note(visit.key, visit.page.date)
        return super().shares(visit) * self._weights(np.array([visit.key]))

    def promise(self, visit: Visit) -> Priorities:
        rows = self.slots.find(visit.link_keys)
        in_urls = [day_of(link.url) for link in visit.links]
        self._day[rows] = np.where(np.isnan(self._day[rows]), in_urls, self._day[rows])
        return super().promise(visit) * self._weights(visit.link_keys)

    def importance(self, keys: Keys) -> Priorities:
        return super().importance(keys) * self._weights(keys)

    def forget(self, rows: NDArray[np.bool_]) -> None:
        super().forget(rows)
        self._day[rows] = np.nan

    def _note(self, key: int, date: str) -> None:
        if not np.isnan(day := day_of(date)):
            self._day[self.slots.row(key)] = day

    def _weights(self, keys: Keys) -> Priorities:
        return time_weight(self._today - self.slots.look_up(keys, self._day))


def day_of(text: str) -> float:
    """The date in a text such as 2026-03-01 or /2026/03/, in days since 1970, or NaN."""
    found = _DATE.search(text)
    try:
        return (Date(*map(int, found.groups("1"))) - _EPOCH).days if found else np.nan
    except ValueError:
        return np.nan
