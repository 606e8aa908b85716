"""Which blocks of a page are its own text?

Trees trained by `training/main_text.py` give each block a chance. We then keep the blocks that make the expected F1
greatest (Lewis, "Evaluating and Optimizing Autonomous Text Classification Systems", 1995), so that a page on which the
trees are unsure of everything still keeps its likeliest text.
"""

import re
from functools import cache
from importlib.resources import files

import numpy as np
from numpy.typing import NDArray

from gleanery.extract.features import Claims, Floats, Shape, describe
from gleanery.extract.forest import Forest
from gleanery.extract.hints import Hint
from gleanery.extract.layout import FURNITURE, Layout

WEIGHTS = "main_text.npz"
Flags = NDArray[np.bool_]

_MOST_BLOCKS = 20_000  # beyond this the trees would need hundreds of megabytes
_ALMOST_NOTHING = 300  # bytes
_NOT_CONTENT = FURNITURE | (Hint.HEADER | Hint.ADVERT | Hint.POPUP | Hint.UNDISPLAYED | Hint.NOSCRIPT).value
_HEART = (Hint.MAIN | Hint.ARTICLE | Hint.TITLE).value
_MOST_NOTICES = 3
_LONGEST_NOTICE = 40  # blocks
_ABOUT_COOKIES = re.compile(r"(?i)cookie|privacy")
_CONSENT = re.compile(r"(?i)\b(?:we|site|website|partners) (?:also )?uses? cookies|accept (?:all )?cookies")


def main_blocks(layout: Layout, claims: Claims, forest: Forest | None = None) -> Flags:
    """For each block, whether it belongs to the main text. By default the shipped trees judge."""
    if not 1 < len(layout.blocks) <= _MOST_BLOCKS:
        return _visible(layout)
    allowed = ~_consent_notices(layout, claims)
    shape = Shape(layout)
    chances = (forest or _shipped()).chances(describe(layout, shape, claims))
    keep = _best_by_expected_f1(chances * allowed, shape.sizes)
    if shape.sizes @ keep < _ALMOST_NOTHING:
        keep |= _visible(layout)
    return keep & allowed


def _best_by_expected_f1(chances: Floats, sizes: Floats) -> Flags:
    order = (-chances).argsort()
    right = (chances * sizes)[order].cumsum()
    last = (right / (sizes[order].cumsum() + right[-1])).argmax()
    return np.greater_equal(chances, chances[order[last]])


def _consent_notices(layout: Layout, claims: Claims) -> Flags:
    """Notices about cookies that no class names as such. They are prose, and can outweigh a short article."""
    notices = np.zeros(len(layout.blocks), np.bool_)
    found = [at for at, block in enumerate(layout.blocks) if "ookies" in block and _CONSENT.search(block)]
    if not found or _ABOUT_COOKIES.search(claims.title):
        return notices
    heart = notices.copy()
    for box in layout.boxes:
        if box.hints & _HEART:
            heart[box.start : box.end] = True
    for at in found[:_MOST_NOTICES]:
        for box in layout.boxes:
            small = box.start <= at < box.end and box.end - box.start < min(_LONGEST_NOTICE, len(notices))
            if small and not heart[box.start : box.end].any():
                notices[box.start : box.end] = True
    return notices & ~notices.all()


def _visible(layout: Layout) -> Flags:
    """The blocks outside furniture, or all of them if there are none."""
    keep = np.ones(len(layout.blocks), np.bool_)
    for box in layout.boxes:
        if box.hints & _NOT_CONTENT and box.end - box.start < len(keep):
            keep[box.start : box.end] = False
    return keep if keep.any() else ~keep


@cache
def _shipped() -> Forest:
    with files(__package__).joinpath(WEIGHTS).open("rb") as file:
        return Forest.load(file)
