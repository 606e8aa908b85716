"""Made-up text whose words follow Zipf's law, for inputs larger than any real one at hand."""

import random
from itertools import accumulate, islice, product

_SYLLABLES = [first + second for first in "bdfgklmnprstvz" for second in "aeiou"]
VOCABULARY = ["".join(parts) for parts in islice(product(_SYLLABLES, repeat=3), 0, None, 3)]
random.Random(0).shuffle(VOCABULARY)
# Drawing from a ready pool is many times faster than weighing each draw.
_POOL = random.Random(1).choices(
    VOCABULARY, cum_weights=[*accumulate(1 / rank for rank in range(10, len(VOCABULARY) + 10))], k=2_000_000
)


def words(dice: random.Random, count: int) -> str:
    runs = (_POOL[(start := dice.randrange(len(_POOL) - 3)) : start + 3] for _ in range(-(-count // 3)))
    return " ".join([word for run in runs for word in run][:count])
