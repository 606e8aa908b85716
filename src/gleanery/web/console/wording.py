"""The engine words its messages for a terminal. The console says them again for someone who has only a browser."""

import re
from http import HTTPStatus

_SETTINGS = {
    "by build.remove": "you removed it",
    "by build.erase": "it was erased for good",
    "listed in build.spam": "you marked it as spam",
    "by crawl.exclude": "it is under “Leave out these”, in Set up",
    "under crawl.include": "under “Keep to these”, in Set up",
    "; list it in network.allow_private to crawl it": ", and is not the address of a seed",
    "crawl.max_wait": "the longest wait allowed",
    "network.max_page_mib": "the limit for one page",
    ", or lower archive.min_free_mib,": ",",
    " in network.headers": "",
    "An entry of facets.accept": "An accepted filter",
    ", which takes the `browser` extra": "",
    "run the same command again": "try again",
}
_SETTING = re.compile("|".join(map(re.escape, _SETTINGS)) + r"| \(--[\w-]+\)")
_STATUS = re.compile(r"\bHTTP (\d{3})\b")
_PHRASES = {str(status.value): f" ({status.phrase.lower()})" for status in HTTPStatus}
_SENTENCE_END = re.compile(r"(?<=[.?])(?= [A-Z`])")
_FOR_A_TERMINAL = re.compile(r"`gleanery |(?<!\S)--[a-z]|\bset (?:crawl|network)\.")


def plainly(message: str) -> str:
    """Put settings into words, and drop advice that needs a terminal. The first sentence always stays."""
    message = _SETTING.sub(lambda found: _SETTINGS.get(found[0], ""), message)
    message = _STATUS.sub(lambda found: found[0] + _PHRASES.get(found[1], ""), message)
    problem, *advice = _SENTENCE_END.split(message)
    return problem + "".join(sentence for sentence in advice if not _FOR_A_TERMINAL.search(sentence))
