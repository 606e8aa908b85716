"""The numbers by which a block of text is judged: its own shape, its neighbours', and that of the boxes around it.

Shallow text features follow Kohlschütter, Fankhauser and Nejdl, "Boilerplate Detection using Shallow Text Features"
(2010). We add the enclosing boxes, the names that the page gives them, and the blocks made from the same template.
Every array here has one column for each block, or for each group: a box of several blocks.
"""

from itertools import repeat

import numpy as np
from msgspec import Struct
from numpy.typing import NDArray

from gleanery.extract.hints import Hint
from gleanery.extract.layout import Layout

Floats = NDArray[np.float32]
Indices = NDArray[np.intp]

GENRES = ("Article", "Product", "Discussion", "List")

_CUES = (
    ("© ", "© 2", "©20", "copyright", "all rights", "powered by", "privacy", "terms", "we use cookies", "this site", "this website"),
    ("related", "you may", "you might", "more ", "recommended", "popular", "trending", "similar", "recent", "latest",
     "also ", "customers ", "most ", "read next", "up next", "explore", "tags", "categories"),
    ("comments", "leave a", "responses", "add a comment", "reviews", "customer reviews", "about the author"),
    ("share", "follow", "subscribe", "sign ", "log in", "login", "join", "newsletter", "click", "contact", "get ",
     "download", "email", "tweet", "facebook", "twitter", "advertisement", "sponsored"),
    ("read ", "see ", "view ", "learn more", "show ", "add to", "shop ", "buy ", "reply", "quote", "like", "report",
     "edit", "copy", "next", "prev", "back to", "skip", "close", "load", "watch", "quick "),
    ("by ", "posted", "published", "updated", "last ", "written", "photo", "image", "source", "credit", "joined"),
)  # fmt: skip
"""How boilerplate often begins in English. Other languages do without."""
_CUE_OF_WORD: dict[str, list[tuple[str, int]]] = {}
for _number, _phrases in enumerate(_CUES, 1):
    for _phrase in _phrases:
        _CUE_OF_WORD.setdefault(_phrase[:3].capitalize(), []).append((_phrase, _number))
_ENDINGS = dict.fromkeys('.!?。！？।؟"”’)', 3) | dict.fromkeys(":：", 2) | dict.fromkeys("…»›→>]", 0)
_SHORTEST_PROSE = 60  # bytes
_HEADING_ROW, _TITLE_ROW = (hint.bit_length() - 1 for hint in (Hint.HEADING, Hint.TITLE))
_DOUBTFUL_ROWS = [
    hint.bit_length() - 1
    for hint in Hint.ASIDE
    | Hint.POPUP
    | Hint.UNDISPLAYED
    | Hint.RELATED
    | Hint.COMMENT
    | Hint.FIGURE
    | Hint.REVIEW
    | Hint.BOTTOM
    | Hint.CAPTION
]


class Claims(Struct, frozen=True):
    """What a page's head says that helps to find its main text."""

    title: str
    description: str
    genres: tuple[bool, ...]
    """For each of `GENRES`, whether the page declares itself one."""


class Shape:
    """How a page's blocks nest, and the sums over that nesting which both rounds of judging need."""

    def __init__(self, layout: Layout) -> None:
        count = len(layout.blocks)
        self.sizes = np.fromiter(map(len, map(str.encode, layout.blocks)), np.float32, count)
        groups = [box for box in reversed(layout.boxes) if 1 < box.end - box.start < count]
        inner = np.zeros(count, np.intp)
        parents = [0]
        for number, group in enumerate(groups, 1):
            parents.append(inner[group.start])
            inner[group.start : group.end] = number
        self.parents = np.array(parents)
        self.starts = np.array([0] + [group.start for group in groups])
        self.ends = np.array([count] + [group.end for group in groups])
        outer = self.parents[inner]
        self.around = np.array([inner, outer, self.parents[outer]])
        """The three groups nearest around each block. Group 0 is the whole page."""

        own = [0] * count
        for box in layout.boxes:
            if box.end - box.start == 1:
                own[box.start] = box.template + 1
        group_templates = np.array([0] + [group.template + 1 for group in groups])
        kinds = np.array(own) * (len(layout.boxes) + 1) + group_templates[inner]
        self.kinds = np.unique(kinds, return_inverse=True)[1]
        """Equal for blocks whose own box and nearest group come from the same templates."""
        self.twins = np.bincount(group_templates)[group_templates]
        """For each group, how many share its template."""

        places = np.arange(count)
        self.reach = [(np.maximum(places - width, 0), np.minimum(places + width + 1, count)) for width in (2, 8)]

    def by_kind(self, values: Floats) -> Floats:
        """For each block, the sum of the values over all blocks of its kind."""
        return np.bincount(self.kinds, values)[self.kinds].astype(np.float32)


def running_sums(rows: list[Floats]) -> Floats:
    """Column i holds each row's sum over the blocks before block i."""
    sums = np.zeros((len(rows), len(rows[0]) + 1), np.float32)
    np.cumsum(rows, axis=1, out=sums[:, 1:])
    return sums


def shifted(rows: Floats) -> Floats:
    """The rows as they are for the block before, and then for the block after."""
    both = np.full((2 * len(rows), rows.shape[1]), -1, np.float32)
    both[: len(rows), 1:], both[len(rows) :, :-1] = rows[:, :-1], rows[:, 1:]
    return both


