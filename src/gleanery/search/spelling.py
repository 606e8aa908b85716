"""Typos are corrected with words that the collection really holds."""

from itertools import groupby
from string import ascii_lowercase

from gleanery.index.analysis import SPELT
from gleanery.index.schema import Pattern
from gleanery.search.shard import Collection, Shard

_SHORTEST = 4
_SHORTEST_WITH_TWO_TYPOS = 9
RARE = 2
"""A word on no more pages than this may itself be a typo."""
_FAR_COMMONER = 25
_WORDS_A_LETTER = 20_000
_MAX_LETTERS = 200


def likely_meant(collection: Collection, typed: str, frequency: int) -> str | None:
    """A word that is a typo or two from a folded one, which is on `frequency` pages, and is far commoner."""
    if frequency > RARE or len(typed) < _SHORTEST or not typed.isalpha():
        return None
    edits = 2 if len(typed) >= _SHORTEST_WITH_TWO_TYPOS and not frequency else 1
    found = {word: typos for here in collection.ask(resembling, typed, edits) for word, typos in here.items()}
    if not (frequency or 1 in found.values()):
        found |= dict.fromkeys(_with_another_start(typed), 1)
    frequencies = collection.frequencies([Pattern("words", (word,)) for word in found])
    choices = [
        (typos, -pages, word)
        for (word, typos), pages in zip(found.items(), frequencies, strict=True)
        if pages > frequency * _FAR_COMMONER
    ]
    return spelt(collection, min(choices)[-1]) if choices else None


def spelt(collection: Collection, folded: str) -> str:
    """A folded word with its accents, if most pages that hold it write them."""
    for term in collection.terms("stems", folded + SPELT, 1):
        accented, either = collection.frequencies([Pattern("stems", (term,)), Pattern("words", (folded,))])
        if 2 * accented > either:
            return term.partition(SPELT)[2]
    return folded


def resembling(shard: Shard, typed: str, edits: int) -> dict[str, int]:
    """Words with the same first letter that are within so many insertions, deletions, changes or swaps of one."""
    from rapidfuzz.distance.OSA import distance
    from rapidfuzz.process import extract

    if (by_length := shard.spellings.get(typed[0])) is None:
        every = sorted(filter(str.isalpha, shard.reader.terms("words", typed[0], _WORDS_A_LETTER)), key=len)
        by_length = {length: list(group) for length, group in groupby(every, len)}
        if len(shard.spellings) < _MAX_LETTERS:
            shard.spellings[typed[0]] = by_length
    words: list[str] = []
    for length in range(len(typed) - edits, len(typed) + edits + 1):
        words += by_length.get(length, ())
    return {
        word: int(typos) for word, typos, _ in extract(typed, words, scorer=distance, score_cutoff=edits, limit=None)
    }


def _with_another_start(typed: str) -> list[str]:
    """People seldom get the first letter wrong, so that is tried last."""
    letters = sorted({*typed, *ascii_lowercase})
    changed = (letter + rest for letter in letters for rest in (typed, typed[1:]))
    return [typed[1:], typed[1] + typed[0] + typed[2:], *changed]
