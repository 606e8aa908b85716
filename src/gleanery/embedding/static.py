"""The default embedding is the mean of WordLlama's token vectors.

Those vectors know English. A text in another language is first put into English tokens, word by word, by the glossary.
Every process of a crawl uses the embedding, so its tables are mapped from disk and shared.
"""

from collections.abc import Sequence
from functools import cache, cached_property, lru_cache
from itertools import zip_longest
from math import sqrt
from pathlib import Path
from typing import Protocol

import numpy as np
from numpy.typing import NDArray
from tokenizers import CompiledTokenizer, Regex, Tokenizer, pre_tokenizers

from gleanery import words
from gleanery.embedding.glossary import Glossary
from gleanery.embedding.pieces import PieceCache, pieces

Vectors = NDArray[np.float32]

DEFAULT_NAME = "wordllama-l2-256, glossary 1"
"""It changes whenever the vectors do, so that an index never mixes two kinds."""
DIMENSIONS = 256
TABLES = Path(__file__).with_name("tables")
_WEIGHTED_TOKEN = np.dtype([("token", "<u2"), ("weight", "<f4")])
_FOREIGN_SHARE = 0.2
"""A text goes through the glossary if at least this share of its sampled words are not English."""
_SAMPLED_CHARACTERS = 120
_QUERY_WORDS = 8192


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
        self._scales: Vectors = np.load(TABLES / "token-scales.npy")
        self.glossary = Glossary(TABLES)
        self._spell = PieceCache(self._spell_anew).__getitem__
        self._count_foreign = PieceCache(self._count_foreign_anew).__getitem__
        self._query_word = lru_cache(_QUERY_WORDS)(self._query_word_anew)

    def embed(self, texts: Sequence[str], known_english: Sequence[bool] = ()) -> Vectors:
        """A caller that knows which texts are English saves the cost of finding out."""
        vectors = np.empty((len(texts), DIMENSIONS), np.float32)
        for row, (text, is_english) in enumerate(zip_longest(texts, known_english)):
            if is_english or self._is_english(text):
                vectors[row] = self._sum_tokens(text)
            else:
                vectors[row] = self.sum_words(text)
        return unit(vectors)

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
        spelt = np.frombuffer(b"".join(map(self._spell, pieces(text))), _WEIGHTED_TOKEN)
        total: Vectors = spelt["weight"] @ self._table.take(spelt["token"], 0).astype(np.float32)
        return total

    def sum_entries(self, rows: NDArray[np.intp]) -> Vectors:
        """The vector of each of these rows of the glossary."""
        entries = self.glossary.entries[rows]
        weights = entries["weights"] * self._scales.take(entries["tokens"]) / 255
        vectors: Vectors = np.einsum("wt,wtd->wd", weights, self._table.take(entries["tokens"], 0))
        return vectors

    def _sum_tokens(self, text: str) -> Vectors:
        tokens = np.fromiter(self._tokens(text), np.intp)
        total: Vectors = self._scales.take(tokens) @ self._table.take(tokens, 0).astype(np.float32)
        return total

    def _query_word_anew(self, word: str) -> tuple[Vectors, float, int]:
        """A word's vector if it is English, how many of its pieces are not, and how many it has."""
        own = pieces(word)
        return self._sum_tokens(word), sum(map(self._count_foreign, own)), len(own)

    def _is_english(self, text: str) -> bool:
        middle = max(len(text) // 2, _SAMPLED_CHARACTERS)
        sample = pieces(f"{text[:_SAMPLED_CHARACTERS]} {text[middle : middle + _SAMPLED_CHARACTERS]}")
        return sum(map(self._count_foreign, sample)) < _FOREIGN_SHARE * len(sample)

    def _count_foreign_anew(self, piece: bytes) -> float:
        """Chinese is counted without being split, which spares its dictionary."""
        foreign = 0.0
        for _, run in words.runs(piece.decode()):
            if words.is_unspaced(run):
                foreign += len(run) / 2
            elif (row := self.glossary.row(words.lower(run))) is None:
                foreign += not run.isascii()
            else:
                foreign += bool(self.glossary.is_foreign[row])
        return foreign

    def _spell_anew(self, piece: bytes) -> bytes:
        """The weighted tokens of a piece. A word that the glossary lacks may be a name, which English can spell."""
        spelt: list[tuple[int, float]] = []
        for _, word in words.spans(piece.decode()):
            rows = self.glossary.rows(words.lower(word))
            for entry in self.glossary.entries[rows]:
                spelt += zip(entry["tokens"].tolist(), (entry["weights"] / 255).tolist(), strict=True)
            if not rows and word.isascii():
                spelt += ((token, 1) for token in self._tokens(word))
        scaled = [(token, weight * self._scales[token]) for token, weight in spelt if weight]
        return np.array(scaled, _WEIGHTED_TOKEN).tobytes()

    def _tokens(self, text: str) -> list[int]:
        return self._tokenizer.encode(text, add_special_tokens=False).ids

    @cached_property
    def _tokenizer(self) -> CompiledTokenizer:
        tokenizer = Tokenizer.from_file(str(TABLES / "tokenizer.json"))
        # No token spans two words, and words are quicker to spell one by one.
        tokenizer.pre_tokenizer = pre_tokenizers.Split(Regex("▁+[^▁]*"), "isolated")
        return tokenizer.compile()


def unit(vectors: Vectors) -> Vectors:
    """A vector, or each row of a matrix, at length one. Zero stays zero."""
    lengths: Vectors = np.sqrt(np.vecdot(vectors, vectors))[..., None]
    return (vectors / np.maximum(lengths, 1e-9)).astype(np.float32, copy=False)


@cache
def default_embedding() -> StaticEmbedding:
    return StaticEmbedding()
