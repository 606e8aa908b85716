"""Searches are suggested while a person types. Each is something that a page holds, letter for letter."""

from gleanery.index.analysis import stem, units, whole
from gleanery.index.schema import SEPARATOR, SUGGESTION_KEY, Pattern
from gleanery.search.lookup import look_up
from gleanery.search.shard import Collection
from gleanery.search.spelling import spelt
from gleanery.search.syntax import ParsedQuery, parse
from gleanery.words import STOP_WORDS, fold, identifiers, is_unspaced, lower

_SUGGESTIONS = 8
_TITLES = 4
_TRIED = 40
_JOINERS = "._:-"


def suggest(collection: Collection, prefix: str) -> list[str]:
    """Titles that start so, then ways to end the last word."""
    if not (prefix := prefix.lstrip().encode(errors="replace").decode()):
        return []
    found = collection.terms("suggestions", (folded := fold(prefix))[:SUGGESTION_KEY], _TRIED)
    titles = [title for term in found if fold(title := term.partition(SEPARATOR)[2]).startswith(folded)]
    start, ends = endings(collection, parse(prefix, collection.overview.own_words), prefix, _SUGGESTIONS)
    suggestions: dict[str, str] = {}
    for suggestion in (*sorted(titles, key=len)[:_TITLES], *(prefix[:start] + end for end in ends)):
        suggestions.setdefault(fold(suggestion), suggestion)
    return list(suggestions.values())[:_SUGGESTIONS]


def endings(collection: Collection, parsed: ParsedQuery, text: str, limit: int) -> tuple[int, list[str]]:
    """Where a text's last word or identifier starts, and the likeliest that start so on a page with the others."""
    if not parsed.words or parsed.words[-1].end < len(text.rstrip(_JOINERS)):
        return len(text), []
    last = parsed.words[-1]
    # One more letter makes an identifier of one that has only reached its dot.
    start, identifier = max(identifiers(parsed.prose + "x"), default=(0, ""))
    if start + len(identifier) <= len(text):
        start, identifier = last.start, ""
    earlier = [word for word in parsed.words if word.end <= start]
    context = [info.patterns for info in look_up(collection, [word.lowered for word in earlier if word.telling])]
    if identifier:
        return start, [*collection.terms("stems", whole(identifier[:-1]), limit, context)]
    if last.end < len(text):
        return len(text), []
    if is_unspaced(last.folded):
        return start, [*collection.terms("stems", last.folded, limit, context)]

    typed = {stem(word.folded, "en") for word in earlier}
    words = [word for word in collection.terms("words", last.folded, _TRIED, context) if stem(word, "en") not in typed]
    words = [word for word in words if word not in STOP_WORDS] or words
    if earlier:
        pairs = collection.frequencies([Pattern("words", (*units(earlier[-1].folded), word)) for word in words])
        following = {word: pages for word, pages in zip(words, pairs, strict=True) if pages}
        words = sorted(following, key=following.__getitem__, reverse=True) or words
    if last.lowered == last.folded:
        return start, [spelt(collection, word) for word in words[:limit]]
    spellings = [spelt(collection, word) for word in words]
    return start, ([each for each in spellings if lower(each).startswith(last.lowered)] or spellings)[:limit]
