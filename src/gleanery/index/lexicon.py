"""A lexicon is what ontologies and the operator know of words: which mean the same, and which are related."""

from collections.abc import Iterable, Sequence

from msgspec import Struct

from gleanery.index.analysis import stem, units_of
from gleanery.words import is_unspaced


class Lexicon(Struct, frozen=True):
    synonyms: tuple[tuple[str, ...], ...] = ()
    """Groups of terms that mean the same."""
    related: dict[str, tuple[str, ...]] = {}
    """For a term, others that a searcher may want next."""
    words: tuple[str, ...] = ()
    """Terms that segmentation must not split."""


class Thesaurus(Struct, frozen=True):
    """A thesaurus is a lexicon that is ready for look-up by `heading`."""

    synonyms: dict[str, list[str]]
    related: dict[str, tuple[str, ...]]

    @classmethod
    def of(cls, lexicon: Lexicon) -> "Thesaurus":
        synonyms: dict[str, list[str]] = {}
        for group in lexicon.synonyms:
            for name in group:
                synonyms.setdefault(_heading_of(name), []).extend(other for other in group if other != name)
        return cls(synonyms, {_heading_of(name): others for name, others in lexicon.related.items()})


def heading(folded_units: Sequence[str]) -> str:
    """The form in which a term is looked up, so that "black hole" finds "Black holes"."""
    return " ".join(stem(unit, "en") for unit in folded_units)


def own_words(*lists: Iterable[str]) -> list[str]:
    """Those terms that bear on segmentation. No change to any other makes a full rebuild necessary."""
    return sorted({word for words in lists for word in words if is_unspaced(word) and word.isalpha()})


def _heading_of(name: str) -> str:
    return heading(units_of(name))
