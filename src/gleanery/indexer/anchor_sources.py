"""Remember which pages gave each anchor, so that an update can take back the words of a deleted one.

Counting every giver would mean following every changed link. So an anchor has just two witnesses, the givers with the
lowest and the highest URL key, and goes when both are deleted. At worst it goes too soon, until the next full build.
"""

from collections import defaultdict

import numpy as np
from msgspec import Struct, field
from msgspec.structs import replace

from gleanery.index.arrays import isin, joined
from gleanery.indexer.anchors import ANCHOR_LINE, line_hash
from gleanery.indexer.corpus import Keys
from gleanery.indexer.shared import Shared
from gleanery.parse.cache import Rows
from gleanery.store.files import Store


class AnchorSources(Struct, frozen=True):
    """This says where the anchors in the index came from, and which of them no longer stand."""

    lines: list[Shared] = []
    """An `ANCHOR_LINE` for each. They are read only after a deletion."""
    deleted: Keys = field(default_factory=lambda: np.zeros(0, np.int64))
    """The pages that have been deleted since the last full build."""
    struck: Rows = field(default_factory=lambda: np.zeros(0, ANCHOR_LINE))
    """The lines that went with them."""
    owed: Keys = field(default_factory=lambda: np.zeros(0, np.int64))
    """The pages that are still indexed with such a line."""

    def after_deleting(self, keys: Keys, store: Store) -> "AnchorSources":
        """The pages that were `owed` have been indexed again by now."""
        deleted, struck = np.union1d(self.deleted, keys), []
        for lines in (each.load(store, np.ndarray) for each in self.lines if len(keys)):
            given = lines[isin(lines["first"], keys) | isin(lines["last"], keys)]
            struck.append(given[isin(given["first"], deleted) & isin(given["last"], deleted)])
        owed = np.setdiff1d(joined(struck, ANCHOR_LINE)["target"], keys)
        return AnchorSources(self.lines, deleted, joined([self.struck, *struck], ANCHOR_LINE), owed)

    def with_lines(self, more: list[Shared], store: Store) -> "AnchorSources":
        """Each update adds some, so those that are too small for files of their own are made into one."""
        every = [*self.lines, *more]
        small = joined([each.load(store, np.ndarray) for each in every if not each.name], ANCHOR_LINE)
        return replace(self, lines=[*(each for each in every if each.name), Shared.of(small, store)])

    def struck_from(self, keys: Keys) -> dict[int, set[int]]:
        """For those of some pages that have lost any anchors, the hashes of these."""
        found, own = defaultdict(set), self.struck[isin(self.struck["target"], keys)]
        for key, anchor in zip(own["target"].tolist(), own["anchor"].tolist(), strict=True):
            found[key].add(anchor)
        return dict(found)


def without(anchors: str, struck: set[int] | None) -> str:
    return "\n".join(line for line in anchors.split("\n") if line_hash(line) not in struck) if struck else anchors
