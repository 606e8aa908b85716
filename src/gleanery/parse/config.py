"""The configuration is all that the result of parsing depends on, besides the record."""

from dataclasses import dataclass, field
from functools import partial
from typing import TYPE_CHECKING

from gleanery.parse.versions import code_version

if TYPE_CHECKING:
    from gleanery.parse.parser import Parser

_LATER_STAGES = ("parse.facts", "parse.config", "parse.parser")


@dataclass(frozen=True, slots=True)
class ParseConfig:
    """These are the two stages' settings and code versions, which travel with tasks so that a cluster agrees."""

    max_links: int
    for_topics: bool
    extraction_code: str = field(default_factory=partial(code_version, "parse.extraction", _LATER_STAGES))
    analysis_code: str = field(default_factory=partial(code_version, "parse.analysis"))

    @property
    def extraction_version(self) -> str:
        return f"{self.extraction_code}-{self.max_links}"

    @property
    def analysis_version(self) -> str:
        return f"{self.analysis_code}{'-topics' * self.for_topics}"

    def parser(self) -> "Parser":
        """Only worker processes pay for importing the parsers."""
        from gleanery.parse.parser import Parser

        return Parser(self.max_links, self.for_topics)
