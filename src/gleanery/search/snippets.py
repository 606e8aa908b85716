"""Each hit shows the passage that best answers the query, says which section that is in, and links to it."""

from gleanery.index.analysis import stemming_language
from gleanery.index.texts import StoredPage
from gleanery.queries import Hit
from gleanery.records import Entry
from gleanery.search.highlighting import LENGTH, Highlighter
from gleanery.search.links import link_to
from gleanery.search.passages import Passage, PassageFinder, body_start
from gleanery.search.plan import Marks
from gleanery.search.retrieval import Ranked
from gleanery.search.shard import Shard
from gleanery.urls import host

_THOROUGH_HITS = 2


def make_hits(shard: Shard, ranked: list[Ranked], marks: Marks) -> dict[int, Hit]:
    """The hits for those of the pages that this shard holds, by number."""
    reader, finder, hits = shard.reader, PassageFinder(marks), {}
    highlighters: dict[str, Highlighter] = {}
    for rank, each in enumerate(ranked):
        if not reader.own[each.page]:
            continue
        entry, stored = reader.entry(each.page), reader.stored(each.page)
        if (highlighter := highlighters.get(entry.lang)) is None:
            words = [(mark.word, mark.weight) for mark in marks.words]
            highlighter = highlighters[entry.lang] = Highlighter(words, stemming_language(entry.lang))
        link, section = entry.url, tuple[str, ...]()
        if marks.words and (passage := finder.find(stored, entry.title, highlighter, thorough=rank < _THOROUGH_HITS)):
            around = passage.chunk.around(passage.chunk.start + passage.at)
            link, section = link_to(entry, passage, around), tuple([one.title for one in around if one.section.kind])
            snippet = _snippet(entry, stored, passage, highlighter)
        else:
            snippet = _summary(entry, stored, highlighter)
        hits[each.page] = Hit(
            url=entry.url,
            title=entry.title,
            score=round(each.score, 4),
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
            explain=each.parts,
            link=link,
            section=section,
        )
    return hits


def _snippet(entry: Entry, stored: StoredPage, passage: Passage, highlighter: Highlighter) -> str:
    number, chunk, at = passage
    # The title stands just above the snippet, so it is not repeated.
    text, start = chunk.text, 0 if number else body_start(chunk.text, entry.title)
    is_last = number + 1 == len(stored)
    if not is_last and len(text) - at < LENGTH // 2:
        text += stored.chunk(number + 1).text[: 2 * LENGTH]
    return highlighter.html(text, start, max(at, start), closes=is_last)


def _summary(entry: Entry, stored: StoredPage, highlighter: Highlighter) -> str:
    """The snippet of a page whose body lacks the words: its title, description or attributes, or else its opening."""
    text, closes = stored.chunk(0).text, len(stored) == 1
    body = body_start(text, entry.title)
    attributes = "\n".join([f"{name}: {', '.join(values)}" for name, values in entry.facets.items()])
    for other, end in ((text, body), (stored.description(), None), (attributes, None)) if highlighter.leads else ():
        if spans := highlighter.find(other[:end]):
            return highlighter.html(other, 0, spans[0][0], closes=closes or end is None)
    return highlighter.html(text or stored.description() or attributes, body, body, closes=closes)
