"""Each hit shows the passage that best answers the query, says which section that is in, and links to it."""

from gleanery.index.analysis import stemming_language
from gleanery.queries import Hit
from gleanery.search.blanking import blank
from gleanery.search.excerpts import ShownPage
from gleanery.search.highlighting import LENGTH, Highlighter
from gleanery.search.links import link_to
from gleanery.search.passages import Passage, PassageFinder
from gleanery.search.plan import Marks
from gleanery.search.retrieval import Ranked
from gleanery.search.shard import Shard

_THOROUGH_HITS = 2
_NO_SECTION: tuple[str, ...] = ()


def make_hits(shard: Shard, ranked: list[Ranked], marks: Marks) -> dict[int, Hit]:
    """The hits for those of the pages that this shard holds, by number."""
    own, finder, hits = shard.reader.own, PassageFinder(marks, shard.excerpts), {}
    highlighters: dict[str, Highlighter] = {}
    for rank, each in enumerate(ranked):
        if not own[each.page]:
            continue
        page = shard.excerpts.page(each.page)
        entry = page.entry
        if (highlighter := highlighters.get(language := stemming_language(entry.lang))) is None:
            words = [(mark.word, mark.weight) for mark in marks.words]
            highlighter = highlighters[language] = Highlighter(words, language)
        link, section = entry.url, _NO_SECTION
        if marks.words and (passage := finder.find(page, highlighter, thorough=rank < _THOROUGH_HITS)):
            chunk = passage.excerpt.chunk
            around = chunk.around(chunk.start + passage.at) if chunk.above or chunk.sections else []
            link, snippet = link_to(entry, passage, around), _snippet(shard, page, passage, highlighter)
            if around:
                section = tuple([heading.title for heading in around if heading.section.kind])
        else:
            snippet = _summary(shard, page, highlighter)
        hits[each.page] = Hit(
            url=entry.url,
            title=entry.title,
            score=round(each.score, 4),
            snippet=snippet,
            site=page.site,
            lang=entry.lang,
            date=entry.date or None,
            filetype=entry.filetype,
            relevance=entry.relevance,
            facets=entry.facets.copy(),  # a caller may change it, and the entry is kept
            changed_at=entry.changed_at,
            stale=entry.stale,
            copies=entry.copies,
            explain=each.parts,
            link=link,
            section=section,
        )
    return hits


def _snippet(shard: Shard, page: ShownPage, passage: Passage, highlighter: Highlighter) -> str:
    excerpt, at = passage.excerpt, passage.at
    # The title stands just above the snippet, so it is not repeated.
    text, blanked, start = excerpt.chunk.text, excerpt.blanked, excerpt.body
    is_last = excerpt.number + 1 == page.chunk_count
    if not is_last and len(text) - at < LENGTH // 2:
        following = shard.excerpts.excerpt(page.number, excerpt.number + 1)
        text, blanked = text + following.chunk.text[: 2 * LENGTH], blanked + following.blanked[1 : 2 * LENGTH + 1]
    return highlighter.html(text, blanked, start, max(start, at), closes=is_last)


def _summary(shard: Shard, page: ShownPage, highlighter: Highlighter) -> str:
    """The snippet of a page whose body lacks the words: its title, description or attributes, or else its opening."""
    opening, closes = shard.excerpts.excerpt(page.number, 0), page.chunk_count == 1
    text, body = opening.chunk.text, opening.body
    if text and not highlighter.leads:
        return highlighter.html(text, opening.blanked, body, body, closes=closes)
    description = page.stored.description()
    attributes = "\n".join([f"{name}: {', '.join(values)}" for name, values in page.entry.facets.items()])
    for other, end in ((text, body), (description, None), (attributes, None)):
        if spans := highlighter.find(other[:end]):
            return highlighter.html(other, " " + blank(other), 0, spans[0][0], closes=closes or end is None)
    text = text or description or attributes
    return highlighter.html(text, " " + blank(text), body, body, closes=closes)
