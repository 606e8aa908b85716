"""What a keeper has been told to do, and how far it has got. Its own thread and the others meet only here."""

import threading
from collections.abc import Callable
from typing import TYPE_CHECKING, NamedTuple

from gleanery.settings.schema import Settings
from gleanery.store.snapshots import Manifest

if TYPE_CHECKING:
    from gleanery.crawl.crawler import Progress

POLL_SECONDS = 0.1


class Orders(NamedTuple):
    """What one round is to do. It ends early if they change."""

    settings: Settings
    crawl: bool
    request: int
    """The number of the latest request to publish."""


class Desk:
    def __init__(self, settings: Callable[[], Settings]) -> None:
        self.is_paused = False
        self.stopping = threading.Event()
        self.progress: Progress | None = None
        self.published: Manifest | None = None
        self._settings = settings
        self._asked = self._answered = self._forced = 0

    def orders(self) -> Orders:
        request = self._asked  # first, so that the settings hold every edit that came before the request
        return Orders(self._settings(), not self.is_paused, request)

    def stands(self, orders: Orders) -> bool:
        return not self.stopping.is_set() and self.orders() == orders

    def ask(self, force: bool) -> None:
        if force:
            self._forced = self._asked + 1
        self._asked += 1

    def owes(self, orders: Orders) -> bool:
        return self._answered < orders.request

    def is_forced(self, orders: Orders) -> bool:
        return self._answered < self._forced <= orders.request

    def answer(self, orders: Orders) -> None:
        """A build has been made to these orders, or has failed, or there is nothing to build."""
        self._answered = orders.request
