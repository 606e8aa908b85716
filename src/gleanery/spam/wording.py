"""Pick out the words that say what a text is about."""

from gleanery.words import STOP_WORDS, tokens

_SHORTEST_ASCII_WORD = 3


def is_content_word(word: str) -> bool:
    """Numbers, initials and function words recur in honest text, and so prove nothing."""
    if word in STOP_WORDS:
        return False
    return len(word) >= _SHORTEST_ASCII_WORD and word.isalpha() if word.isascii() else len(word) > 1


def vocabulary(text: str) -> set[str]:
    return set(filter(is_content_word, set(tokens(text))))
