"""A daemon keeps a live engine current without attention: it works a round, rests, and works again."""

import logging
import threading
import time
from collections.abc import Callable, Iterator
from contextlib import ExitStack, contextmanager
from functools import cached_property
from typing import TYPE_CHECKING, Literal

from msgspec import Struct

from gleanery.crawl.options import CrawlOptions
from gleanery.errors import GleaneryError, NothingToIndexError, UsageError
from gleanery.project.daemon.control import POLL_SECONDS, Command, Control
from gleanery.project.daemon.problems import DaemonProblem, ProblemFile
from gleanery.settings.schema import Settings
from gleanery.store.folder import Folder
from gleanery.store.snapshots import Manifest, Snapshots

if TYPE_CHECKING:
    from gleanery.crawl.progress import Progress
    from gleanery.project.daemon.rounds import Rounds

log = logging.getLogger(__name__)

SHORTEST_REST, LONGEST_REST = 2, 1800
REST_AFTER_ERROR = 600

Phase = Literal["paused", "publishing", "crawling", "resting"]
"""A crawl publishes too, as it goes. `publishing` is a build with no crawl."""


class DaemonState(Struct, frozen=True):
    """This is what a daemon is doing at one moment."""

    phase: Phase
    is_paused: bool
    problem: DaemonProblem | None
    """What ended the last round."""
    is_behind: bool
    """A correction or an import is not published yet."""
    options: CrawlOptions
    """With any values from the command line."""
    pages_per_second: float | None
    """Of the crawl that is going on."""


class Daemon:
    """A daemon holds the project's lock while it works, and lets go of it while it rests. Any thread may steer it."""

    def __init__(
        self, folder: Folder, settings: Callable[[], Settings], refresh: bool = False, cluster: str | None = None
    ) -> None:
        self._folder, self._refresh, self._cluster = folder, refresh, cluster
        self._control = Control(folder, settings)
        self._problem = ProblemFile(folder)
        self._is_working = False
        self._done: Command | None = None
        self._resources = ExitStack()

    @property
    def progress(self) -> "Progress | None":
        return self._control.progress

    @property
    def published(self) -> Manifest | None:
        return self._control.published

    @property
    def is_resting(self) -> bool:
        return not self._is_working and self._done == self._control.command()

    def state(self) -> DaemonState:
        command = self._control.command()
        is_behind = self._control.owes(command) or self._control.imports.are_due()
        phase: Phase
        if command.crawl and not self.is_resting:
            phase = "crawling"
        elif self._is_working or is_behind:
            phase = "publishing"
        else:
            phase = "resting" if command.crawl else "paused"
        problem = None if is_behind or self._is_working else self._problem.get()
        pace = self.progress.pages_per_second if self.progress and phase == "crawling" else None
        return DaemonState(phase, not command.crawl, problem, is_behind, command.settings.crawl, pace)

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
        with self._resources:
            while not self._control.stopping.is_set():
                command = self._control.command()
                due_at = self._work(command, is_opening) if command.crawl or self._control.owes(command) else None
                is_opening, self._done = False, command
                self._rest(command, due_at)

    @contextmanager
    def in_background(self) -> Iterator[None]:
        """Work in a thread for as long as the block runs."""
        thread = threading.Thread(target=self.keep, daemon=True)
        thread.start()
        try:
            yield
        finally:
            self.stop()
            thread.join()

    @cached_property
    def _rounds(self) -> "Rounds":
        """A server that is never given work does not load the crawler."""
        from gleanery.project.daemon.rounds import Rounds

        return self._resources.enter_context(Rounds(self._folder, self._control, self._refresh, self._cluster))

    def _work(self, command: Command, is_opening: bool) -> float | None:
        """Give the time at which more work is due."""
        self._is_working = True
        try:
            due_at = self._rounds.work(command)
            self._problem.set(None)
        except Exception as error:
            if is_opening and (isinstance(error, UsageError) or not Snapshots(self._folder.snapshots).current()):
                raise
            self._note(error)
            self._control.answer(command)
            due_at = time.time() + REST_AFTER_ERROR
        finally:
            self._is_working = False
        return due_at

    def _rest(self, command: Command, due_at: float | None) -> None:
        """Imports are published meanwhile, and start no crawl."""
        wait = LONGEST_REST if due_at is None else min(max(due_at - time.time(), SHORTEST_REST), LONGEST_REST)
        wake_at = time.monotonic() + wait
        if self._control.is_build_overdue():
            self._publish_imports(command)
        while time.monotonic() < wake_at and self._control.is_current(command):
            if self._control.imports.are_due():
                self._publish_imports(command)
            else:
                if self.published or self._control.expects_pushes():
                    self._rounds.idle()
                self._control.stopping.wait(POLL_SECONDS)

    def _publish_imports(self, command: Command) -> None:
        try:
            self._rounds.publish_imports(command)
        except Exception as error:
            self._note(error)

    def _note(self, error: Exception) -> None:
        from gleanery.indexer.loss_guard import LossError

        self._control.imports.put_off()
        if isinstance(error, GleaneryError):
            log.warning("%s", error)
            is_loss, is_empty = isinstance(error, LossError), isinstance(error, NothingToIndexError)
            self._problem.set(DaemonProblem(str(error), "loss" if is_loss else "empty" if is_empty else "other"))
        else:  # a fault of ours must not leave a server that looks alive and takes no command
            log.error("The round of crawling and building failed.", exc_info=error)
            self._problem.set(
                DaemonProblem("The work stopped on a fault in Gleanery. The server's log has the details.")
            )
