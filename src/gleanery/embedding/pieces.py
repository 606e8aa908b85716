"""Cut a text quickly into pieces that are mostly single words, and remember what was worked out about each."""

from collections.abc import Callable
from typing import TypeVar

from gleanery import words

_MOST_CACHED = 1 << 16

T = TypeVar("T")


def pieces(text: str) -> list[bytes]:
    return words.blank_punctuation(text.encode(errors="replace")).split()


class PieceCache(dict[bytes, T]):
    """Remembers a function of a piece. A long piece, such as a sentence of Chinese, will hardly come again."""

    def __init__(self, work_out: Callable[[bytes], T]) -> None:
        self._work_out = work_out

    def __missing__(self, piece: bytes) -> T:
        value = self._work_out(piece)
        if len(self) >= _MOST_CACHED:
            self.clear()
        if len(piece) <= words.LONGEST_REMEMBERED:
            self[piece] = value
        return value
