"""The little that the topic model keeps of a page: under 1 KB, and the same for every topic."""

import re
from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass
from functools import lru_cache, partial
from itertools import chain
from struct import pack
from zlib import crc32

import numpy as np
from msgspec import Struct
from numpy.typing import NDArray

from gleanery import words
from gleanery.embedding import Embedding, Vectors
from gleanery.embedding.static import DIMENSIONS
from gleanery.records import Page
from gleanery.topic.lexicon import is_content, singular

VOCABULARY = 1 << 16
"""Words are known by a hash below this number. Zero is no word."""
OPENING_CHARACTERS = 2000
_LEAD_CHARACTERS = 300
_WORDS_KEPT = 128
_STEM_LETTERS = 7
_TITLE_WEIGHT = 2
_STRAY_GROWTH = 1.2
"""A text that grows less than this in UTF-8 has at most a tenth of its characters in Chinese."""
_HAN = re.compile("[\u4e00-\u9fff]+")

Floats = NDArray[np.float32]


class TopicFeatures(Struct, frozen=True, array_like=True, gc=False):
    vector: bytes
    """The embedding of the title and opening text, as float16."""
    words: bytes = b""
    """The commonest words of the opening, as little-endian uint16 ids."""
    counts: bytes = b""
    """A byte for each of those words."""
    lead_words: int = 0
    """So many of the first words come from the title or the first lines."""
    foreign: bool = False
    """The page is not in English, the only language that the embedding knows well."""


def gist(page: Page, embedding: Embedding, *, with_words: bool = True) -> TopicFeatures:
    return gists([page], embedding, with_words=with_words)[0]


def gists(pages: Sequence[Page], embedding: Embedding, *, with_words: bool = True) -> list[TopicFeatures]:
    """A project with no topic needs only the vectors."""
    openings = [f"{page.title[:_LEAD_CHARACTERS]}\n{page.text[:OPENING_CHARACTERS]}" for page in pages]
    vectors = embedding.embed(openings).astype(np.float16)
    return [
        _with_words(page, vector.tobytes()) if with_words else TopicFeatures(vector.tobytes())
        for page, vector in zip(pages, vectors, strict=True)
    ]


def _with_words(page: Page, vector: bytes) -> TopicFeatures:
    opening = page.title + page.text[:OPENING_CHARACTERS]
    ids = partial(word_ids, with_chinese=len(opening.encode(errors="replace")) > _STRAY_GROWTH * len(opening))
    counts = Counter(ids(page.title[:_LEAD_CHARACTERS]) * _TITLE_WEIGHT + ids(page.text[:_LEAD_CHARACTERS]))
    lead = list(counts)[:_WORDS_KEPT]
    counts.update(ids(page.text[_LEAD_CHARACTERS:OPENING_CHARACTERS]))
    rest = sorted(list(counts)[len(lead) :], key=counts.__getitem__, reverse=True)
    kept = (lead + rest)[:_WORDS_KEPT]
    kept_counts = bytes([min(255, counts[word]) for word in kept])
    return TopicFeatures(vector, pack(f"<{len(kept)}H", *kept), kept_counts, len(lead), page.lang[:2] not in ("", "en"))


def word_ids(text: str, *, with_chinese: bool = True) -> list[int]:
    """A few stray characters, as in a menu of languages, are not worth loading a Chinese dictionary for."""
    utf8 = (text if with_chinese or text.isascii() else _HAN.sub(" ", text)).encode(errors="replace")
    return list(chain.from_iterable(map(_piece_ids, words.blank_punctuation(utf8).split())))


@lru_cache(maxsize=1 << 16)
def _piece_ids(piece: bytes) -> tuple[int, ...]:
    return tuple(filter(None, map(word_id, [piece.decode()] if piece.isalnum() else words.tokens(piece.decode()))))


def word_id(word: str) -> int:
    """The id of a folded word, or zero if it says nothing. Cutting words short is a stemmer for any language."""
    return 1 + crc32(singular(word)[:_STEM_LETTERS].encode()) % (VOCABULARY - 1) if is_content(word) else 0


@dataclass(frozen=True, slots=True)
class FeatureMatrix:
    """FeatureMatrix as arrays, with a row for each page. Rows of words are padded with weight zero."""

    vectors: Vectors
    words: NDArray[np.intp]
    weights: Floats
    """1 + ln(count)."""
    in_lead: NDArray[np.bool_]
    foreign: NDArray[np.bool_]

    @classmethod
    def stack(cls, gists: Sequence[TopicFeatures]) -> "FeatureMatrix":
        vectors = np.frombuffer(b"".join([gist.vector for gist in gists]), np.float16)
        ids = np.frombuffer(b"".join([gist.words.ljust(2 * _WORDS_KEPT, b"\0") for gist in gists]), "<u2")
        counts = np.frombuffer(b"".join([gist.counts.ljust(_WORDS_KEPT, b"\0") for gist in gists]), np.uint8)
        return cls(
            vectors.reshape(-1, DIMENSIONS).astype(np.float32),
            ids.reshape(-1, _WORDS_KEPT).astype(np.intp),
            _DAMPED.take(counts).reshape(-1, _WORDS_KEPT),
            np.array([gist.lead_words for gist in gists])[:, None] > _PLACES,
            np.array([gist.foreign for gist in gists]),
        )

    def __len__(self) -> int:
        return len(self.vectors)


_DAMPED = np.array([0, *(1 + np.log(np.arange(1, 256)))], np.float32)
_PLACES = np.arange(_WORDS_KEPT)
