"""A daemon's own thread and those that steer it meet only here."""

import threading
from collections.abc import Callable
from typing import TYPE_CHECKING, NamedTuple

from msgspec.structs import replace

from gleanery.project.daemon.imports import OwedImports
from gleanery.serve_options import ServeOptions
from gleanery.settings.schema import Settings
from gleanery.store.folder import Folder
from gleanery.store.snapshots import Manifest, Snapshots

if TYPE_CHECKING:
    from gleanery.crawl.progress import Progress

POLL_SECONDS = 0.1


class Command(NamedTuple):
    """A command says what one round is to do. The round ends early if the command changes."""

    settings: Settings
    crawl: bool
    request: int
    """The number of the latest request to publish."""


class Control:
    """The control holds what a daemon has been told to do, and how far it has got."""

    def __init__(self, folder: Folder, settings: Callable[[], Settings]) -> None:
        self.is_paused = False
        self.stopping = threading.Event()
        self.progress: Progress | None = None
        self.published: Manifest | None = None
        self.imports = OwedImports(folder)
        self._settings = settings
        self._asked = self._answered = self._forced = 0
        self._write_token = folder.state / "write.token"
        self._snapshots = Snapshots(folder.snapshots)

    def command(self) -> Command:
        request = self._asked  # first, so that the settings hold every edit that came before the request
        # How the server looks and whom it admits are no reason to start a round again.
        serve = ServeOptions(shards=(settings := self._settings()).serve.shards)
        return Command(replace(settings, serve=serve), not self.is_paused, request)

    def is_current(self, command: Command) -> bool:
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
        """Note that a build has been made to this command, or has failed, or that there is nothing to build."""
        self._answered = command.request

    def expects_pushes(self) -> bool:
        """Nobody can push until the token for it has been asked for."""
        return self._write_token.exists()

    def is_build_overdue(self) -> bool:
        """Whether a purge was cut short, or the next change would have to wait for a full build."""
        current = self._snapshots.current()
        if (served := self._snapshots.manifests().get(current) if current else None) is None:
            return False
        return served.is_interim or (served.is_overdue and bool(self.published or self.expects_pushes()))
