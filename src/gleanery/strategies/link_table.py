"""Hold all that is known of the URLs near a crawl, in bounded memory."""

from collections.abc import Sequence
from itertools import compress

import numpy as np

from gleanery.records import Link
from gleanery.strategies.inlinks import Step
from gleanery.strategies.link_vectors import TextVectors
from gleanery.strategies.names import NameWords, name
from gleanery.strategies.online_model import OnlineModel
from gleanery.strategies.prejudgement import prejudge
from gleanery.strategies.slots import Rows, Slots, highest
from gleanery.strategies.strategy import Visit
from gleanery.topic.definition import Topic

CAPACITY = 30_000
MOST_LINKS = 200_000
_CONTEXT_REACH = 100
_CONTEXTS_PER_URL = 4
_CONTEXTS_PER_PAGE = 200


class LinkTable:
    """The latest fetched pages and the URLs that they link to, each with a row of the arrays here."""

    def __init__(self, topics: Sequence[Topic]) -> None:
        self.slots = Slots(CAPACITY)
        self.names, self.contexts = TextVectors(CAPACITY), TextVectors(CAPACITY)
        self.name_words = NameWords(CAPACITY, topics)
        self.online_model = OnlineModel(CAPACITY)
        self.fetched = np.zeros(CAPACITY, bool)
        self.parents = np.zeros(CAPACITY, np.float32)
        self.relevance = np.zeros((len(topics), CAPACITY), np.float32)
        self.prejudged = np.zeros(CAPACITY, np.float32)
        self.chance = np.zeros(CAPACITY, np.float32)
        self.steps: list[Step] = []
        self.links = 0
        self.generation = 0
        """Rises whenever rows are taken back."""
        self._unnamed: dict[int, Link] = {}
        self._from_english = np.zeros(CAPACITY, bool)
        self._changed = np.zeros(CAPACITY, bool)

    def add_page(self, visit: Visit) -> Step:
        links = visit.links[: CAPACITY // 4]
        keys = [visit.key, *visit.link_keys[: len(links)].tolist()]
        rows = self._rows(keys, [Link(visit.page.url, visit.page.title), *links])
        step = Step(int(rows[0]), rows[1:])
        self.steps.append(step)
        self.links += len(links)
        self.fetched[step.row] = True
        self.parents[step.targets] += 1
        self._from_english[rows] = is_english = visit.page.lang == "en"

        waiting = (~self.fetched[step.targets]).tolist()
        contexts_left = _CONTEXTS_PER_PAGE
        for row, link in compress(zip(step.targets.tolist(), links, strict=True), waiting):
            self._changed[row] = True
            # One link in the text redeems a URL that is in the menu too.
            if self.prejudged[row] < 1:
                self.prejudged[row] = max(self.prejudged[row], prejudge(link))
            if link.offset >= 0 and contexts_left and self.contexts.counts[row] < _CONTEXTS_PER_URL:
                self.contexts.add(row, visit.page.context(link, _CONTEXT_REACH), is_english)
                contexts_left -= 1
        return step

    def add_url(self, key: int, url: str) -> None:
        rows = self._rows([key], [Link(url)])
        self.prejudged[rows], self._changed[rows] = 1, True

    def take_changed(self) -> Rows:
        """The URLs of which more is known than at the last call. New ones are named here, many at a time."""
        if self._unnamed:
            rows, links = np.fromiter(self._unnamed, np.intp), list(self._unnamed.values())
            names = list(map(name, links))
            for named in zip(self._unnamed, names, self._from_english[rows].tolist(), strict=True):
                self.names.add(*named)
            self.name_words.note(rows, names)
            self.online_model.note(rows, links)
            self._unnamed.clear()
        self.names.settle()
        self.contexts.settle()
        changed = np.flatnonzero(self._changed)
        self._changed[changed] = False
        return changed

    def _rows(self, keys: list[int], links: Sequence[Link]) -> Rows:
        if self.slots.room < len(keys) or self.links > MOST_LINKS or len(self.steps) > CAPACITY:
            self._forget()
        rows = self.slots.lend(keys)
        for row, link in compress(zip(rows.tolist(), links, strict=True), (self.names.counts[rows] == 0).tolist()):
            self._unnamed.setdefault(row, link)
        return rows

    def _forget(self) -> None:
        """Free a quarter of the rows. A URL that is forgotten keeps the priority that the frontier has stored."""
        self.contexts.settle()
        kept = highest(self.chance * ~self.fetched, CAPACITY // 5)
        linked = np.zeros(CAPACITY, bool)
        self.links = rows = 0
        for age, step in enumerate(reversed(self.steps)):
            rows += 1 + int(np.count_nonzero(~linked[step.targets]))
            if rows > CAPACITY // 2 or self.links > MOST_LINKS // 2:
                del self.steps[: len(self.steps) - age]
                break
            linked[step.row] = linked[step.targets] = True
            self.links += len(step.targets)
        kept |= linked
        self.slots.keep(kept)
        tables = (self.names.counts, self.contexts.counts, self.fetched, self.relevance, self.prejudged, self.chance)
        for table in (*tables, self.parents, self._changed, self._from_english):
            table[..., ~kept] = 0
        self._unnamed = {row: link for row, link in self._unnamed.items() if kept[row]}
        self.generation += 1
