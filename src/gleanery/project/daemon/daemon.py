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
from gleanery.errors import GleaneryError, UsageError
from gleanery.project.daemon.control import POLL_SECONDS, Command, Control
from gleanery.settings.schema import Settings
from gleanery.store.folder import Folder
from gleanery.store.snapshots import Manifest, Snapshots

if TYPE_CHECKING:
    from gleanery.crawl.crawler import Progress
    from gleanery.project.daemon.rounds import Rounds

log = logging.getLogger(__name__)

SHORTEST_REST, LONGEST_REST = 2, 1800
REST_AFTER_ERROR = 600

Phase = Literal["paused", "publishing", "crawling", "resting"]
"""A crawl publishes too, as it goes. `publishing` is what a paused daemon does when asked, or before it stops."""


class DaemonProblem(Struct, frozen=True):
    message: str
    is_loss: bool = False
    """A build was refused for the pages that it would lose, and can be forced."""


class DaemonState(Struct, frozen=True):
    phase: Phase
    problem: DaemonProblem | None
    """What ended the last round."""
    is_behind: bool
    """Something that it was asked to publish is not out yet."""
    options: CrawlOptions
    """With any values from the command line."""
    pages_per_second: float | None
    """Of the crawl that is going on."""


class Daemon:
    """It holds the project's lock while it works, and lets go of it while it rests. Any thread may steer it."""

    def __init__(self, folder: Folder, settings: Callable[[], Settings], refresh: bool = False) -> None:
        self._folder = folder
        self._control = Control(settings)
        self._refresh = refresh
        self._is_working = False
        self._problem: DaemonProblem | None = None
        self._done: Command | None = None

    @property
    def progress(self) -> "Progress | None":
        return self._control.progress

    @property
    def published(self) -> Manifest | None:
        return self._control.published

    @property
    def is_resting(self) -> bool:
        return not self._is_working and self._done == self._control.command()

    def standing(self) -> DaemonState:
        command = self._control.command()
        is_behind = self._control.owes(command)
        phase: Phase
        if command.crawl:
            phase = "resting" if self.is_resting else "crawling"
        else:
            phase = "publishing" if self._is_working or is_behind else "paused"
        problem = None if is_behind else self._problem
        pace = self.progress.pages_per_second if self.progress and phase == "crawling" else None
        return DaemonState(phase, problem, is_behind, command.settings.crawl, pace)

    def pause(self) -> None:
        """Stop crawling, and publish what has come in."""
        self._control.is_paused = True
        if self._is_working:
            self.publish()

    def resume(self) -> None:
        """Crawl now, whether it is paused or resting."""
        self._control.is_paused = False
        self.publish()

    def publish(self, force: bool = False) -> None:
        """Build with the present settings, even while paused. `force` accepts a large loss of pages, once."""
        self._control.ask(force)

    def stop(self) -> None:
        """Make `keep` return soon."""
        self._control.stopping.set()

    def keep(self) -> None:
        """Work until stopped. A round that fails is tried again later, so that search goes on meanwhile.

        Only the opening round's error is raised, and only if the call was wrong or there is nothing to serve.
        """
        is_opening = not self._control.is_paused
        while not self._control.stopping.is_set():
            command = self._control.command()
            due_at = self._work(command, is_opening) if command.crawl or self._control.owes(command) else None
            is_opening, self._done = False, command
            self._rest(command, due_at)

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
        from gleanery.project.daemon.rounds import Rounds

        return Rounds(self._folder, self._control, self._refresh)

    def _work(self, command: Command, is_opening: bool) -> float | None:
        """Gives the time at which more work is due."""
        from gleanery.indexer.loss_guard import LossError

        self._is_working, self._problem = True, None
        try:
            return self._rounds.work(command)
        except Exception as error:
            is_loss = isinstance(error, LossError)
            if is_opening and (isinstance(error, UsageError) or not Snapshots(self._folder.snapshots).current()):
                raise
            if isinstance(error, GleaneryError):
                log.warning("%s", error)
                self._problem = DaemonProblem(str(error), is_loss)
            else:  # a fault of ours must not leave a server that looks alive and takes no command
                log.exception("The round of crawling and building failed.")
                self._problem = DaemonProblem(
                    "The work stopped on a fault in Gleanery. The server's log has the details."
                )
            self._control.answer(command)
            return time.time() + REST_AFTER_ERROR
        finally:
            self._is_working = False

    def _rest(self, command: Command, due_at: float | None) -> None:
        wait = LONGEST_REST if due_at is None else min(max(due_at - time.time(), SHORTEST_REST), LONGEST_REST)
        wake_at = time.monotonic() + wait
        while time.monotonic() < wake_at and self._control.stands(command):
            self._control.stopping.wait(POLL_SECONDS)
