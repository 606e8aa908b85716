"""The default embedding: the mean of WordLlama's token vectors."""

from collections.abc import Sequence
from functools import cache
from importlib.metadata import distribution
from typing import Protocol

import numpy as np
from numpy.typing import NDArray
from safetensors.numpy import load_file
from tokenizers import Tokenizer

Vectors = NDArray[np.float32]


class Embedding(Protocol):
    def embed(self, texts: Sequence[str]) -> Vectors:
        """One row of unit length per text; zero for a text with no words."""


class StaticEmbedding:
    def __init__(self) -> None:
        # Read the files directly, as importing wordllama is slow and changes the root logger.
        files = distribution("wordllama")
        self._tokenizer = Tokenizer.from_file(
            str(files.locate_file("wordllama/tokenizers/l2_supercat_tokenizer_config.json"))
        ).compile()
        self._weights = load_file(str(files.locate_file("wordllama/weights/l2_supercat_256.safetensors")))[
            "embedding.weight"
        ].astype(np.float32)

    def embed(self, texts: Sequence[str]) -> Vectors:
        vectors = np.zeros((len(texts), self._weights.shape[1]), np.float32)
        for vector, text in zip(vectors, texts, strict=True):
            self._weights.take(self._tokenizer.encode(text, add_special_tokens=False).ids, 0).sum(axis=0, out=vector)
        return unit(vectors)


def unit(vectors: Vectors) -> Vectors:
    """A vector, or each row of a matrix, at length one. Zero stays zero."""
    lengths: Vectors = np.sqrt(np.vecdot(vectors, vectors))[..., None]
    return vectors / np.maximum(lengths, 1e-9)


@cache
def default_embedding() -> StaticEmbedding:
    return StaticEmbedding()
