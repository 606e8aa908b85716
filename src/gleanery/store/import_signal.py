"""Any process that imports leaves a signal, by which a daemon knows to build, even after a restart."""

import secrets
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

from gleanery.store.folder import Folder, replace_file


class ImportSignal:
    """Each signal is a new token. Times would not do: a snapshot may be dated after an import that it lacks."""

    def __init__(self, folder: Folder) -> None:
        self._latest, self._built = folder.state / "imported", folder.state / "imported.built"

    def send(self) -> None:
        replace_file(self._latest, secrets.token_hex(8).encode())

    def latest(self) -> bytes | None:
        return _read(self._latest)

    def built(self) -> bytes | None:
        """What was the `latest` as the last build to succeed began."""
        return _read(self._built)

    @contextmanager
    def building(self) -> Iterator[None]:
        latest = self.latest()
        yield
        if latest is not None:
            replace_file(self._built, latest)


def _read(path: Path) -> bytes | None:
    try:
        return path.read_bytes()
    except FileNotFoundError:
        return None
