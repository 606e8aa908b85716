from decimal import Decimal

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from gleanery.errors import UsageError
from gleanery.typed_files import read_number, read_rows, split_rows
from gleanery.typed_files.dates import UnknownCentury, written_date
from gleanery.typed_files.numbers import PLAIN_NUMBER, written_number
from tests.imports.test_records import workbook

QUICK = settings(max_examples=200, deadline=None, derandomize=True, database=None)


@QUICK
@given(st.decimals(-(10**9), 10**9, places=2), st.sampled_from([",.", ".,", "\u00a0,", "’."]))
def test_a_number_with_two_decimals_has_one_meaning(number, marks):
    assert read_number(f"{number:,}".translate(str.maketrans(",.", marks))) == number


@QUICK
@given(st.lists(st.sampled_from([*"0129.,-/ :()%eE+", "2024", "000", "March", "pm", "年"])).map("".join))
def test_no_text_breaks_a_reader(text):
    number = written_number(text)
    assert number is None or all(map(PLAIN_NUMBER.fullmatch, number.values.values()))
    try:
        day = written_date(text)
    except UnknownCentury:
        return
    assert day is None or {*map(len, day.days.values())} == {len("YYYY-MM-DD")}


def test_a_typed_number_is_never_guessed():
    assert (read_number("1.000", whole=True), read_number("0,500")) == (1000, Decimal("0.5"))
    for text, whole, cause in [
        ("1,500", False, "could be 1.500 or 1500"),
        ("1.5", True, "whole"),
        ("x", False, "not a"),
    ]:
        with pytest.raises(UsageError, match=cause):
            read_number(text, whole)


def test_a_spreadsheet_gives_the_rows_that_its_pasted_text_does(tmp_path):
    (tmp_path / "a.xlsx").write_bytes(workbook(seeds=[["# mine"], [], ["example.org", 2], [" b ", 0.1 + 0.2]]))
    expected = [(3, ["example.org", "2"]), (4, ["b", "0.3"])]
    assert read_rows(tmp_path / "a.xlsx") == split_rows("# mine\n\nexample.org\t2\n b \t0.3") == expected
