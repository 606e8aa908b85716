import mmap
import random

import numpy as np
import pytest

from gleanery.store import spill
from gleanery.store.spill import Spill, SpilledValues, spilled

ROW = np.dtype([("key", "<i8"), ("inner", [("flag", "?")])])


@pytest.fixture(params=[10, 10**6], ids=["mapped", "in memory"])
def limit(request, monkeypatch):
    monkeypatch.setattr(spill, "_LARGE_BYTES", request.param)
    return request.param


def test_pieces_come_back_in_order_and_leave_no_file(tmp_path, limit):
    rows = np.array([(number, (number % 3 == 0,)) for number in range(20)], ROW)
    pieces = Spill(ROW, tmp_path)
    for piece in (rows[:0], rows[::2], rows[1::2]):
        pieces.add(piece)
    whole = pieces.array()
    assert whole.tolist() == [*rows[::2].tolist(), *rows[1::2].tolist()]
    assert isinstance(whole.base.obj, mmap.mmap) == (limit == 10)
    whole["key"] += 1
    assert spilled(np.eye(3), tmp_path).tolist() == np.eye(3).tolist()
    assert not any(tmp_path.iterdir())


def test_values_read_back_as_a_list_would_hold_them(tmp_path, limit):
    dice, expected, values = random.Random(0), [()] * 50, SpilledValues(50, (), tuple[str, ...], tmp_path)
    for size in (0, 30, 5, 12):
        rows = dice.sample(range(50), size)
        given = [tuple(dice.choices(["", "a", "été"], k=dice.randrange(3))) for _ in rows]
        values.put(rows, given)
        for row, value in zip(rows, given, strict=True):
            expected[row] = value
    assert values.take(slice(20)) + values.take(slice(20, 20)) + values.take(slice(20, 50)) == expected
