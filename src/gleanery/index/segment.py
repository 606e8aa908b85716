"""One immutable batch of pages: their texts, postings and vectors.

Each row is a page, and has one slot for each `Zone`. The slots' words are numbered in one sequence of positions.
Every slot starts a new passage and ends with a gap, so no phrase runs from one slot into the next.
"""

from collections.abc import Iterator
from enum import IntEnum
from functools import lru_cache, partial
from pathlib import Path
from typing import NamedTuple

import numpy as np
from msgspec import Struct

from gleanery.index import arrays
from gleanery.index.analysis import Pattern, terms
from gleanery.index.arrays import Floats, Integers, run_bounds, spread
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
KEYWORD_IDS = 2**14
FULL_WEIGHT = 255
"""Keyword weights are stored as fractions of this."""
_REMEMBERED_PATTERNS = 4096

TEXTS_FILE, ROWS_FILE, POSTINGS_FILE, VOCABULARY_FILE = "texts", "rows", "postings", "vocabulary"


class Rows(Struct, frozen=True):
    keys: Integers
    """What tells whether a later build can use the row again."""
    languages: Integers
    """The segment's stemming languages, as ASCII with spaces between."""
    row_languages: Integers
    """Each row's, as a place among those."""
    names: Integers
    """The `name_key` of each title."""
    lengths: Integers
    """Words in each zone of each row."""
    slot_bounds: Integers
    text_bounds: Integers
    passage_starts: Integers
    """For each passage of a text, its first byte within that text."""
    vectors: Integers
    """Eight bits a dimension."""
    vector_scales: Floats
    """What brings each vector to unit length."""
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


class Ranges(NamedTuple):
    """Stretches of positions, and the languages that they are in. No other need be looked at."""

    starts: Integers
    ends: Integers
    languages: set[int]


class Segment:
    def __init__(self, folder: Path) -> None:
        self.folder = folder
        self.rows = arrays.load(folder / ROWS_FILE, Rows)
        self.vocabulary = arrays.load(folder / VOCABULARY_FILE, Vocabulary)
        self._postings = arrays.load(folder / POSTINGS_FILE, Postings)
        languages = self.rows.languages.tobytes().decode().split()
        # Each stage of a search asks for the same few patterns.
        self._term_numbers = lru_cache(_REMEMBERED_PATTERNS)(partial(_term_numbers, self._postings.terms, languages))
        self._texts = arrays.mapped(folder / TEXTS_FILE)

    def postings(self, pattern: Pattern) -> Iterator[tuple[Integers, Integers]]:
        """For each language that has the pattern, the slots that hold it and how often they do."""
        for numbers in self._term_numbers(pattern).values():
            if len(numbers) == 1:
                start, end = self._postings.posting_bounds[numbers[0] : numbers[0] + 2].tolist()
                yield self._postings.slots[start:end], self._postings.counts[start:end]
            else:
                lists = [self._positions(number) for number in numbers]
                _, starts = _phrase_starts(lists, min(lists, key=len))
                slots = self.rows.slot_bounds.searchsorted(starts, side="right") - 1
                runs = run_bounds(slots)
                yield slots[runs[:-1]], np.diff(runs)

    def zones(self, rows: Integers, zone: Zone) -> Ranges:
        """Where one zone of some rows is."""
        slot_bounds, languages = self.rows.slot_bounds, set(self.rows.row_languages[rows].tolist())
        return Ranges(slot_bounds[zone::ZONES][rows], slot_bounds[zone + 1 :: ZONES][rows], languages)

    def count(self, unit: str, ranges: Ranges) -> Integers:
        """How often a word stands in each of some ranges."""
        counts = np.zeros(len(ranges.starts), np.int64)
        for language, [number] in self._term_numbers((unit,)).items():
            if language in ranges.languages:
                positions = self._positions(number)
                counts += positions.searchsorted(ranges.ends) - positions.searchsorted(ranges.starts)
        return counts

    def occurrences(self, pattern: Pattern, ranges: Ranges) -> Iterator[tuple[Integers, Integers]]:
        """Like `postings`, within some ranges: which of them each occurrence is in, and how far into it."""
        starts, ends, languages = ranges
        for language, numbers in self._term_numbers(pattern).items():
            if language not in languages:
                continue
            lists = [self._positions(number) for number in numbers]
            rarest = min(lists, key=len)
            which, indexes = spread(rarest.searchsorted(starts), rarest.searchsorted(ends))
            positions = rarest[indexes]
            if len(lists) > 1:
                kept, positions = _phrase_starts(lists, positions)
                which = which[kept]
            yield which, positions - starts[which]

    def vector(self, row: int) -> Floats:
        """Of unit length, or zero."""
        vector: Floats = self.rows.vectors[row] * self.rows.vector_scales[row]
        return vector

    def text(self, row: int, passages: range | None = None) -> bytes:
        """A row's text as UTF-8, or only some of its passages."""
        rows = self.rows
        origin = start = rows.text_bounds.item(row)
        end = rows.text_bounds.item(row + 1)
        if passages is not None:
            slot = row * ZONES + Zone.TEXT
            first, last = rows.slot_bounds.item(slot) // PASSAGE, rows.slot_bounds.item(slot + 1) // PASSAGE
            if passages.start:
                start = origin + rows.passage_starts.item(first + passages.start)
            if first + passages.stop < last:
                end = origin + rows.passage_starts.item(first + passages.stop)
        return self._texts[start:end]

    def _positions(self, number: int) -> Integers:
        start, end = self._postings.position_bounds[number : number + 2].tolist()
        return self._postings.positions[start:end]


def _term_numbers(known: Integers, languages: list[str], pattern: Pattern) -> dict[int, list[int]]:
    """The places of a pattern's terms, for each language in which all of them occur."""
    if not len(known):
        return {}
    wanted = [terms(pattern, language) for language in languages]
    numbers = known.searchsorted(wanted)
    found = zip(wanted, known.take(numbers, mode="clip").tolist(), numbers.tolist(), strict=True)
    return {language: places for language, (sought, there, places) in enumerate(found) if sought == there}


def _phrase_starts(lists: list[Integers], seeds: Integers) -> tuple[Integers, Integers]:
    """Which of some positions of a phrase's rarest word are within the whole phrase, and where it starts."""
    rarest, *others = sorted(range(len(lists)), key=lambda place: len(lists[place]))
    kept, starts = np.arange(len(seeds)), seeds - rarest
    for place in others:
        wanted = starts + place
        found = lists[place].take(lists[place].searchsorted(wanted), mode="clip") == wanted
        kept, starts = kept[found], starts[found]
    return kept, starts
