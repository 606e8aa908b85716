import re

from hypothesis import given, settings
from hypothesis import strategies as st

from gleanery.web.colours import MIN_CONTRAST, accent_rules, contrast


def test_contrast_is_as_wcag_defines_it():
    assert round(contrast((0, 0, 0), (255, 255, 255)), 2) == 21
    assert round(contrast((0x76,) * 3, (255, 255, 255)), 2) == 4.54


@given(st.binary(min_size=3, max_size=3))
@settings(derandomize=True, max_examples=50, deadline=None)
def test_any_accent_gives_readable_text_in_light_and_dark(colour):
    tokens = [tuple(bytes.fromhex(code)) for code in re.findall(r"#(\w{6})", accent_rules(f"#{colour.hex()}"))]

    for accent, *backgrounds in (tokens[:3], tokens[3:]):
        assert min(contrast(accent, background) for background in backgrounds) >= MIN_CONTRAST


def test_an_accent_that_is_readable_already_is_kept():
    assert "--accent: #8a1538;" in accent_rules("#8A1538")
