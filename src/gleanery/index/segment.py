"""One immutable batch of pages: their texts, postings and vectors.

Each row is a page, and has one slot for each `Zone`. The slots' words are numbered in one sequence of positions.
Every slot starts a new passage and ends with a gap, so no phrase runs from one slot into the next.
"""

from collections.abc import Iterator
from enum import IntEnum
from pathlib import Path
from threading import Lock
from weakref import finalize

import numpy as np
from msgspec import Struct

from gleanery.index import arrays
from gleanery.index.analysis import Pattern, term
from gleanery.index.arrays import Integers, run_bounds, spread
from gleanery.index.vocabulary import Vocabulary


class Zone(IntEnum):
    TITLE = 0
    TEXT = 1
    HEADINGS = 2
    DESCRIPTION = 3
    ANCHORS = 4


ZONES = len(Zone)
PASSAGE = 16
"""Positions in a passage, the unit in which snippets are found and closeness is judged."""
KEYWORD_IDS = 2**16
VECTOR_SCALE = 127

TEXTS_FILE, ROWS_FILE, POSTINGS_FILE, VOCABULARY_FILE = "texts", "rows", "postings", "vocabulary"


class Rows(Struct, frozen=True):
    keys: Integers
    """What tells whether a later build can use the row again."""
    languages: Integers
    """The segment's stemming languages, as ASCII with spaces between."""
    lengths: Integers
    """Words in each zone of each row."""
    slot_bounds: Integers
    text_bounds: Integers
    passage_starts: Integers
    """For each passage of a text, its first byte within that text."""
    vectors: Integers
    """Scaled so that the largest part of each is `VECTOR_SCALE`."""
    signs: Integers
    """The vectors, at one bit a dimension."""
    keywords: Integers
    """Each row's commonest telling words, hashed to below `KEYWORD_IDS`."""
    keyword_weights: Integers


class Postings(Struct, frozen=True):
    terms: Integers
    posting_bounds: Integers
    slots: Integers
    counts: Integers
    position_bounds: Integers
    positions: Integers


class Segment:
    def __init__(self, folder: Path) -> None:
        self.folder = folder
        self.rows = arrays.load(folder / ROWS_FILE, Rows)
        self.vocabulary = arrays.load(folder / VOCABULARY_FILE, Vocabulary)
        self._postings = arrays.load(folder / POSTINGS_FILE, Postings)
        self._languages = self.rows.languages.tobytes().decode().split()
        # Texts are read, not mapped: snippets touch all of the file in time, and it would all count as our memory.
        self._texts = (folder / TEXTS_FILE).open("rb", buffering=0)
        self._reading = Lock()
        finalize(self, self._texts.close)

    def postings(self, pattern: Pattern) -> Iterator[tuple[Integers, Integers]]:
        """For each language that has the pattern, the slots that hold it and how often they do."""
        for numbers in self._term_numbers(pattern):
            if len(numbers) == 1:
                start, end = self._postings.posting_bounds[numbers[0] : numbers[0] + 2].tolist()
                yield self._postings.slots[start:end], self._postings.counts[start:end]
            else:
                lists = [self._positions(number) for number in numbers]
                _, starts = _phrase_starts(lists, min(lists, key=len))
                slots = self.rows.slot_bounds.searchsorted(starts, side="right") - 1
                runs = run_bounds(slots)
                yield slots[runs[:-1]], np.diff(runs)

    def occurrences(self, pattern: Pattern, slots: Integers) -> Iterator[tuple[Integers, Integers]]:
        """Like `postings`, within some slots only: which of them each occurrence is in, and how far into it."""
        starts, ends = self.rows.slot_bounds[slots], self.rows.slot_bounds[slots + 1]
        for numbers in self._term_numbers(pattern):
            lists = [self._positions(number) for number in numbers]
            rarest = min(lists, key=len)
            which, indexes = spread(rarest.searchsorted(starts), rarest.searchsorted(ends))
            positions = rarest[indexes]
            if len(lists) > 1:
                kept, positions = _phrase_starts(lists, positions)
                which = which[kept]
            yield which, positions - starts[which]

    def text(self, row: int, passages: range | None = None) -> bytes:
        """A row's text as UTF-8, or only some of its passages."""
        start, end = self.rows.text_bounds[row : row + 2].tolist()
        if passages is not None:
            slot = row * ZONES + Zone.TEXT
            first, last = self.rows.slot_bounds[slot : slot + 2].tolist()
            offsets = self.rows.passage_starts[first // PASSAGE : last // PASSAGE]
            if passages.stop < len(offsets):
                end = start + offsets.item(passages.stop)
            if passages.start:
                start += offsets.item(passages.start)
        with self._reading:
            self._texts.seek(start)
            return self._texts.read(end - start)

    def _term_numbers(self, pattern: Pattern) -> Iterator[list[int]]:
        terms = self._postings.terms
        for language in self._languages:
            numbers = []
            for unit in pattern:
                wanted = term(unit, language)
                number = int(terms.searchsorted(wanted))
                if number == len(terms) or terms.item(number) != wanted:
                    break
                numbers.append(number)
            else:
                yield numbers

    def _positions(self, number: int) -> Integers:
        start, end = self._postings.position_bounds[number : number + 2].tolist()
        return self._postings.positions[start:end]


def _phrase_starts(lists: list[Integers], seeds: Integers) -> tuple[Integers, Integers]:
    """Which of some positions of a phrase's rarest word are within the whole phrase, and where it starts."""
    rarest, *others = sorted(range(len(lists)), key=lambda place: len(lists[place]))
    kept, starts = np.arange(len(seeds)), seeds - rarest
    for place in others:
        wanted = starts + place
        found = lists[place].take(lists[place].searchsorted(wanted), mode="clip") == wanted
        kept, starts = kept[found], starts[found]
    return kept, starts
