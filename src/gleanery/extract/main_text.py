"""Chooses the blocks of a page that are its own text.

Trees trained by `training/main_text.py` give each block a chance. We then keep the blocks that make the expected F1
greatest (Lewis, "Evaluating and Optimizing Autonomous Text Classification Systems", 1995), so that a page on which the
trees are unsure of everything still keeps its likeliest text. Plain documents and tiny pages need no trees.
"""

import re
from functools import cache
from importlib.resources import files
from itertools import accumulate, compress

import numpy as np
from numpy.typing import NDArray

from gleanery.extract.edges import between_bars
from gleanery.extract.features import Features, Floats
from gleanery.extract.forest import Forest
from gleanery.extract.hints import DOUBTFUL, FURNITURE, LEGAL_CUE, Hint, cue
from gleanery.extract.layout import HEADING_RANKS, Layout
from gleanery.extract.metadata import Claims

WEIGHTS = "main_text.npz"
Flags = NDArray[np.bool_]

_MOST_BLOCKS = 20_000  # beyond this the trees would need hundreds of megabytes
_ALMOST_NOTHING = 300  # bytes

_PLAIN_SHARE, _PLAIN_DOUBT = 0.75, 0.15
_BARE_LINKS, _BARE_DOUBT, _LINK_SHARE = 0.15, 0.03, 0.8
_DOCUMENT_SHARE = 0.9
_SHORTEST_BARE = 500  # characters
_LONGEST_LABEL = 60  # characters
_NOT_CONTENT = FURNITURE | (Hint.ADVERT | Hint.POPUP | Hint.SHARE | Hint.CONTROL | Hint.NOSCRIPT).value
_NOT_VISIBLE = _NOT_CONTENT | (Hint.HEADER | Hint.UNDISPLAYED).value
_DOUBTFUL = _NOT_CONTENT | DOUBTFUL | (Hint.FORM | Hint.PROMOTION | Hint.BYLINE | Hint.FOLDED).value
_DOUBTFUL |= (Hint.CARD | Hint.FILTER | Hint.PRODUCT | Hint.SLIDE).value
_MAIN, _TITLE, _HEADING = Hint.MAIN.value, Hint.TITLE.value, Hint.HEADING.value
_STORY = (Hint.MAIN | Hint.ARTICLE).value

_MOST_NOTICES = 3
_LONGEST_NOTICE = 40  # blocks
_ABOUT_COOKIES = re.compile(r"(?i)cookie|privacy")
_CONSENT = re.compile(r"(?i)\b(?:we|site|website|partners) (?:also )?uses? cookies|accept (?:all )?cookies")


def main_blocks(layout: Layout, claims: Claims, forest: Forest | None = None) -> Flags:
    """For each block, whether it belongs to the main text. By default the shipped trees judge."""
    if not 1 < len(layout.blocks) <= _MOST_BLOCKS:
        return _visible(layout)
    keep = _likeliest(layout, claims, forest)
    inner = np.zeros_like(keep)
    if kept := keep.nonzero()[0].tolist():
        between = between_bars(layout, kept, claims.title)
        inner[between] = keep[between]
    return inner if inner.any() else keep


def _likeliest(layout: Layout, claims: Claims, forest: Forest | None) -> Flags:
    for shortcut in () if any(claims.genres) else (_plain_document, _bare_document):
        if (plain := shortcut(layout)) is not None:
            return plain
    features = Features(layout, claims)
    allowed: Flags = ~(_consent_notices(layout, claims) | _leading_links(layout, features.linked))
    chances = (forest or _shipped()).chances(*features.table())
    keep = _best_by_expected_f1(chances * allowed, features.sizes)
    if features.sizes @ keep >= _DOCUMENT_SHARE * features.sizes.sum():
        keep |= _holes(layout, keep)
    for box in layout.boxes:
        # A heading goes with its text, even where it is a link and the trees take it for a menu item.
        if box.hints & (_HEADING | _TITLE) == _HEADING and box.end < len(keep) and keep[box.end]:
            keep[box.start : box.end] = True
    if features.sizes @ keep < _ALMOST_NOTHING:
        keep |= _visible(layout)
    return keep & allowed if allowed.any() else keep


