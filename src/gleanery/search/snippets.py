"""The last stage: cut from each hit's text the part that best shows the query's words, and mark them."""

import re
from collections.abc import Iterator, Sequence
from functools import lru_cache
from html import escape

import numpy as np
from msgspec.structs import astuple

from gleanery.index.analysis import stem, stemming_language
from gleanery.index.catalog import Catalog
from gleanery.index.segment import PASSAGE, Zone
from gleanery.index.shortlist import Shortlist
from gleanery.queries import Hit
from gleanery.search.passages import weigh_windows
from gleanery.search.plan import Clause
from gleanery.search.retrieval import Ranked
from gleanery.urls import host
from gleanery.words import STOP_WORDS, blank_punctuation, fold, is_unspaced, spans

_LENGTH = 220
_MAX_BYTES = 8000
_PASSAGES = 3
_UNSPACED_PASSAGES = 6
_SENTENCE_BREAKS = (". ", "? ", "! ", "\n", "。")

_Span = tuple[int, int]


def make_hits(catalog: Catalog, ranked: Sequence[Ranked], marks: Sequence[Clause]) -> list[Hit]:
    if not ranked:
        return []
    shortlist = Shortlist(catalog, np.array([each.page for each in ranked]))
    windows, window_bounds = weigh_windows(shortlist, ((mark.pattern, mark.weight) for mark in marks))
    edges, lengths = window_bounds.tolist(), shortlist.lengths[:, Zone.TEXT].tolist()
    marker = _Marker(marks)

    hits = []
    for place, (page, score, parts) in enumerate(map(astuple, ranked)):
        entry = catalog.table.entry(page)
        first = max(int(windows[edges[place] : edges[place + 1]].argmax()) - 1, 0)
        passages = range(first, first + (_UNSPACED_PASSAGES if marker.runs else _PASSAGES))
        utf8 = catalog.text(page, passages)[:_MAX_BYTES]
        text, found = marker.find(utf8, stemming_language(entry.lang))
        snippet = _cut(text, found, opens=first == 0, closes=passages.stop * PASSAGE >= lengths[place])
        hits.append(
            Hit(
                url=entry.url,
                title=entry.title,
                score=round(score, 4),
                snippet=snippet,
                site=host(entry.url),
                lang=entry.lang,
                date=entry.date or None,
                filetype=entry.filetype,
                relevance=entry.relevance,
                facets=entry.facets,
                changed_at=entry.changed_at,
                stale=entry.stale,
                copies=entry.copies,
                explain=parts,
            )
        )
    return hits


class _Marker:
    """Finds a query's words in a text, however they are inflected there."""

    def __init__(self, marks: Sequence[Clause]) -> None:
        patterns = [mark.pattern for mark in marks]
        self.runs = ["".join(pattern) for pattern in patterns if is_unspaced(pattern[0])]
        self._words = {
            word
            for pattern in patterns
            for word in pattern
            if not is_unspaced(word) and (len(pattern) == 1 or word not in STOP_WORDS)
        }
        self._candidates = _pieces_starting_with("".join(sorted({word[0] for word in self._words})))
        self._stems: dict[str, set[str]] = {}

    def find(self, utf8: bytes, language: str) -> tuple[str, list[_Span]]:
        text = utf8.decode(errors="ignore")
        found = [match.span() for run in self.runs for match in re.finditer(re.escape(run), text)]
        if language not in self._stems:
            self._stems[language] = {stem(word, language) for word in self._words}
        stems = self._stems[language]
        for piece in self._candidates.finditer(" " + blank_punctuation(utf8).decode(errors="ignore")):
            for start, end, found_stem in _stems_in(piece[1], language):
                if found_stem in stems:
                    found.append((piece.start() + start, piece.start() + end))
        return text, sorted(found)


@lru_cache(maxsize=4096)
def _pieces_starting_with(initials: str) -> re.Pattern[str]:
    """Stemming every word would be most of a search's cost. A plain word must at least start as its stem does."""
    return re.compile(rf" ((?:[{re.escape(initials)}.#+]|[0-9a-z]*+[^ 0-9a-z])[^ ]*)")


@lru_cache(maxsize=16384)
def _stems_in(piece: str, language: str) -> list[tuple[int, int, str]]:
    if piece.isascii() and piece.isalnum():
        return [(0, len(piece), stem(piece, language))]
    return [(start, start + len(word), stem(fold(word), language)) for start, word in spans(piece)]


def _cut(text: str, found: list[_Span], opens: bool, closes: bool) -> str:
    """HTML for about `_LENGTH` characters around the marks. `opens` and `closes` say if the page's text does here."""
    start = 0
    if found:
        lead = found[0][0]
        sentence = max(
            (at + len(mark) for mark in _SENTENCE_BREAKS if (at := text.rfind(mark, 0, lead)) >= 0), default=0
        )
        if sentence and not (opens and found[-1][1] < _LENGTH):
            start, opens = sentence, True
        if lead - start > _LENGTH // 2:
            start, opens = text.find(" ", lead - _LENGTH // 3, lead) + 1 or lead - _LENGTH // 3, False
    end = len(text)
    if end - start > _LENGTH:
        end, closes = max(text.rfind(" ", start, start + _LENGTH), start + _LENGTH * 3 // 4), False

    html = "".join(_marked(text, start, end, found))
    return ("" if opens else "… ") + " ".join(html.split()) + ("" if closes else " …")


def _marked(text: str, start: int, end: int, found: list[_Span]) -> Iterator[str]:
    for mark_start, mark_end in found:
        if mark_start < end and mark_end > start:
            mark_start = max(start, mark_start)
            yield f"{escape(text[start:mark_start])}<mark>{escape(text[mark_start:mark_end])}</mark>"
            start = mark_end
    yield escape(text[start:end])
