"""Write one segment: list every word of every page by position, then sort that list by term."""

from collections.abc import Iterable
from concurrent.futures import ThreadPoolExecutor
from functools import partial
from itertools import chain
from pathlib import Path
from typing import BinaryIO, NamedTuple

import numpy as np
from xxhash import xxh3_64_hexdigest

from gleanery.embedding import load_embedding
from gleanery.index import arrays
from gleanery.index.analysis import name_key, pattern_of, stemming_language
from gleanery.index.arrays import NOTHING, Floats, Integers, best, bounds, run_bounds, signs
from gleanery.index.layout import Recipe
from gleanery.index.scanner import Forms, Scanner
from gleanery.index.segment import (
    FULL_WEIGHT,
    PASSAGE,
    POSTINGS_FILE,
    ROWS_FILE,
    TEXTS_FILE,
    VOCABULARY_FILE,
    ZONES,
    Postings,
    Rows,
    Zone,
)
from gleanery.index.vocabulary import Vocabulary
from gleanery.records import Content

# A segment is sorted in memory, which these keep to about half a gigabyte.
MAX_POSITIONS = 12_000_000
_MAX_FORMS = 600_000
_MAX_ROWS = 100_000
_OPENING = 2000
_KEYWORDS = 32
_MAX_COUNT = 255


class Draft(NamedTuple):
    """A page on its way into a segment."""

    key: int
    title: str
    lang: str
    content: Content
    vector: Floats | None
    """None if the recipe's model must give it."""


def write_segments(parent: Path, drafts: Iterable[Draft], recipe: Recipe) -> list[Path]:
    """Write as many segments as the pages need, one text at a time. The same input gives the same names and bytes."""
    folders = []
    drafts = map(partial(_with_vector, recipe), drafts)
    for first in drafts:
        folder = parent / f"{first.key:016x}.partial"
        folder.mkdir(parents=True)
        with (folder / TEXTS_FILE).open("wb") as texts:
            writer = _SegmentWriter(texts, frozenset(recipe.own_words))
            for draft in chain([first], drafts):
                writer.add(draft)
                if writer.is_full:
                    break
        writer.finish(folder)
        folders.append(folder.rename(parent / writer.name))
    return folders


def _with_vector(recipe: Recipe, draft: Draft) -> Draft:
    if draft.vector is not None:
        return draft
    [vector] = load_embedding(recipe.model).embed([f"{draft.title}\n{draft.content.text[:_OPENING]}"])
    return draft._replace(vector=vector)


class _SegmentWriter:
    def __init__(self, texts: BinaryIO, own_words: frozenset[str]) -> None:
        self._texts = texts
        self._own_words = own_words
        self._scanners: dict[str, Scanner] = {}
        self._keys: list[int] = []
        self._names: list[int] = []
        self._languages: list[str] = []
        self._vectors: list[Floats | None] = []
        self._text_sizes: list[int] = []
        self._lengths: list[int] = []
        self._slots: list[tuple[Scanner, Integers]] = []
        self._passage_starts: list[Integers] = []
        self._positions = 0

    @property
    def name(self) -> str:
        return xxh3_64_hexdigest(np.array(self._keys, "<i8").tobytes())

    @property
    def is_full(self) -> bool:
        forms = sum(map(len, self._scanners.values()))
        return self._positions >= MAX_POSITIONS or forms >= _MAX_FORMS or len(self._keys) >= _MAX_ROWS

    def add(self, draft: Draft) -> None:
        key, title, lang, content, vector = draft
        self._keys.append(key)
        self._names.append(name_key(pattern_of(title)))
        self._vectors.append(vector)
        if (language := stemming_language(lang)) not in self._scanners:
            self._scanners[language] = Scanner(language, self._own_words)
        self._languages.append(language)
        zones = (title, content.text, content.headings, content.description, content.anchors)
        for zone, words in zip(Zone, zones, strict=True):
            utf8 = words.encode(errors="replace")
            self._add_slot(utf8, self._scanners[language])
            if zone == Zone.TEXT:
                self._text_sizes.append(self._texts.write(utf8))

    def finish(self, folder: Path) -> None:
        slot_bounds = bounds([len(slot) for _, slot in self._slots]).astype(np.int32)
        forms, numbers = self._all_forms()
        # NumPy lets go of the interpreter while it sorts, so the rest can be done meanwhile.
        with ThreadPoolExecutor(1) as thread:
            postings = thread.submit(_invert, forms, numbers, slot_bounds)
            uses = np.bincount(numbers, minlength=len(forms.terms))
            arrays.save(folder / VOCABULARY_FILE, Vocabulary.of(forms.spellings, uses))
            arrays.save(folder / ROWS_FILE, self._rows(forms.keywords.take(numbers), slot_bounds))
        arrays.save(folder / POSTINGS_FILE, postings.result())

    def _rows(self, keywords: Integers, slot_bounds: Integers) -> Rows:
        vectors = _quantised(np.array(self._vectors, np.float32))
        keyword_ids, keyword_weights = _signatures(np.split(keywords, slot_bounds[ZONES:-1:ZONES]))
        return Rows(
            keys=np.array(self._keys, np.int64),
            languages=np.frombuffer(" ".join(self._scanners).encode(), np.uint8),
            row_languages=np.array(list(map(list(self._scanners).index, self._languages)), np.uint8),
            names=np.array(self._names, np.int64),
            lengths=np.array(self._lengths, np.int32).reshape(-1, ZONES),
            slot_bounds=slot_bounds,
            text_bounds=bounds(self._text_sizes),
            passage_starts=np.concatenate(self._passage_starts),
            vectors=vectors,
            vector_scales=1 / np.maximum(np.linalg.norm(vectors.astype(np.float32), axis=1), 1),
            signs=signs(vectors),
            keywords=keyword_ids,
            keyword_weights=keyword_weights,
        )

    def _all_forms(self) -> tuple[Forms, Integers]:
        """The forms of all languages in one list, and the number in it of the form at each position."""
        scanners = list(self._scanners.values())
        firsts = dict(zip(scanners, bounds(list(map(len, scanners))).tolist(), strict=False))
        numbers = np.concatenate([slot + firsts[scanner] if firsts[scanner] else slot for scanner, slot in self._slots])
        self._slots.clear()
        terms, exact_terms, keywords, spellings = zip(*(scanner.forms() for scanner in scanners), strict=True)
        columns = np.concatenate(terms), np.concatenate(exact_terms), np.concatenate(keywords)
        return Forms(*columns, list(chain(*spellings))), numbers

    def _add_slot(self, utf8: bytes, scanner: Scanner) -> None:
        if not utf8:
            self._lengths.append(0)
            self._slots.append((scanner, NOTHING))
            self._passage_starts.append(NOTHING)
            return
        forms, offsets = scanner.scan(utf8)
        passages = len(forms) // PASSAGE + 1
        slot = np.zeros(passages * PASSAGE, np.int32)
        slot[: len(forms)] = forms
        starts = np.full(passages, len(utf8), np.int32)
        starts[: len(offsets[::PASSAGE])] = offsets[::PASSAGE]
        self._lengths.append(len(forms))
        self._slots.append((scanner, slot))
        self._passage_starts.append(starts)
        self._positions += len(slot)


