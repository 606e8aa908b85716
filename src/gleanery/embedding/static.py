"""The default embedding: the mean of WordLlama's token vectors.

Every process of a crawl loads it, so it loads lazily, and keeps in memory only the tokens that it has met.
"""

from collections.abc import Sequence
from functools import cache, cached_property
from importlib.util import find_spec
from itertools import accumulate, chain, pairwise
from pathlib import Path
from threading import Lock
from typing import Protocol

import numpy as np
from numpy.typing import NDArray
from tokenizers import CompiledTokenizer, Tokenizer

Vectors = NDArray[np.float32]

DIMENSIONS = 256
_TOKENS = 32_000


class Embedding(Protocol):
    def embed(self, texts: Sequence[str]) -> Vectors:
        """One row of unit length per text; zero for a text with no words."""


class StaticEmbedding:
    def __init__(self) -> None:
        # Read the files directly, as importing wordllama is slow and changes the root logger.
        package = find_spec("wordllama")
        assert package and package.origin
        self._folder = Path(package.origin).parent
        # The file is a header and then its one tensor.
        stored = np.memmap(self._folder / "weights/l2_supercat_256.safetensors", np.uint8, mode="r")
        self._stored = np.asarray(stored)[-2 * _TOKENS * DIMENSIONS :].view("<f2").reshape(_TOKENS, DIMENSIONS)
        self._widened = np.empty((_TOKENS + 1, DIMENSIONS), np.float32)
        """The vectors of the tokens met so far, from row 1. Sums are many times faster in float32."""
        self._row_of = np.zeros(_TOKENS, np.intp)
        self._met = 0
        self._widening = Lock()

    def embed(self, texts: Sequence[str]) -> Vectors:
        spelt = [self._tokenizer.encode(text, add_special_tokens=False).ids for text in texts]
        rows = self._rows(np.fromiter(chain.from_iterable(spelt), np.intp))
        ones = np.ones(max(map(len, spelt), default=0), np.float32)
        vectors = np.empty((len(texts), DIMENSIONS), np.float32)
        for vector, (start, end) in zip(vectors, pairwise(accumulate(map(len, spelt), initial=0)), strict=True):
            np.dot(ones[: end - start], self._widened.take(rows[start:end], 0), out=vector)
        return unit(vectors)

    def _rows(self, tokens: NDArray[np.intp]) -> NDArray[np.intp]:
        with self._widening:
            if new := list(set(tokens[self._row_of.take(tokens) == 0].tolist())):
                rows = np.arange(len(new)) + self._met + 1
                self._widened[rows], self._row_of[new] = self._stored[new], rows
                self._met += len(new)
        return self._row_of.take(tokens)

    @cached_property
    def _tokenizer(self) -> CompiledTokenizer:
        return Tokenizer.from_file(str(self._folder / "tokenizers/l2_supercat_tokenizer_config.json")).compile()


def unit(vectors: Vectors) -> Vectors:
    """A vector, or each row of a matrix, at length one. Zero stays zero."""
    lengths: Vectors = np.sqrt(np.vecdot(vectors, vectors))[..., None]
    return (vectors / np.maximum(lengths, 1e-9)).astype(np.float32, copy=False)


@cache
def default_embedding() -> StaticEmbedding:
    return StaticEmbedding()
