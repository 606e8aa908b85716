"""When two spellings are one name or value: case, spacing and English plurals."""

import re
import unicodedata
from collections import defaultdict
from collections.abc import Container, Iterable, Mapping
from functools import lru_cache

_SHORTEST_PLURAL = 4
_NOT_PLURAL = re.compile(r"(?:ss|us|is|(?<!top)(?<!fabr)ics|series|species|news|windows|https)$")
_GAP = re.compile(r"(?<=[^\W\d])[\s_-]+(?=\w)|(?<=\w)[\s_-]+(?=[^\W\d])|\s+(?=\W)|(?<=\W)\s+")


@lru_cache(maxsize=65536)
def fold(text: str) -> str:
    """The text without case or spacing. Gaps between digits stay, or "1-2" would be "12"."""
    return _GAP.sub("", " ".join(unicodedata.normalize("NFKC", text).casefold().replace("’", "'").split()))


def singular(word: str) -> str:
    """The likeliest singular of a lower-case name."""
    if not _is_plural(word):
        return word
    if word.endswith("ies") and not word.endswith(("movies", "cookies", "calories")):
        return word[:-3] + "y"
    return word[:-2] if word.endswith(("sses", "xes", "ches", "shes", "tuses")) else word[:-1]


class Spellings:
    """Spellings give the one form to show for each of a set of texts: the commonest, unless the operator gave another.

    `mentioned` are further texts that will be looked up. Within each of `distinct`, texts that differ in more than
    case stay apart: a site that keeps a list for "glass" and one for "glasses" means two things.
    """

    def __init__(
        self,
        uses: Mapping[str, int],
        mentioned: Iterable[str],
        replacements: Mapping[str, str],
        distinct: Iterable[Iterable[str]] = (),
    ) -> None:
        texts = {*uses, *mentioned, *replacements.values()}
        known = {fold(text) for text in texts}
        stems = {text: _singular_among(fold(text), known) for text in texts}
        contested = set()
        for neighbours in distinct:
            spellings: dict[str, set[str]] = defaultdict(set)
            for text in neighbours:
                spellings[stems[text]].add(text.casefold())
            contested |= {stem for stem, own in spellings.items() if len(own) > 1}
        self._keys = {text: (stem, text.casefold() if stem in contested else "") for text, stem in stems.items()}
        rarest_first = sorted(sorted(texts, reverse=True), key=lambda text: uses.get(text, 0))
        self._shown = {self._keys[text]: text for text in rarest_first}
        self._shown |= {self._keys[new]: new for new in replacements.values()}
        self._shown |= {self._keys[old]: new for old, new in replacements.items()}

    def __getitem__(self, text: str) -> str:
        return self._shown[self._keys[text]]


def _singular_among(folded: str, known: Container[str]) -> str:
    """The singular of a folded text if that is in use too, and otherwise the text. No dictionary is needed."""
    if not _is_plural(folded):
        return folded
    forms = [folded[:-1]]
    if folded.endswith("ies"):
        forms.append(folded[:-3] + "y")
    elif folded.endswith(("ses", "xes", "zes", "ches", "shes", "oes")):
        forms.append(folded[:-2])
    return next((form for form in forms if form in known), folded)


def _is_plural(word: str) -> bool:
    return len(word) >= _SHORTEST_PLURAL and word[-1] == "s" and word[-2].isalpha() and not _NOT_PLURAL.search(word)
