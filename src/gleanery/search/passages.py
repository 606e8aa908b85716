"""The passage of a page is the place in its text that best answers a query."""

from functools import cache
from itertools import chain
from unicodedata import category

import numpy as np

from gleanery.index.arrays import Integers
from gleanery.words import fold, is_unspaced

_REACH = 110
"""Words are in one passage if they are within so many characters of the rarest of them."""
_MOST_TRIED = 24
_TABLE_SIZE = 0x10000
_WITH_CASE_OR_PUNCTUATION = (range(0x600), range(0x1E00, 0x2C00), range(0x3000, 0x3005), range(0xFF00, 0xFF66))
_BLANKED_ASCII = bytes(byte if chr(byte).isalnum() or byte in b"+#" else ord(" ") for byte in range(256)).lower()


def blank(text: str) -> str:
    """A text folded, with spaces for its punctuation. Every character keeps its place."""
    if text.isascii():
        return text.encode().translate(_BLANKED_ASCII).decode()
    codes = np.frombuffer(text.encode("utf-32-le", "replace"), np.uint32)
    return str(_blanked_codes().take(codes, mode="clip").data, "utf-32-le", "replace")


def find_typed(text: str, typed: str, start: int) -> int:
    """Where a text holds some words letter for letter, and not as parts of longer ones, or -1."""
    for _ in range(_MOST_TRIED):
        if (found := text.find(typed, start)) < 0:
            break
        start = found + len(typed)
        if not (_continues(text[found - 1 : found], typed[0]) or _continues(text[start : start + 1], typed[-1])):
            return found
    return -1


def find_in_a_row(blanked: str, typed: str, start: int) -> int:
    """Like `find_typed`, but in any case and with any punctuation, and both texts are `blank` already."""
    words = typed.split()
    if not words:
        return -1
    phrase, longest = f" {' '.join(words)} ", max(words, key=len)
    for _ in range(_MOST_TRIED):
        if (found := find_typed(blanked, longest, start)) < 0:
            break
        start = found + len(longest)
        if phrase in f" {' '.join(blanked[max(found - 2 * len(typed), 0) : start + 2 * len(typed)].split())} ":
            return max(blanked.rfind(words[0], max(found - 2 * len(typed), 0), start), 0)
    return -1


def find_densest(blanked: str, leads: list[tuple[str, float]], start: int) -> int:
    """Where the heaviest group of some words starts, or -1. They are given by how they start, the heaviest first."""
    firsts = ((blanked.find(lead, start), lead, weight) for lead, weight in leads)
    held = [each for each in firsts if each[0] >= 0]
    everything, best, best_weight = sum(weight for *_, weight in held), -1, -1.0
    for found, lead, _ in held[:2]:
        for _ in range(_MOST_TRIED):
            low, high, weight, first = max(found - _REACH, start), found + _REACH, 0.0, found
            for _, other, own in held:
                if (place := blanked.find(other, low, high)) >= 0:
                    weight, first = weight + own, min(first, place)
            if weight > best_weight:
                best, best_weight = first, weight
            if weight == everything:
                return best
            if (found := blanked.find(lead, found + _REACH // 2)) < 0:
                break
    return best


def _continues(neighbour: str, edge: str) -> bool:
    """Whether a character would be in the same word as the one beside it. In unspaced scripts that cannot be told."""
    return (neighbour.isalnum() or neighbour == "_") and edge.isalnum() and not is_unspaced(edge)


@cache
def _blanked_codes() -> Integers:
    codes = np.arange(_TABLE_SIZE, dtype=np.uint32)
    for code in chain(*_WITH_CASE_OR_PUNCTUATION):
        character = chr(code)
        is_kept = character in "+#\u00ad\u200c\u200d" or category(character)[0] in "LNM"
        codes[code] = ord((fold(character) or character)[0] if is_kept else " ")
    codes[-1] = ord(" ")
    return codes
