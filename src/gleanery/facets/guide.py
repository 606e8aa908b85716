"""Which links should the crawler fetch first, or last, for the sake of the filters?"""

from collections.abc import Mapping
from enum import Enum

from gleanery.records import Page


class Advice(Enum):
    FIRST = "first"
    LAST = "last"


class Guide:
    def __init__(self, focused: bool = False) -> None:
        self._focused = focused

    def advise(self, page: Page, on_topic: bool) -> Mapping[str, Advice]:
        """Advice on some of the page's links."""
        return {}
