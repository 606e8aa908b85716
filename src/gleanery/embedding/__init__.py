"""What does a text mean, as a vector?

Start with `Embedding`, and `default_embedding`, whose weights come with the installation.
"""

from gleanery.embedding.static import Embedding, Vectors, default_embedding

__all__ = ["Embedding", "Vectors", "default_embedding"]
