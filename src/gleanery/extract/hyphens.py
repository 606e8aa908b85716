"""Decides whether a hyphen at the end of a line belongs to its word, by how the document spells elsewhere."""

import re

LINE_END_HYPHEN = "\ufffe"  # as PDFium marks it
_BROKEN = re.compile(rf"(?<!\w)(\w*){LINE_END_HYPHEN} ?(\w*)")
_WORD = re.compile(r"\w+")
_PAIR = re.compile(r"(?<!\w)(\w+)-(?=(\w+))")
# A hyphen before one of these waits for the end of a later word, as in "pre- and post-war".
_CONJUNCTIONS = frozenset({"and", "und", "oder", "bzw", "och", "eller"})
_SHORTEST_PART = 4  # letters; shorter halves are mostly syllables, even where they are words too
_MOST_SPELLINGS = 100


class Hyphens:
    """Mends the broken words of one document."""

    def __init__(self, text: str) -> None:
        self.other_spellings: dict[str, None] = {}
        """The spellings that we decided against with no evidence, so that a search can still find them."""
        broken = _BROKEN.findall(text) if LINE_END_HYPHEN in text else []
        whole = _BROKEN.sub(" ", text).lower() if broken else ""
        self._words, self._pairs = set(_WORD.findall(whole)), set(_PAIR.findall(whole))
        verdicts = [self._is_real(*halves) for halves in broken]
        # Typesetters break words, and word processors mostly don't.
        self._breaks_words = verdicts.count(False) > verdicts.count(True)

    def mend(self, text: str) -> str:
        """The text with each broken word joined, with or without a hyphen."""
        if LINE_END_HYPHEN not in text:
            return text
        return _BROKEN.sub(self._spell, text).replace(LINE_END_HYPHEN, "")

    def _spell(self, broken: re.Match[str]) -> str:
        first, second = broken.groups()
        if second in _CONJUNCTIONS and (first + second).lower() not in self._words:
            return f"{first}- {second}"
        spellings = first + second, f"{first}-{second}"
        if (is_real := self._is_real(first, second)) is None:
            is_real = not self._breaks_words
            could_be_either = is_real or min(len(first), len(second)) >= _SHORTEST_PART
            if could_be_either and len(self.other_spellings) < _MOST_SPELLINGS:
                self.other_spellings[spellings[not is_real]] = None
        return spellings[is_real]

    def _is_real(self, first: str, second: str) -> bool | None:
        halves = first.lower(), second.lower()
        if halves in self._pairs:
            return True
        if "".join(halves) in self._words:
            return False
        if not (first + second).isalpha() or (second[:1].isupper() and not first.isupper()):
            return True
        return all(len(half) >= _SHORTEST_PART and half in self._words for half in halves) or None
