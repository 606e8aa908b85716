"""An import that has been acknowledged is owed a build, however often that fails or the daemon restarts."""

from time import monotonic

from gleanery.store.folder import Folder
from gleanery.store.import_signal import ImportSignal

FIRST_WAIT, LONGEST_WAIT = 2, 600


class OwedImports:
    """This tells a daemon when to build for the sake of imports."""

    def __init__(self, folder: Folder) -> None:
        self.signal = ImportSignal(folder)
        self._settled = self._tried = self.signal.built()
        self._wait = self._retry_at = 0.0

    def are_due(self) -> bool:
        latest = self.signal.latest()
        return latest not in (None, self._settled) and (latest != self._tried or monotonic() >= self._retry_at)

    def settle(self, latest: bytes | None) -> None:
        """A build has published the imports up to this signal, or has refused to, and would again."""
        self._settled, self._wait = latest, 0

    def put_off(self) -> None:
        """The work has failed for a cause that may pass, such as an outage. A new import still gets a try at once."""
        self._wait = min(max(2 * self._wait, FIRST_WAIT), LONGEST_WAIT)
        self._tried, self._retry_at = self.signal.latest(), monotonic() + self._wait
