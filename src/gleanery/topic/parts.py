"""Cut a topic into the subjects that it lists."""

import math
import re
from collections.abc import Iterator
from typing import NamedTuple

from gleanery import words
from gleanery.embedding import default_embedding
from gleanery.topic.definition import Topic
from gleanery.topic.features import lower_words
from gleanery.topic.framing import KINDS_OF_TEXT
from gleanery.topic.lexicon import content_words, is_content, is_letter

_PUNCTUATION = re.compile(r"[:,;()&：，、；（）،؛]|\.\s")
_CONJUNCTIONS = frozenset(
    """and or und oder et ou y e och eller og ve veya dan atau na ja és vagy și şi sau ir oraz lub nebo alebo và hoặc
    и или і й та або και ή و أو یا اور और या 및 또는 和 与 及 或 と や""".split()  # noqa: SIM905
)
_ASKED_FOR = "|".join([*KINDS_OF_TEXT.split(), "everything", "learning"])
_PREAMBLE = re.compile(rf"^\W*(?:an? |the )?(?:{_ASKED_FOR})s? (?:on|about|to) (?=\w)", re.IGNORECASE)
_FUNCTION_WORD_ZIPF = 6.5
_LONGEST_CONJUNCTION = 3
_MOST_WORDS = 48
_TERMS_PER_STRIDE = 25


class Part(NamedTuple):
    """One of the subjects that a topic lists."""

    text: str
    words: list[str]
    """Those that say something."""
    weight: float = 1.0
    is_main: bool = False
    """Whether it names the topic itself. The others may be as vague as "history" or "maintenance"."""


def parts_of(topic: Topic) -> list[Part]:
    """Those of the description, and then as many of the weightiest terms as there is room for."""
    by_weight = sorted(topic.terms, key=lambda term: -term.weight)
    names = [(term.term, term.weight) for term in by_weight]
    names += [(name, term.weight) for term in by_weight for name in term.synonyms]
    stride = math.ceil(len(topic.terms) / _TERMS_PER_STRIDE) if len(topic.terms) > _MOST_WORDS else 1
    listed = (Part(name, _telling(name), weight) for name, weight in names[::stride])
    parts: list[Part] = []
    room = _MOST_WORDS
    for part in (*_described(topic.description), *listed):
        if part.words and room > 0:
            parts.append(part._replace(words=part.words[:_MOST_WORDS], is_main=part.is_main or not parts))
            room -= len(part.words)
    return parts


def without_preamble(description: str) -> str:
    """Both "tips on pruning" and "a guide to pruning" ask for pruning."""
    return _PREAMBLE.sub("", description)


def _described(description: str) -> Iterator[Part]:
    """Both parts of "language and literature" are main, but the second of "bicycle repair and care" is not."""
    for number, clause in enumerate(_PUNCTUATION.split(without_preamble(description))):
        parts = [Part(text, _telling(text)) for text in _conjuncts(clause)]
        for part in parts:
            yield part._replace(is_main=number == 0 and len(part.words) >= len(parts[0].words))


def _conjuncts(clause: str) -> Iterator[str]:
    spans, start = list(words.spans(clause)), 0
    for number, (place, word) in enumerate(spans):
        is_hyphenated = "-" in clause[max(place - 1, 0) : place + len(word) + 1]
        if not is_hyphenated and (word in _CONJUNCTIONS or (number == 1 and _is_unknown_pair(spans))):
            yield clause[start:place].strip()
            start = place + len(word)
    yield clause[start:].strip()


def _is_unknown_pair(spans: list[tuple[int, str]]) -> bool:
    """In a language that the glossary lacks, a short word between two lone words is taken for its "and"."""
    if len(spans) != 3:
        return False
    first, middle, last = (words.lower(word) for _, word in spans)
    is_known, is_short = default_embedding().glossary.zipf, len(middle) <= _LONGEST_CONJUNCTION
    return is_short and bool(content_words(middle)) and not (is_known(first) or is_known(last))


def _telling(text: str) -> list[str]:
    """A lone letter is a name if it is a capital. "Die" is a word in English, and so is no stop word in German."""
    embedding, written = default_embedding(), {word for _, word in words.spans(text)}
    most_zipf = math.inf if embedding.is_english(text) else _FUNCTION_WORD_ZIPF
    found = [word for word in dict.fromkeys(lower_words(text)) if is_content(words.fold(word))]
    found = [word for word in found if not is_letter(word) or word.upper() in written]
    return [word for word in found if embedding.glossary.zipf(word) < most_zipf] or found
