"""Keep a live engine current without attention: work a round, rest, and work again. The console steers it."""

import logging
import threading
import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from functools import cached_property
from typing import TYPE_CHECKING, Literal

from msgspec import Struct

from gleanery.crawl.options import CrawlOptions
from gleanery.errors import GleaneryError
from gleanery.project.orders import POLL_SECONDS, Desk, Orders
from gleanery.settings.schema import Settings
from gleanery.store.folder import Folder
from gleanery.store.snapshots import Manifest, Snapshots

if TYPE_CHECKING:
    from gleanery.crawl.crawler import Progress
    from gleanery.project.rounds import Rounds

log = logging.getLogger(__name__)

SHORTEST_REST, LONGEST_REST = 2, 1800
REST_AFTER_ERROR = 600

Phase = Literal["paused", "publishing", "crawling", "resting"]
"""A crawl publishes too, as it goes. `publishing` is what a paused keeper does when asked, or before it stops."""


class Problem(Struct, frozen=True):
    message: str
    is_loss: bool = False
    """A build was refused for the pages that it would lose, and can be forced."""


class Standing(Struct, frozen=True):
    phase: Phase
    problem: Problem | None
    """What ended the last round."""
    is_behind: bool
    """Something that it was asked to publish is not out yet."""
    options: CrawlOptions
    """With any values from the command line."""
    pages_per_second: float | None
    """Of the crawl that is going on."""


class Keeper:
    """It holds the project's lock while it works, and lets go of it while it rests. Any thread may steer it."""

    def __init__(self, folder: Folder, settings: Callable[[], Settings], refresh: bool = False) -> None:
        self._folder = folder
        self._desk = Desk(settings)
        self._refresh = refresh
        self._is_working = False
        self._problem: Problem | None = None
        self._done: Orders | None = None

    @property
    def progress(self) -> "Progress | None":
        return self._desk.progress

    @property
    def published(self) -> Manifest | None:
        return self._desk.published

    @property
    def is_resting(self) -> bool:
        return not self._is_working and self._done == self._desk.orders()

    def standing(self) -> Standing:
        orders = self._desk.orders()
        is_behind = self._desk.owes(orders)
        phase: Phase
        if orders.crawl:
            phase = "resting" if self.is_resting else "crawling"
        else:
            phase = "publishing" if self._is_working or is_behind else "paused"
        problem = None if is_behind else self._problem
        pace = self.progress.pages_per_second if self.progress and phase == "crawling" else None
        return Standing(phase, problem, is_behind, orders.settings.crawl, pace)

    def pause(self) -> None:
        """Stop crawling, and publish what has come in."""
        self._desk.is_paused = True
        if self._is_working:
            self.publish()

    def resume(self) -> None:
        """Crawl now, whether it is paused or resting."""
        self._desk.is_paused = False
        self.publish()

    def publish(self, force: bool = False) -> None:
        """Build with the present settings, even while paused. `force` accepts a large loss of pages, once."""
        self._desk.ask(force)

    def stop(self) -> None:
        """Make `keep` return soon."""
        self._desk.stopping.set()

    def keep(self) -> None:
        """Until stopped. An error in the opening round is raised; a later one is logged, and the round tried again."""
        is_opening = not self._desk.is_paused
        while not self._desk.stopping.is_set():
            orders = self._desk.orders()
            due_at = self._work(orders, is_opening) if orders.crawl or self._desk.owes(orders) else None
            is_opening, self._done = False, orders
            self._rest(orders, due_at)

    @contextmanager
    def in_background(self) -> Iterator[None]:
        """Keep from a thread for as long as the block runs."""
        thread = threading.Thread(target=self.keep, daemon=True)
        thread.start()
        try:
            yield
        finally:
            self.stop()
            thread.join()

    @cached_property
    def _rounds(self) -> "Rounds":
        """A server that is never told to crawl does not load the crawler."""
        from gleanery.project.rounds import Rounds

        return Rounds(self._folder, self._desk, self._refresh)

    def _work(self, orders: Orders, is_opening: bool) -> float | None:
        """Gives the time at which more work is due."""
        from gleanery.build.loss import LossError

        self._is_working, self._problem = True, None
        try:
            return self._rounds.work(orders)
        except Exception as error:
            is_loss = isinstance(error, LossError)
            if is_opening and not (is_loss and Snapshots(self._folder.snapshots).current()):
                raise
            if isinstance(error, GleaneryError):
                log.warning("%s", error)
                self._problem = Problem(str(error), is_loss)
            else:  # a fault of ours must not leave a server that looks alive and takes no orders
                log.exception("The round of crawling and building failed.")
                self._problem = Problem("The work stopped on a fault in Gleanery. The server's log has the details.")
            self._desk.answer(orders)
            return time.time() + REST_AFTER_ERROR
        finally:
            self._is_working = False

    def _rest(self, orders: Orders, due_at: float | None) -> None:
        wait = LONGEST_REST if due_at is None else min(max(due_at - time.time(), SHORTEST_REST), LONGEST_REST)
        wake_at = time.monotonic() + wait
        while time.monotonic() < wake_at and self._desk.stands(orders):
            self._desk.stopping.wait(POLL_SECONDS)