def _quantised(vectors: Floats) -> Integers:
    peaks = np.abs(vectors).max(axis=1, keepdims=True)
    scaled: Floats = vectors * (np.iinfo(np.int8).max / np.maximum(peaks, 1e-6))
    return np.rint(scaled).astype(np.int8)


def _signatures(pages: list[Integers]) -> tuple[Integers, Integers]:
    """Each page's commonest keywords, and their weights as a unit vector."""
    ids, counts = np.zeros((len(pages), _KEYWORDS), np.uint16), np.zeros((len(pages), _KEYWORDS), np.float32)
    for row, keywords in enumerate(pages):
        keywords = np.sort(keywords[keywords != 0])
        runs = run_bounds(keywords)
        sizes = runs[1:] - runs[:-1]
        commonest = best(sizes, _KEYWORDS)
        ids[row, : len(commonest)], counts[row, : len(commonest)] = keywords[runs[commonest]], sizes[commonest]
    weights = np.where(counts > 0, 1 + np.log(np.maximum(counts, 1)), 0)
    weights /= np.maximum(np.linalg.norm(weights, axis=1, keepdims=True), 1)
    return ids, np.rint(weights * FULL_WEIGHT).astype(np.uint8)


def _invert(forms: Forms, form_numbers: Integers, slot_bounds: Integers) -> Postings:
    """`form_numbers` gives the form at each position."""
    # The gap's zero is always among the terms, and first.
    terms, term_numbers = np.unique(np.concatenate((forms.terms, forms.exact_terms)), return_inverse=True)
    pairs = np.concatenate([_pairs(each.take(form_numbers)) for each in term_numbers.astype(np.int32).reshape(2, -1)])
    pairs.sort()
    position_bounds = pairs.searchsorted(np.arange(1, len(terms) + 1) << 32)
    positions = pairs.astype(np.int32)
    del pairs

    slot_of_passage = np.arange(len(slot_bounds) - 1, dtype=np.int32).repeat(np.diff(slot_bounds) // PASSAGE)
    slots = slot_of_passage.take(positions // PASSAGE)
    starts_posting = np.ones(len(slots) + 1, np.bool_)
    starts_posting[1:-1] = slots[1:] != slots[:-1]
    starts_posting[position_bounds] = True
    postings = starts_posting.nonzero()[0]
    return Postings(
        terms=terms[1:],
        posting_bounds=postings.searchsorted(position_bounds).astype(np.int32),
        slots=slots[postings[:-1]],
        counts=np.minimum(np.diff(postings), _MAX_COUNT).astype(np.uint8),
        position_bounds=position_bounds.astype(np.int32),
        positions=positions,
    )


def _pairs(term_numbers: Integers) -> Integers:
    """Term number and position in one integer, which NumPy sorts many times faster than it would two columns."""
    positions: Integers = (term_numbers != 0).nonzero()[0]
    positions |= term_numbers.take(positions).astype(np.int64) << 32
    return positions
