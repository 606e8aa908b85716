"""Computes the numbers by which a block of text is judged: its own shape, its neighbours', and its boxes'.

Shallow text features follow Kohlschütter, Fankhauser and Nejdl, "Boilerplate Detection using Shallow Text Features"
(2010). We add the enclosing boxes, the names that the page gives them, and the blocks made from the same template.
The trees ask for features by name, so a feature whose meaning changes must take a new name, and be trained again.
"""

from collections.abc import Iterable
from itertools import repeat
from typing import Any

import numpy as np
from numpy.typing import NDArray

from gleanery.extract.hints import DOUBTFUL, Hint, cue
from gleanery.extract.layout import Layout
from gleanery.extract.metadata import GENRES, Claims

Floats = NDArray[np.float32]
Rows = dict[str, NDArray[Any]]
"""Features by name, each with one number for each block."""

_TRAILS_OFF, _NO_STOP, _COLON, _SENTENCE = range(4)
_ENDINGS = (
    dict.fromkeys('.!?。！？।؟"”’)', _SENTENCE) | dict.fromkeys(":：", _COLON) | dict.fromkeys("…»›→>]", _TRAILS_OFF)
)
_SHORTEST_PROSE = 60  # bytes
_NEIGHBOURHOODS = (2, 8)  # blocks on either side
_HINT_NAMES = [f"hint {name.lower()}" for name in Hint.__members__]
_TITLE, _HEADING, _MAIN = (list(Hint).index(hint) for hint in (Hint.TITLE, Hint.HEADING, Hint.MAIN))
_DOUBTFUL_ROWS = [list(Hint).index(hint) for hint in Hint(DOUBTFUL)]
_GROUP_NAMES = [
    f"group {level} {name}"
    for name in ("prose", "linked", "block size", "original", "sentences", "blocks", "alike", "gathered")
    for level in (1, 2, 3)
]
_PAGE_NAMES = [f"page {name}" for name in (*GENRES, "prose", "prose share", "best share", "blocks", "has main")]


