"""Each hit shows the passage that best answers the query, says which section that is in, and links to it."""

from gleanery.index.analysis import stemming_language
from gleanery.index.names import Naming
from gleanery.index.schema import Pattern
from gleanery.index.table import bare_entry
from gleanery.queries import Hit
from gleanery.search.blanking import blank
from gleanery.search.excerpts import ShownPage
from gleanery.search.highlighting import LENGTH, Highlighter
from gleanery.search.links import link_to
from gleanery.search.passages import Passage, PassageFinder
from gleanery.search.plan import Marks
from gleanery.search.retrieval import Ranked
from gleanery.search.shard import Shard
from gleanery.urls import host

_CHUNKS_TRIED = {0: 300, 1: 60}
"""For the words in a row, by rank. For later hits, the likeliest chunk will do."""
_NO_SECTION: tuple[str, ...] = ()


def make_hits(shard: Shard, ranked: list[Ranked], marks: Marks) -> dict[int, Hit]:
    """The hits for those of the pages that this shard holds, by number."""
    reader, own, hits = shard.reader, shard.reader.own.data, {}
    finders: dict[str, PassageFinder] = {}
    holders = {naming: shard.selector.holds(Pattern("names", (name,))) for naming, name in marks.names.items()}
    for rank, each in enumerate(ranked):
        if not own[each.page]:
            continue
        segment, row = reader.locate(each.page)
        entry = bare_entry(reader.packed_entry(segment, row))
        page = ShownPage(entry, reader.texts[segment], row, shard.excerpts)
        if (finder := finders.get(entry.lang)) is None:
            finder = finders[entry.lang] = PassageFinder(marks, stemming_language(entry.lang))
        link, section, passage = entry.url, _NO_SECTION, None
        is_title = False
        for naming, is_named in holders.items():
            if is_named(each.page):
                is_title = naming == Naming.TITLE
                passage = finder.opening(page) if is_title else finder.named(page, marks.names[naming])
                if passage or is_title:
                    break
        if marks.words and (passage := passage or finder.find(page, _CHUNKS_TRIED.get(rank, 1))):
            chunk, at, start = passage.excerpt.chunk, passage.at, passage.body
            if around := chunk.around(at):
                section = tuple([heading.title for heading in around if heading.title])
                start = max(start, around[-1].start)
            snippet = _snippet(page, passage, start, finder.highlighter)
            link, section = (link, _NO_SECTION) if is_title else (link_to(entry, chunk.text, at, around), section)
        else:
            snippet = _summary(page, finder.highlighter)
        hits[each.page] = Hit(
            entry.url,
            entry.title,
            each.score,
            snippet,
            host(entry.url),
            entry.lang,
            entry.date or None,
            entry.filetype,
            entry.relevance,
            entry.facets,
            entry.changed_at,
            entry.stale,
            entry.copies,
            each.parts,
            link,
            section,
        )
    return hits


def _snippet(page: ShownPage, passage: Passage, start: int, highlighter: Highlighter) -> str:
    """It shows nothing before `start`, such as the title that stands just above it, or another section."""
    excerpt, at = passage.excerpt, passage.at
    text, blanked = excerpt.chunk.text, excerpt.blanked
    is_last = len(text) - at < LENGTH and excerpt.number + 1 == page.texts.chunk_count(page.row)
    if not is_last and len(text) - at < LENGTH // 2:
        following, _ = page.excerpt(excerpt.number + 1)
        text, blanked = text + following.chunk.text[: 2 * LENGTH], blanked + following.blanked[1 : 2 * LENGTH + 1]
    return highlighter.html(text, blanked, start, max(start, at), closes=is_last)


def _summary(page: ShownPage, highlighter: Highlighter) -> str:
    """The snippet of a page whose body lacks the words: its title, description or attributes, or else its opening."""
    (opening, body), closes = page.excerpt(0), page.texts.chunk_count(page.row) == 1
    text, description = opening.chunk.text, opening.chunk.description
    if text and not highlighter.leads:
        return highlighter.html(text, opening.blanked, body, body, closes=closes)
    attributes = "\n".join([f"{name}: {', '.join(values)}" for name, values in page.entry.facets.items()])
    for other, end in ((text, body), (description, None), (attributes, None)):
        if spans := highlighter.find(other[:end]):
            return highlighter.html(other, " " + blank(other), 0, spans[0][0], closes=closes or end is None)
    text = text or description or attributes
    return highlighter.html(text, " " + blank(text), body, body, closes=closes)
