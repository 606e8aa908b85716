"""Reduce a page to what the topic model needs: a vector and its main words. They are the same for every topic."""

import re
import struct
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from functools import cached_property
from itertools import chain

import numpy as np
from msgspec import Struct
from numpy.typing import NDArray

from gleanery import words
from gleanery.embedding import Embedding, Vectors, default_embedding, glossary
from gleanery.embedding.pieces import PieceCache, pieces
from gleanery.embedding.static import DIMENSIONS
from gleanery.records import Page
from gleanery.topic.lexicon import is_content, singular

VOCABULARY = 1 << 16
"""Tables of what a collection says about words have this many slots. Slot zero is for no word."""
UNKNOWN = 0
"""The entry of a word that the glossary lacks. That of any other is one more than its row there."""
_OPENING_CHARACTERS = 2000
_EXCERPTS, _EXCERPT_CHARACTERS = 6, 250
_HEADING_CHARACTERS = 1200
_EMBEDDED_CHARACTERS, _EMBEDDED_HEADINGS = 2000, 400
_TITLE_CHARACTERS = 300
_LEAD_WORDS = 30
_WORDS_KEPT = 128
_IN_HEADING = 128
_HEADING_USES = 1.5
STEM_LETTERS = 7
_LONGEST_WORD = 20
_READABLE_SHARE, _READABLE_ENGLISH_SHARE = 0.78, 0.4
"""Short words of any language are in the glossary by chance. What it lacks of English are names and identifiers."""
_STRAY_GROWTH = 1.2
"""A text that grows less than this in UTF-8 has at most a tenth of its characters in Chinese."""
_CODE, _NO_ROW = struct.Struct("<II"), [UNKNOWN - 1]
_HAN = re.compile("[\u4e00-\u9fff]+")

Floats = NDArray[np.float32]
Flags = NDArray[np.bool_]
Numbers = NDArray[np.intp]


class TopicFeatures(Struct, frozen=True, array_like=True, gc=False):
    """Holds what is kept of one page."""

    vector: bytes
    """The embedding of the title, opening text and headings, as float16."""
    words: bytes = b""
    """The words of the title, the first words of the text, and then the commonest others: see `_word_codes`."""
    counts: bytes = b""
    """A byte for each of those words, whose highest bit is set if a heading has it."""
    title_words: int = 0
    lead_words: int = 0
    """So many of the words come from the title or the first lines."""
    length: int = 0
    """How many words were read."""
    readable: bool = True
    """Whether the embedding knows the page's language. If not, its vector shows only which words it shares."""


def topic_features(pages: Sequence[Page], embedding: Embedding, *, with_words: bool = True) -> list[TopicFeatures]:
    """A project with no topic needs only the vectors."""
    vectors = embedding.embed(list(map(_summary, pages))).astype(np.float16)
    return [
        _with_words(page, vector.tobytes()) if with_words else TopicFeatures(vector.tobytes())
        for page, vector in zip(pages, vectors, strict=True)
    ]


def _summary(page: Page) -> str:
    headings = page.headings[:_EMBEDDED_HEADINGS]
    return (
        f"{page.title[:_TITLE_CHARACTERS]}\n{_excerpt(page.text, 0, _EMBEDDED_CHARACTERS - len(headings))}\n{headings}"
    )


def digest(text: str) -> str:
    """A text's opening, and excerpts from all over the rest."""
    rest = len(text) - _OPENING_CHARACTERS
    if rest <= _EXCERPTS * _EXCERPT_CHARACTERS:
        return text
    stride = (rest - _EXCERPT_CHARACTERS) // (_EXCERPTS - 1)
    starts = range(_OPENING_CHARACTERS, len(text), stride)[:_EXCERPTS]
    excerpts = (_excerpt(text, start, _EXCERPT_CHARACTERS) for start in starts)
    return " ".join([_excerpt(text, 0, _OPENING_CHARACTERS), *excerpts])


def _excerpt(text: str, start: int, length: int) -> str:
    """It starts and ends at a space, if there is one near."""
    end = start + length
    if start:
        start = max(start, text.find(" ", start, start + _LONGEST_WORD))
    return text[start : max(end, text.find(" ", end, end + _LONGEST_WORD))]


