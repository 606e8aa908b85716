"""All that a reading depends on besides its record."""

from dataclasses import dataclass
from typing import TYPE_CHECKING

from gleanery import __version__

if TYPE_CHECKING:
    from gleanery.parse.parser import Parser

FORMAT = 1


@dataclass(frozen=True, slots=True)
class ParseConfig:
    max_links: int
    for_topics: bool

    @property
    def name(self) -> str:
        """Results of another configuration, or another release, are never used."""
        return f"{FORMAT}-{__version__}-{self.max_links}{'-topics' * self.for_topics}"

    def reader(self) -> "Parser":
        """Only worker processes pay for importing the parsers."""
        from gleanery.parse.parser import Parser

        return Parser(self.max_links, self.for_topics)
