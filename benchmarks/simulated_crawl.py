"""A crawl of pages that are parsed already, with the real strategies and no network."""

from collections import deque
from collections.abc import Iterator, Mapping, Sequence

import numpy as np

from benchmarks.labelled_webs import Web
from gleanery.frontier.host_queue import NEXT_UP
from gleanery.frontier.queues import lag
from gleanery.strategies.focus import Focus, Visit

IN_FLIGHT = 8
NOW = 1_800_000_000.0


class SimulatedCrawl:
    """Like the real one, it has several pages in flight and rescores ever less often. It has no tolerance limit."""

    def __init__(self, web: Web, focus: Focus, seeds: Sequence[int], sitemap: Mapping[int, str] = {}) -> None:
        self._web, self._focus = web, focus
        self._seeds = [web.keys[seed] for seed in seeds]
        self.waiting: dict[int, None] = {}
        self._seen = set(self._seeds)
        for seed in seeds:
            focus.hint(web.keys[seed], web.pages[seed].url, seed=True)
        for number, date in sitemap.items():
            focus.hint(web.keys[number], web.pages[number].url, date)
            self._queue([web.keys[number]])

    def __iter__(self) -> Iterator[int]:
        """The pages' numbers, in the order in which they are fetched."""
        in_flight, next_up, fetched = deque(self._seeds), deque[int](), 0
        while in_flight:
            key = in_flight.popleft()
            if (number := self._web.by_key.get(key)) is None:
                self._focus.drop(key)
            else:
                self._visit(number, depth=int(key not in self._seeds))
                fetched += 1
                yield number
            while len(in_flight) < min(IN_FLIGHT, 1 + lag(fetched)) and self.waiting:
                if not next_up:
                    keys = np.fromiter(self.waiting, np.int64)
                    order = np.argsort(-np.nan_to_num(self._focus.priorities(keys)), kind="stable")
                    next_up.extend(keys[order[: 1 + min(lag(fetched), NEXT_UP)]].tolist())
                in_flight.append(next_up.popleft())
                del self.waiting[in_flight[-1]]

    def _visit(self, number: int, depth: int) -> None:
        web = self._web
        page, link_keys = web.pages[number], web.link_keys[number]
        self._focus.visit(Visit(web.keys[number], page, web.features[number], depth, NOW, page.links, link_keys))
        self._queue(link_keys.tolist())

    def _queue(self, keys: list[int]) -> None:
        new = [key for key in keys if key not in self._seen]
        self._seen.update(new)
        self.waiting.update(dict.fromkeys(new))
