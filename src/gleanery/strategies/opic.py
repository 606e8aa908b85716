"""OPIC (Abiteboul, Preda and Cobena 2003): pages pass cash along their links, and the richest is fetched next.

A virtual page links to and from every page, so the total stays 1. The crawl does not fetch a page again just because
it is rich, so we replay its stored links instead.
"""

import numpy as np
from numpy.typing import NDArray

from gleanery.strategies.slots import Rows, Slots, highest
from gleanery.strategies.strategy import Keys, Priorities, Strategy, Visit
from gleanery.topic.features import Floats
from gleanery.topic.judge import Judge

CAPACITY = 100_000
MOST_STORED_LINKS = 1_000_000
MOST_REPLAYS = 10
_ROUNDING = 1e-9
WINDOW = 91 * 86400
"""T: the seconds of history that importance looks back over."""


class Opic(Strategy):
    """Orders URLs by the cash that they hold."""

    def __init__(self, judge: Judge) -> None:
        super().__init__(judge)
        self.slots = Slots(CAPACITY)
        self.cash = np.zeros(CAPACITY)
        self.virtual_cash = 1.0
        self.paid_by_virtual = np.zeros(CAPACITY, bool)
        self._history = np.zeros(CAPACITY)
        self._fetched_at = np.full(CAPACITY, np.nan)
        self._payouts: dict[int, tuple[Keys, Priorities]] = {}
        """By row, oldest first: whom a fetched page pays, and which share of its cash."""
        self._stored_links = 0

    def shares(self, visit: Visit) -> Priorities:
        """The share of a page's cash that each link gets. The virtual page gets the rest."""
        self.paid_by_virtual[self.rows([visit.key, *visit.link_keys.tolist()])] = True
        return np.full(len(visit.links), 1 / (len(visit.links) + 1))

    def visit(self, visit: Visit, relevance: Floats) -> None:
        keys = visit.link_keys.tolist()
        first = {key: place for place, key in reversed(list(enumerate(keys))) if key != visit.key}
        places = sorted(first.values())[: CAPACITY // 4]
        visit = visit._replace(links=[visit.links[place] for place in places], link_keys=visit.link_keys[places])
        row = int(self.rows([visit.key, *visit.link_keys.tolist()])[0])
        self.paid_by_virtual[row] |= visit.depth == 0
        if self.virtual_cash == 1:
            self._pay_from_virtual()
        self._store(row, visit.link_keys, self.shares(visit))

        # On a later fetch, the history is scaled to cover the same window.
        if (interval := visit.fetched_at - self._fetched_at[row]) >= WINDOW:
            self._history[row] = self.cash[row] * (WINDOW / interval - 1)
        elif interval >= 0:
            self._history[row] *= 1 - interval / WINDOW
        self._fetched_at[row] = visit.fetched_at
        self._pay(row)
        self._replay()

    def priorities(self, keys: Keys) -> Priorities:
        return self.slots.look_up(keys, self.cash)

    def importance(self, keys: Keys) -> Priorities:
        """Each URL's share of all the cash that has been held."""
        held = self._history + self.cash
        return self.slots.look_up(keys, held / held.sum())

    def hint(self, key: int, url: str, date: str = "", *, seed: bool = False) -> None:
        self.paid_by_virtual[self.rows([key])] |= seed

    def drop(self, key: int) -> None:
        if (row := self.slots.row(key)) is not None:
            self._store(row, np.zeros(0, np.int64), np.zeros(0))
            self.paid_by_virtual[row] = False
            self._pay(row)

    def rows(self, keys: list[int]) -> Rows:
        if self.slots.room < len(keys):
            self.forget(~highest(self.cash + self._history, CAPACITY // 2))
        return self.slots.lend(keys)

    def forget(self, rows: NDArray[np.bool_]) -> None:
        self.slots.keep(~rows)
        self.virtual_cash += self.cash[rows].sum()
        self.cash[rows], self._history[rows], self._fetched_at[rows], self.paid_by_virtual[rows] = 0, 0, np.nan, False
        for row in [row for row in self._payouts if rows[row]]:
            self._unstore(row)

    def _store(self, row: int, keys: Keys, shares: Priorities) -> None:
        self._unstore(row)
        self._payouts[row] = keys, shares
        self._stored_links += len(keys)
        while self._stored_links > MOST_STORED_LINKS:
            self._unstore(next(iter(self._payouts)))

    def _unstore(self, row: int) -> None:
        if row in self._payouts:
            self._stored_links -= len(self._payouts.pop(row)[0])

    def _pay(self, row: int) -> None:
        cash, self.cash[row] = self.cash[row], 0
        self._history[row] += cash
        keys, shares = self._payouts.get(row, (np.zeros(0, np.int64), np.zeros(0)))
        targets = self.slots.find(keys)
        payments = cash * shares[targets >= 0]
        self.cash[targets[targets >= 0]] += payments
        self.virtual_cash += cash - payments.sum()

    def _pay_from_virtual(self) -> None:
        paid = self.paid_by_virtual[: self.slots.extent]
        if count := np.count_nonzero(paid):
            self.cash[: len(paid)] += paid * (self.virtual_cash / count)
            self.virtual_cash = 0.0

    def _replay(self) -> None:
        """Move cash on until the richest page is one that waits."""
        for _ in range(MOST_REPLAYS):
            richest = int(self.cash[: self.slots.extent].argmax())
            if self.virtual_cash > self.cash[richest] * (1 + _ROUNDING):
                self._pay_from_virtual()
            elif richest in self._payouts or self._fetched_at[richest] >= 0:
                self._pay(richest)
            else:
                return
