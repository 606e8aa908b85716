"""Correct typos, with words that the collection really holds."""

from gleanery.search.shard import Collection, Shard
from gleanery.words import fold, is_unspaced

_SHORTEST = 4
_SHORTEST_WITH_TWO_TYPOS = 9
_RARE = 2
"""A word on no more pages than this may itself be a typo."""
_FAR_COMMONER = 25


def likely_meant(collection: Collection, typed: str, frequency: int) -> str | None:
    """A word that is a typo or two from a folded one, which is on `frequency` pages, and is far commoner."""
    if frequency > _RARE or len(typed) < _SHORTEST or not typed.isalpha() or is_unspaced(typed):
        return None
    edits = 2 if len(typed) >= _SHORTEST_WITH_TWO_TYPOS and not frequency else 1
    found = list({each for here in collection.ask(resembling, typed, edits) for each in here})
    frequencies = collection.frequencies([(fold(spelling),) for _, spelling in found])
    choices = [
        # People seldom get the first letter wrong.
        (typos, fold(spelling)[0] != typed[0], -pages, spelling)
        for (typos, spelling), pages in zip(found, frequencies, strict=True)
        if pages > frequency * _FAR_COMMONER
    ]
    return min(choices)[-1] if choices else None


def resembling(shard: Shard, typed: str, edits: int) -> list[tuple[int, str]]:
    """Spellings within so many insertions, deletions, changes or swaps of a word, each after its distance."""
    from rapidfuzz.distance.OSA import distance

    segments = shard.catalog.segments.values()
    sieved = {spelling for segment in segments for spelling in segment.vocabulary.resembling(typed, edits)}
    return [(typos, spelling) for spelling in sieved if (typos := distance(typed, fold(spelling))) <= edits]