class Features:
    """Describes the blocks of one page. A group is a box of several blocks; group 0 is the whole page."""

    def __init__(self, layout: Layout, claims: Claims) -> None:
        self._layout, self._claims = layout, claims
        blocks = layout.blocks
        self._places = np.arange(len(blocks))
        self._chars = _row(map(len, blocks))
        self.sizes = _row(map(len, map(str.encode, blocks)))
        """In bytes, which are closer than characters to how much a text in any script says."""
        self.linked = np.minimum(_row(layout.linked) / self._chars, 1)
        """The share of each block that is in links."""
        self._endings = _row([_ENDINGS.get(block[-1], _NO_STOP) for block in blocks])
        self._cues = _row(map(cue, blocks))
        self._title_share = _row(map(claims.title.__contains__, blocks)) * self._chars / (len(claims.title) + 1)
        self._firsts = np.fromiter(map(dict[str, int]().setdefault, blocks, range(len(blocks))), np.intp)
        self._original = self._firsts == self._places

        self._hints = _hint_strengths(layout, self.sizes)
        self._doubt = self._hints[_DOUBTFUL_ROWS].max(axis=0)
        self._in_links = self.sizes * self.linked
        self._prose = (self.sizes - self._in_links) * ((self.sizes >= _SHORTEST_PROSE) & self._original)
        self._prose[self._doubt > 1] *= 0.1
        summed = [self.sizes, self._in_links, self._prose, self._original, self.sizes * (self._endings == _SENTENCE)]
        # Column i holds the sums over the blocks before block i.
        self._before = np.zeros((len(summed), len(blocks) + 1), np.float32)
        np.cumsum(np.array(summed), axis=1, out=self._before[:, 1:])
        self._all_size, self._all_prose = self._before[0, -1], self._before[2, -1] + 1
        self._nest()

    def table(self) -> tuple[tuple[str, ...], Floats]:
        """The features' names, and a table with one row for each of them and one column for each block."""
        named = self._own() | self._position() | self._template() | self._neighbours()
        page = np.array(self._page(), np.float32)[:, None].repeat(len(self.sizes), axis=1)
        table = np.concatenate([np.array([*named.values()], np.float32), self._hints, self._enclosing(), page])
        return (*named, *_HINT_NAMES, *_GROUP_NAMES, *_PAGE_NAMES), table

    def _nest(self) -> None:
        """Find the three groups nearest around each block, and the group that gathers most prose."""
        count = len(self.sizes)
        groups = [box for box in reversed(self._layout.boxes) if 1 < box.end - box.start < count]
        innermost, outer = [0] * count, [0]
        for number, group in enumerate(groups, 1):
            outer.append(innermost[group.start])
            innermost[group.start : group.end] = [number] * (group.end - group.start)
        inner, parents = np.array(innermost), np.array(outer)
        self._around = np.array([inner, parents[inner], parents[parents[inner]]])
        self._starts = np.array([0] + [group.start for group in groups])
        self._ends = np.array([count] + [group.end for group in groups])
        templates = ["", *(group.template for group in groups)]
        self._group_templates = np.fromiter(map(dict[str, int]().setdefault, templates, range(len(outer))), np.intp)
        self._group_sums = self._before[:, self._ends] - self._before[:, self._starts]
        # As in Readability, prose counts for its own group and half for the next.
        own, next_out = (np.bincount(level, self._prose, len(parents)) for level in self._around[:2])
        self._gathered = own + next_out / 2
        self._best = self._gathered.argmax()

    def _own(self) -> Rows:
        blocks = self._layout.blocks
        words = _row(map(str.count, blocks, repeat(" "))) + 1
        return {
            "size": self.sizes,
            "linked": self.linked,
            "words": words,
            "word length": self._chars / words,
            "commas": _row(map(str.count, blocks, repeat(","))) / words,
            "opens with letter": _row([block[0].isalpha() for block in blocks]),
            "is description": _row(map(str.startswith, blocks, repeat(self._claims.description[:40] or "\0"))),
            "ending": self._endings,
            "cue": self._cues,
            "title share": self._title_share,
            "original": self._original,
            "copies": np.bincount(self._firsts)[self._firsts],
            "doubt": self._doubt,
        }

    def _position(self) -> Rows:
        """Where a block stands: in the page, from the headline, from the best group, and under its heading."""
        places, starts, ends = self._places, self._starts, self._ends
        prose_before = self._before[2] / self._all_prose
        headline = (self._title_share + (self._hints[_TITLE] > 0) * 0.5).argmax()
        heading = np.maximum.accumulate(places * (self._hints[_HEADING] > 0))
        # The innermost group that holds the headline and a fair amount of prose.
        holds = (starts <= headline) & (headline < ends) & (self._group_sums[2] >= min(500, self._all_prose / 4))
        story = (holds * np.arange(len(holds))).argmax()
        return {
            "place": places / len(places),
            "prose before": prose_before[:-1],
            "prose from headline": prose_before[:-1] - prose_before[headline],
            "blocks from headline": places - headline,
            "in story": (starts[story] <= places) & (places < ends[story]),
            "in best group": (starts[self._best] <= places) & (places < ends[self._best]),
            "prose from best group": prose_before[:-1] - prose_before[ends[self._best]],
            "blocks from best group": places - starts[self._best],
            "blocks from heading": places - heading,
            "heading cue": self._cues[heading],
            "heading linked": self.linked[heading],
        }

    def _template(self) -> Rows:
        """What a block's kind is like: the blocks whose own box and nearest group come from the same templates."""
        own = [""] * len(self.sizes)
        for box in self._layout.boxes:
            if box.end - box.start == 1:
                own[box.start] = box.template
        numbers: dict[tuple[str, int], int] = {}
        pairs = zip(own, self._group_templates[self._around[0]].tolist(), strict=True)
        kinds = np.fromiter(map(numbers.setdefault, pairs, range(len(own))), np.intp)
        count, size, in_links, original = (
            np.bincount(kinds, values)[kinds] for values in (None, self.sizes, self._in_links, self._original)
        )
        return {
            "kind count": count,
            "kind share": size / self._all_size,
            "kind block size": size / count,
            "kind linked": in_links / size,
            "kind original": original / count,
        }

    def _neighbours(self) -> Rows:
        places, count = self._places, len(self._places)
        rows: Rows = {}
        for reach in _NEIGHBOURHOODS:
            start, end = (self._before[:3].take(places + step, axis=1, mode="clip") for step in (-reach, reach + 1))
            size, in_links, prose = end - start
            rows |= {f"linked within {reach}": in_links / size, f"prose within {reach}": prose}
        padded = np.full((3, count + 2), -1, np.float32)
        padded[:, 1:-1] = self.sizes, self.linked, self._hints[_HEADING]
        rows.update(zip(("previous size", "previous linked", "previous heading"), padded[:, :-2], strict=True))
        rows.update(zip(("next size", "next linked", "next heading"), padded[:, 2:], strict=True))
        return rows

    def _enclosing(self) -> Floats:
        """The rows of `_GROUP_NAMES`."""
        size, in_links, prose, original, sentences = self._group_sums
        count = self._ends - self._starts
        of_groups = [
            prose / self._all_prose,
            in_links / size,
            size / count,
            original / count,
            sentences / size,
            count,
            np.bincount(self._group_templates)[self._group_templates],
            self._gathered / (self._gathered[self._best] + 1),
        ]
        return np.array(of_groups, np.float32).take(self._around, axis=1).reshape(-1, len(self.sizes))

    def _page(self) -> list[float]:
        """The values of `_PAGE_NAMES`."""
        return [
            *self._claims.genres,
            self._all_prose,
            self._all_prose / self._all_size,
            self._gathered[self._best] / self._all_prose,
            len(self.sizes),
            bool(self._hints[_MAIN].any()),
        ]


def _row(values: Iterable[float]) -> Floats:
    return np.fromiter(values, np.float32)


def _hint_strengths(layout: Layout, sizes: Floats) -> Floats:
    """A row for each hint. Each box around a block adds from 1, if it holds the whole page, to 10, if it is tiny."""
    boxes = [box for box in layout.boxes if box.hints]
    masks = np.array([box.hints for box in boxes], "<i8")
    which, hints = np.divmod(np.unpackbits(masks.view(np.uint8), bitorder="little").view(np.bool_).nonzero()[0], 64)
    starts = np.array([box.start for box in boxes], np.intp)[which]
    ends = np.array([box.end for box in boxes], np.intp)[which]
    before = np.concatenate([[0], sizes.cumsum()])
    # Whole numbers, so that what a box adds at its start cancels exactly at its end.
    strengths = np.floor(10.5 - 9 * np.sqrt((before[ends] - before[starts]) / before[-1]))
    width = len(before)
    edges = np.concatenate([hints * width + starts, hints * width + ends])
    steps = np.bincount(edges, np.concatenate([strengths, -strengths]), len(_HINT_NAMES) * width)
    return steps.astype(np.float32).cumsum().reshape(-1, width)[:, :-1]
