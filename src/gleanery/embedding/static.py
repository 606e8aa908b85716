"""The default embedding is the mean of WordLlama's token vectors.

A text is put into those tokens word by word, by the glossary, and by the tokenizer where the glossary lacks a word.
Every process of a crawl uses the embedding, so its tables are mapped from disk and shared.
"""

import struct
from collections.abc import Callable, Sequence
from functools import cache, cached_property, lru_cache, partial
from itertools import accumulate, pairwise, zip_longest
from math import sqrt
from pathlib import Path
from typing import Protocol

import numpy as np
from numpy.typing import NDArray
from tokenizers import CompiledTokenizer, Tokenizer

from gleanery import words
from gleanery.embedding.glossary import ENGLISH, FOREIGN, FULL_WEIGHT, WEIGHTED_TOKEN, Glossary, key
from gleanery.embedding.pieces import PieceCache, pieces

Vectors = NDArray[np.float32]

DEFAULT_NAME = "wordllama-l2-256, glossary 2"
"""It changes whenever the vectors do, so that an index never mixes two kinds."""
DIMENSIONS = 256
TABLES = Path(__file__).with_name("tables")
_TOKEN = struct.Struct("<HB")
_FOREIGN_SHARE = 0.2
"""A text is translated if at least this share of its sampled words are not English."""
_SAMPLED_CHARACTERS = 120
_QUERY_WORDS = 8192
_CHANCE_LETTERS = 6


class Embedding(Protocol):
    """Turns texts into vectors, whose cosine says how alike they are in meaning."""

    def embed(self, texts: Sequence[str]) -> Vectors:
        """One row of unit length per text; zero for a text with no words that the embedding knows."""

    def embed_query(self, text: str) -> Vectors:
        """The vector of a search or a topic, to compare with those of pages."""


