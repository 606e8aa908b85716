import numpy as np

from gleanery.strategies.slots import Slots


def test_no_row_is_lost_or_lent_twice():
    random, slots = np.random.default_rng(0), Slots(50)
    for _ in range(300):
        slots.lend(random.integers(0, 200, random.integers(0, slots.room + 1)).tolist())
        rows = slots.find(np.arange(200))
        lent = rows[rows >= 0].tolist()
        assert len(set(lent)) == len(lent) == 50 - slots.room
        assert max(lent, default=0) < 50
        slots.keep(random.random(50) < 0.6)
