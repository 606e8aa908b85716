"""All that a reading depends on besides its record."""

from dataclasses import dataclass
from typing import TYPE_CHECKING

from gleanery import __version__

if TYPE_CHECKING:
    from gleanery.reading.reader import Reader

FORMAT = 1


@dataclass(frozen=True, slots=True)
class Recipe:
    max_links: int
    for_topics: bool

    @property
    def name(self) -> str:
        """Readings made by another recipe, or another release, are never used."""
        return f"{FORMAT}-{__version__}-{self.max_links}{'-topics' * self.for_topics}"

    def reader(self) -> "Reader":
        """Only worker processes pay for importing the parsers."""
        from gleanery.reading.reader import Reader

        return Reader(self.max_links, self.for_topics)
