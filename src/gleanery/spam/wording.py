"""Words as the spam rules count them: no numbers, no short function words, no stemming."""

import re

_UNSPACED = "\u0e00-\u0eff\u3040-\u30ff\u3400-\u9fff"
# Pairs of characters stand in for the words of scripts that have no spaces.
_WORD = re.compile(rf"[{_UNSPACED}]{{2}}|[^\W\d_{_UNSPACED}]{{4,}}")


def vocabulary(text: str) -> set[str]:
    return set(_WORD.findall(text.lower()))
