"""This package answers one question: what does a text mean, as a vector?

Start with `Embedding`, and `default_embedding`, whose tables come with the installation.
"""

from functools import cache

from gleanery.embedding.static import DEFAULT_NAME, Embedding, Vectors, default_embedding

__all__ = ["DEFAULT_NAME", "Embedding", "Vectors", "default_embedding", "load_embedding"]


@cache
def load_embedding(model: str | None) -> Embedding:
    """The sentence model with this name or in this folder, or else the default. It is loaded once."""
    if model is None:
        return default_embedding()
    from gleanery.embedding.sentence import SentenceModel

    return SentenceModel(model)