def _with_words(page: Page, vector: bytes) -> TopicFeatures:
    text = digest(page.text)
    has_chinese = len(text.encode(errors="replace")) > _STRAY_GROWTH * len(text)
    code = (_ENGLISH_CODES if page.lang == "en" else _CODES).__getitem__
    title = _word_codes(code, pieces(page.title[:_TITLE_CHARACTERS]))
    body = _word_codes(code, _pieces(text, has_chinese))
    # The title as it is written often names the site or the section too.
    headed = f"{page.titling[0][:_TITLE_CHARACTERS]}\n{page.headings[:_HEADING_CHARACTERS]}"
    headings = _word_codes(code, _pieces(headed, has_chinese))
    codes, firsts, counts = np.unique(np.concatenate((title, body, headings)), return_index=True, return_counts=True)
    in_lead, in_heading = firsts < len(title) + min(len(body), _LEAD_WORDS), np.zeros(len(codes), np.uint8)
    in_heading[codes.searchsorted(headings)] = _IN_HEADING
    uses = counts + in_heading * (_HEADING_USES / _IN_HEADING)
    kept = np.lexsort((firsts, np.where(in_lead, -np.inf, -uses)))[:_WORDS_KEPT]
    kept_counts = (np.minimum(counts, _IN_HEADING - 1) + in_heading)[kept].astype(np.uint8).tobytes()
    sizes = int(np.count_nonzero(firsts < len(title))), int(np.count_nonzero(in_lead)), len(title) + len(body)
    known = np.count_nonzero(codes >> 32)
    readable = known >= len(codes) * (_READABLE_ENGLISH_SHARE if page.lang == "en" else _READABLE_SHARE)
    return TopicFeatures(vector, codes[kept].tobytes(), kept_counts, *sizes, bool(readable))


def _word_codes(code: Callable[[bytes], bytes], text: list[bytes]) -> NDArray[np.uint64]:
    """A code for each word that says something: its glossary entry, above the 32 bits of its stem's hash."""
    return np.frombuffer(b"".join(map(code, text)), "<u8")


def word_slots(text: str, *, with_chinese: bool = True) -> list[int]:
    return list(chain.from_iterable(map(_SLOTS.__getitem__, _pieces(text, with_chinese))))


def stem(folded: str) -> int:
    """The hash of a word's stem. Cutting words short is a stemmer for any language."""
    return glossary.key(singular(folded)[:STEM_LETTERS])


def _pieces(text: str, with_chinese: bool) -> list[bytes]:
    """A few stray characters, as in a menu of languages, are not worth loading a Chinese dictionary for."""
    return pieces(text if with_chinese or text.isascii() else _HAN.sub(" ", text))


def _codes(piece: bytes) -> bytes:
    """A compound has a code for each of its parts."""
    codes, find = b"", default_embedding().glossary.rows
    for word, hashed in _stemmed(piece):
        for row in find(word) or _NO_ROW:
            codes += _CODE.pack(hashed, row + 1)
    return codes


def _english_codes(piece: bytes) -> bytes:
    """The search for a word's parts is dear, and in English it is names and identifiers that the glossary lacks."""
    if not piece.isalnum():
        return _codes(piece)
    if not is_content(word := piece.decode()):
        return b""
    row = default_embedding().glossary.row(word)
    return _CODE.pack(stem(word), UNKNOWN if row is None else row + 1)


def _slots(piece: bytes) -> tuple[int, ...]:
    return tuple(hashed % VOCABULARY for _, hashed in _stemmed(piece))


_CODES, _ENGLISH_CODES, _SLOTS = PieceCache(_codes), PieceCache(_english_codes), PieceCache(_slots)


def _stemmed(piece: bytes) -> list[tuple[str, int]]:
    found = [piece.decode()] if piece.isalnum() else lower_words(piece.decode())
    return [(word, stem(folded)) for word in found if is_content(folded := words.fold(word))]


def lower_words(text: str) -> list[str]:
    """The words of a text with their accents, which the glossary needs."""
    return [gram for _, word in words.spans(text) for gram in words.grams(words.lower(word))]


@dataclass(frozen=True)
class FeatureMatrix:
    """The features of some pages as arrays, with a row for each page. Rows of words are padded with zeros."""

    vectors: Vectors
    stems: NDArray[np.uint32]
    entries: NDArray[np.uint32]
    counts: Floats
    in_title: Flags
    in_lead: Flags
    in_heading: Flags
    lengths: Floats
    readable: Flags

    @classmethod
    def stack(cls, pages: Sequence[TopicFeatures]) -> "FeatureMatrix":
        vectors = np.frombuffer(b"".join([page.vector for page in pages]), np.float16)
        halves = np.frombuffer(b"".join([page.words.ljust(8 * _WORDS_KEPT, b"\0") for page in pages]), "<u4")
        counts = np.frombuffer(b"".join([page.counts.ljust(_WORDS_KEPT, b"\0") for page in pages]), np.uint8)
        sizes = np.array([(page.title_words, page.lead_words, page.length) for page in pages], np.float32)
        return cls(
            vectors.reshape(-1, DIMENSIONS).astype(np.float32),
            halves[0::2].reshape(-1, _WORDS_KEPT).copy(),
            halves[1::2].reshape(-1, _WORDS_KEPT).copy(),
            (counts % _IN_HEADING).reshape(-1, _WORDS_KEPT).astype(np.float32),
            sizes[:, :1] > _PLACES,
            sizes[:, 1:2] > _PLACES,
            (counts >= _IN_HEADING).reshape(-1, _WORDS_KEPT),
            sizes[:, 2],
            np.array([page.readable for page in pages], bool),
        )

    def __len__(self) -> int:
        return len(self.vectors)

    @cached_property
    def slots(self) -> Numbers:
        return (self.stems % VOCABULARY).astype(np.intp)


_PLACES = np.arange(_WORDS_KEPT)
