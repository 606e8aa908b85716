"""The little that the topic model keeps of a page."""

import numpy as np
from msgspec import Struct

from gleanery.embedding import Embedding
from gleanery.records import Page

OPENING_CHARACTERS = 2000


class Gist(Struct, frozen=True, array_like=True, gc=False):
    vector: bytes
    """The embedding of the title and opening text, as float16."""
    words: bytes = b""


def gist(page: Page, embedding: Embedding, *, with_words: bool = True) -> Gist:
    """A page's gist, which is the same for every topic. A project with no topic needs no words."""
    [vector] = embedding.embed([f"{page.title}\n{page.text[:OPENING_CHARACTERS]}"])
    return Gist(vector.astype(np.float16).tobytes())