class StaticEmbedding:
    """Embeds a text as the sum of its tokens' vectors, whatever their order."""

    def __init__(self) -> None:
        self._table: NDArray[np.int8] = np.asarray(np.load(TABLES / "token-vectors.npy", mmap_mode="r"))
        self._scales: Vectors = np.load(TABLES / "token-scales.npy") / FULL_WEIGHT
        self.glossary = Glossary(TABLES)
        self._in_english = PieceCache(self._spell_english).__getitem__
        self._in_any_language = PieceCache(self._translate).__getitem__
        self._in_a_text = PieceCache(partial(self._translate, unknown=self._by_chance)).__getitem__
        self._count_foreign = PieceCache(self._count_foreign_anew).__getitem__
        self._query_word = lru_cache(_QUERY_WORDS)(self._query_word_anew)

    def embed(self, texts: Sequence[str], known_english: Sequence[bool] = ()) -> Vectors:
        """A caller that knows which texts are English saves the cost of finding out."""
        spellings = [
            b"".join(map(self._in_english if is_english or self.is_english(text) else self._in_a_text, pieces(text)))
            for text, is_english in zip_longest(texts, known_english)
        ]
        return unit(self._sums(spellings))

    def embed_query(self, text: str) -> Vectors:
        """No token spans a space, so a query is the sum of words that have mostly been met before."""
        total, foreign, count = np.zeros(DIMENSIONS, np.float32), 0.0, 0
        for vector, own_foreign, own_count in map(self._query_word, text.split()):
            total += vector
            foreign, count = foreign + own_foreign, count + own_count
        total = total if foreign < _FOREIGN_SHARE * count else self.sum_words(text)
        return total / np.float32(max(sqrt(total.dot(total)), 1e-9))

    def sum_words(self, text: str) -> Vectors:
        """The sum of a text's word vectors, each of which is as long as its word is telling."""
        total: Vectors = self._sums([b"".join(map(self._in_any_language, pieces(text)))])[0]
        return total

    def sum_entries(self, rows: NDArray[np.intp]) -> Vectors:
        """The vector of each of these rows of the glossary."""
        spellings = self.glossary.entries[rows]["spelling"]
        weights = spellings["weight"] * self._scales.take(spellings["token"])
        vectors: Vectors = np.einsum("wt,wtd->wd", weights, self._table.take(spellings["token"], 0))
        return vectors

    def _sums(self, spellings: list[bytes]) -> Vectors:
        spelt = np.frombuffer(b"".join(spellings), WEIGHTED_TOKEN)
        tokens = spelt["token"].astype(np.intp)
        weights = spelt["weight"] * self._scales.take(tokens)
        bounds = accumulate((len(spelling) // _TOKEN.size for spelling in spellings), initial=0)
        sums = np.empty((len(spellings), DIMENSIONS), np.float32)
        for total, (start, end) in zip(sums, pairwise(bounds), strict=True):
            weights[start:end].dot(self._table.take(tokens[start:end], 0).astype(np.float32), total)
        return sums

    def _query_word_anew(self, word: str) -> tuple[Vectors, float, int]:
        """A word's vector if it is English, how many of its pieces are not, and how many it has."""
        own = pieces(word)
        return self._sums([b"".join(map(self._in_english, own))])[0], sum(map(self._count_foreign, own)), len(own)

    def is_english(self, text: str) -> bool:
        middle = max(len(text) // 2, _SAMPLED_CHARACTERS)
        sample = pieces(f"{text[:_SAMPLED_CHARACTERS]} {text[middle : middle + _SAMPLED_CHARACTERS]}")
        return sum(map(self._count_foreign, sample)) < _FOREIGN_SHARE * len(sample)

    def _count_foreign_anew(self, piece: bytes) -> float:
        """Chinese is counted without being split, which spares its dictionary."""
        foreign = 0.0
        for run in _runs(piece):
            if words.is_unspaced(run):
                foreign += len(run) / 2
            elif (row := self.glossary.row(run)) is None:
                foreign += not run.isascii()
            else:
                foreign += self.glossary.origins[row] == FOREIGN
        return foreign

    def _spell_english(self, piece: bytes) -> bytes:
        """In an English text, "vim" is a name, and not the Portuguese for "I came"."""
        spelt = b""
        for run in _runs(piece):
            row = self.glossary.row(run)
            if row is not None and (self.glossary.origins[row] == ENGLISH or not run.isascii()):
                spelt += self.glossary.spelling(row)
            else:
                spelt += self._tokenize(run)
        return spelt

    def _translate(self, piece: bytes, unknown: Callable[[str], bytes] | None = None) -> bytes:
        """A word that the glossary lacks may be a name, which English can spell."""
        spelt = b""
        for word in (words.lower(word) for _, word in words.spans(piece.decode())):
            rows = self.glossary.rows(word)
            spelt += b"".join(map(self.glossary.spelling, rows)) if rows else (unknown or self._tokenize)(word)
        return spelt

    def _by_chance(self, word: str) -> bytes:
        """An unknown word of another script gets some token, so that texts which share words are alike in any language.

        A query or a topic must not, or it would mean what that token does.
        """
        if word.isascii():
            return self._tokenize(word)
        return _TOKEN.pack(key(word[:_CHANCE_LETTERS]) % len(self._table), FULL_WEIGHT // 2)

    def _tokenize(self, word: str) -> bytes:
        """The tokens of a number or of another script mean nothing."""
        if word.isdigit() or not word.isascii():
            return b""
        tokens = self._tokenizer.encode(word, add_special_tokens=False).ids
        return b"".join([_TOKEN.pack(token, FULL_WEIGHT) for token in tokens])

    @cached_property
    def _tokenizer(self) -> CompiledTokenizer:
        return Tokenizer.from_file(str(TABLES / "tokenizer.json")).compile()


def _runs(piece: bytes) -> list[str]:
    text = piece.decode()
    return [text] if piece.isalnum() else [words.lower(run) for _, run in words.runs(text)]


def unit(vectors: Vectors) -> Vectors:
    """A vector, or each row of a matrix, at length one. Zero stays zero."""
    lengths: Vectors = np.sqrt(np.vecdot(vectors, vectors))[..., None]
    return (vectors / np.maximum(lengths, 1e-9)).astype(np.float32, copy=False)


@cache
def default_embedding() -> StaticEmbedding:
    return StaticEmbedding()
