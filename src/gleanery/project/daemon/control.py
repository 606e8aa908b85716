"""What a daemon has been told to do, and how far it has got. Its own thread and the others meet only here."""

import threading
from collections.abc import Callable
from typing import TYPE_CHECKING, NamedTuple

from gleanery.settings.schema import Settings
from gleanery.store.snapshots import Manifest

if TYPE_CHECKING:
    from gleanery.crawl.crawler import Progress

POLL_SECONDS = 0.1


class Command(NamedTuple):
    """What one round is to do. It ends early if they change."""

    settings: Settings
    crawl: bool
    request: int
    """The number of the latest request to publish."""


class Control:
    def __init__(self, settings: Callable[[], Settings]) -> None:
        self.is_paused = False
        self.stopping = threading.Event()
        self.progress: Progress | None = None
        self.published: Manifest | None = None
        self._settings = settings
        self._asked = self._answered = self._forced = 0

    def command(self) -> Command:
        request = self._asked  # first, so that the settings hold every edit that came before the request
        return Command(self._settings(), not self.is_paused, request)

    def stands(self, command: Command) -> bool:
        return not self.stopping.is_set() and self.command() == command

    def ask(self, force: bool) -> None:
        if force:
            self._forced = self._asked + 1
        self._asked += 1

    def owes(self, command: Command) -> bool:
        return self._answered < command.request

    def is_forced(self, command: Command) -> bool:
        return self._answered < self._forced <= command.request

    def answer(self, command: Command) -> None:
        """A build has been made to these command, or has failed, or there is nothing to build."""
        self._answered = command.request