def describe(layout: Layout, shape: Shape, claims: Claims) -> Floats:
    """One row for each feature and one column for each block."""
    blocks, sizes = layout.blocks, shape.sizes
    count = len(blocks)
    places = np.arange(count)
    first_seen = dict(zip(reversed(blocks), range(count - 1, -1, -1), strict=True))
    opening = claims.description[:40] or "\0"
    chars, linked, words, commas, ending, cue, original, in_title, described = own = np.array(
        [
            list(map(len, blocks)),
            layout.linked,
            list(map(str.count, blocks, repeat(" "))),
            list(map(str.count, blocks, repeat(","))),
            [_ENDINGS.get(block[-1], 1) for block in blocks],
            [_cue(block) if block[:3] in _CUE_OF_WORD else 0 for block in blocks],
            list(map(first_seen.__getitem__, blocks)),
            list(map(claims.title.__contains__, blocks)),
            list(map(str.startswith, blocks, repeat(opening))),
        ],
        np.float32,
    )
    copies = np.bincount(original.astype(np.intp))[original.astype(np.intp)]
    original[:] = original == places
    linked[:] = np.minimum(linked / chars, 1)
    in_title *= chars / (len(claims.title) + 1)
    commas /= words + 1
    chars /= words + 1
    in_links = sizes * linked
    hints = _hints(layout, np.concatenate([[0], sizes.cumsum()]))
    doubt = hints[_DOUBTFUL_ROWS].max(axis=0)
    prose = (sizes - in_links) * (sizes >= _SHORTEST_PROSE) * original * np.where(doubt > 1, 0.1, 1)
    sums = running_sums([sizes, in_links, prose, original, sizes * (ending == 3)])
    total_size, total_prose = sums[0, -1], sums[2, -1] + 1

    groups = sums[:, shape.ends] - sums[:, shape.starts]
    spans = shape.ends - shape.starts
    # As in Readability, prose counts for its own group and half for the next.
    gathered = np.bincount(shape.around[0], prose, len(spans))
    gathered += np.bincount(shape.around[1], prose, len(spans)) / 2
    of_groups = np.array(
        [
            groups[2] / total_prose,
            groups[1] / groups[0],
            groups[0] / spans,
            groups[3] / spans,
            groups[4] / groups[0],
            spans,
            shape.twins,
            gathered / (gathered.max() + 1),
        ],
        np.float32,
    )
    best = gathered.argmax()
    prose_before = sums[2, :-1] / total_prose
    title = (in_title + (hints[_TITLE_ROW] > 0) * 0.5).argmax()
    heading = np.maximum.accumulate(places * (hints[_HEADING_ROW] > 0))
    kind_size, kind_count = shape.by_kind(sizes), np.bincount(shape.kinds)[shape.kinds]
    near = [sums[:3, end] - sums[:3, start] for start, end in shape.reach]
    page = [*claims.genres, total_prose, total_prose / total_size, gathered[best] / total_prose, count,
            hints[Hint.MAIN.bit_length() - 1].any()]  # fmt: skip
    singles = [
        sizes,
        copies,
        doubt,
        [block[0].isalpha() for block in blocks],
        prose_before,
        places / count,
        prose_before - prose_before[title],
        places - title,
        (places >= shape.starts[best]) & (places < shape.ends[best]),
        prose_before - sums[2, shape.ends[best]] / total_prose,
        places - shape.starts[best],
        places - heading,
        cue[heading],
        linked[heading],
        kind_count,
        kind_size / total_size,
        kind_size / kind_count,
        shape.by_kind(in_links) / kind_size,
        shape.by_kind(original) / kind_count,
        *(row for window in near for row in (window[1] / window[0], window[2])),
    ]
    return np.concatenate(
        [
            own,
            np.array(singles, np.float32),
            hints,
            of_groups[:, shape.around].reshape(-1, count),
            shifted(np.array([sizes, linked, hints[_HEADING_ROW]])),
            np.broadcast_to(np.array(page, np.float32)[:, None], (len(page), count)),
        ]
    )


def _cue(block: str) -> int:
    start = block[:20].lower()
    for phrase, number in _CUE_OF_WORD[block[:3]]:
        if start.startswith(phrase):
            return number
    return 0


def _hints(layout: Layout, size_before: Floats) -> Floats:
    """A row for each hint: how strongly the boxes around a block give it. A box around most of the page says least."""
    width = len(layout.blocks) + 1
    hinted = np.array([(box.hints, box.start, box.end) for box in layout.boxes if box.hints], "<i8").reshape(-1, 3)
    bits = np.unpackbits(hinted[:, :1].copy().view(np.uint8), bitorder="little")
    boxes, hints = np.divmod(bits.view(np.bool_).nonzero()[0], 64)
    starts, ends = hinted[boxes, 1], hinted[boxes, 2]
    # Whole numbers, so that what a box adds at its start cancels exactly at its end.
    strengths = np.floor(10.5 - 9 * np.sqrt((size_before[ends] - size_before[starts]) / size_before[-1]))
    rows = hints * width
    steps = np.bincount(
        np.concatenate([rows + starts, rows + ends]), np.concatenate([strengths, -strengths]), len(Hint) * width
    )
    return steps.cumsum(dtype=np.float32).reshape(-1, width)[:, :-1]