def _plain_document(layout: Layout) -> Flags | None:
    """The text of a main element that holds most of the page and little that is doubtful, as in wikis and manuals.

    Believing such a page is both cheaper and more often right than asking the trees.
    """
    blocks = layout.blocks
    before = [0, *accumulate(map(len, blocks))]
    mains = (box for box in layout.boxes if box.hints & _MAIN)
    main = next((box for box in mains if before[box.end] - before[box.start] >= _PLAIN_SHARE * before[-1]), None)
    if main is None:
        return None
    doubtful: dict[int, int] = {}
    for box in layout.boxes:
        if box is main:
            break
        if box.hints & _DOUBTFUL and box.start >= main.start:
            for at in range(box.start, box.end):
                doubtful[at] = doubtful.get(at, 0) | box.hints
    if sum(len(blocks[at]) for at in doubtful) > _PLAIN_DOUBT * before[-1]:
        return None
    keep = np.zeros(len(blocks), np.bool_)
    keep[main.start : main.end] = True
    for at, hints in doubtful.items():
        # Prose stays whatever it is called: a footnote is often an <aside>.
        keep[at] = not hints & _NOT_CONTENT or len(blocks[at]) - layout.linked[at] > _LONGEST_LABEL
    return keep


def _bare_document(layout: Layout) -> Flags | None:
    """The text of a page that is nearly all prose with nothing doubtful, less the links and notices at its ends."""
    blocks = layout.blocks
    sizes = list(map(len, blocks))
    total = sum(sizes)
    is_link = [linked >= _LINK_SHARE * size for linked, size in zip(layout.linked, sizes, strict=True)]
    if total < _SHORTEST_BARE or sum(compress(sizes, is_link)) > _BARE_LINKS * total:
        return None
    doubtful = (box for box in layout.boxes if box.hints & (_DOUBTFUL | _NOT_VISIBLE))
    if sum(sum(sizes[box.start : box.end]) for box in doubtful) > _BARE_DOUBT * total:
        return None
    if any("ookies" in block for block in blocks):
        return None
    keep = _visible(layout)
    titles = {start for tag, _, start, _ in layout.parts if tag in HEADING_RANKS}
    for edge in (range(len(blocks)), reversed(range(len(blocks)))):
        for at in edge:
            if at in titles or (keep[at] and not is_link[at] and cue(blocks[at]) != LEGAL_CUE):
                break
            keep[at] = False
    return keep if keep.any() else None


def _holes(layout: Layout, keep: Flags) -> Flags:
    """The blocks among the kept ones that nothing marks as doubtful. In a long document, the trees drop a few."""
    holes = np.logical_or.accumulate(keep) & np.logical_or.accumulate(keep[::-1])[::-1]
    for box in layout.boxes:
        if box.hints & (_DOUBTFUL | _NOT_VISIBLE) and box.end - box.start < len(keep) / 2:
            holes[box.start : box.end] = False
    return holes


def _leading_links(layout: Layout, linked: Floats) -> Flags:
    """Bare links ahead of the article that holds the headline. However many they are, they are a menu."""
    leading = np.zeros(len(layout.blocks), np.bool_)
    titles = [box.start for box in layout.boxes if box.hints & _TITLE][:4]
    stories = (box for box in reversed(layout.boxes) if box.hints & _STORY)
    if story := next((box for box in stories if any(box.start <= at < box.end for at in titles)), None):
        leading[: story.start] = linked[: story.start] > 0.9
    return leading


def _best_by_expected_f1(chances: Floats, sizes: Floats) -> Flags:
    order = (-chances).argsort()
    right = (chances * sizes)[order].cumsum()
    last = (right / (sizes[order].cumsum() + right[-1])).argmax()
    keep: Flags = chances >= chances[order[last]]
    return keep


def _consent_notices(layout: Layout, claims: Claims) -> Flags:
    """Notices about cookies that no class names as such. They are prose, and can outweigh a short article."""
    notices = np.zeros(len(layout.blocks), np.bool_)
    found = [at for at, block in enumerate(layout.blocks) if "ookies" in block and _CONSENT.search(block)]
    if not found or _ABOUT_COOKIES.search(claims.title):
        return notices
    heart = notices.copy()
    for box in layout.boxes:
        if box.hints & (_STORY | _TITLE):
            heart[box.start : box.end] = True
    for at in found[:_MOST_NOTICES]:
        for box in layout.boxes:
            small = box.start <= at < box.end and box.end - box.start < min(_LONGEST_NOTICE, len(notices))
            if small and not heart[box.start : box.end].any():
                notices[box.start : box.end] = True
    return notices


def _visible(layout: Layout) -> Flags:
    """The blocks outside furniture, or all of them if there are none."""
    keep = np.ones(len(layout.blocks), np.bool_)
    for box in layout.boxes:
        if box.hints & _NOT_VISIBLE and box.end - box.start < len(keep):
            keep[box.start : box.end] = False
    return keep if keep.any() else ~keep


@cache
def _shipped() -> Forest:
    with files(__package__).joinpath(WEIGHTS).open("rb") as file:
        return Forest.load(file)
