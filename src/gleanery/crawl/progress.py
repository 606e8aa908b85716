"""Say how a crawl is going, and why it ended."""

from dataclasses import dataclass
from enum import StrEnum

from gleanery.records import Rejection


class Ending(StrEnum):
    """Why a crawl ended. The values are stored, and appear in `status --json`."""

    DONE = "nothing due"
    PAGE_BUDGET = "page budget"
    TIME_BUDGET = "time budget"
    LOW_HARVEST = "low harvest"
    STOPPED = "stopped"


@dataclass(frozen=True, slots=True)
class Progress:
    """The counts of a crawl, at one moment of it."""

    fetched: int
    """The project's live pages, from all its crawls."""
    on_topic: int
    new_pages: int
    """Those that this crawl has added."""
    seconds: float
    hosts: int
    """The hosts that have answered in this crawl."""
    troubles: tuple[tuple[str, Rejection], ...]
    """The hosts that are set aside, and why."""
    ending: Ending | None = None
    """None while the crawl goes on."""

    @property
    def pages_per_second(self) -> float:
        return self.new_pages / max(self.seconds, 1e-3)
