"""Each hit shows the passage that best answers the query, says which section that is in, and links to it."""

from msgspec import Struct

from gleanery.index.analysis import stemming_language
from gleanery.index.chunks import Heading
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


class _Draft(Struct, gc=False):
    """A draft is a hit in the making."""

    ranked: Ranked
    rank: int
    page: ShownPage
    finder: PassageFinder
    passage: Passage | None = None
    is_title: bool = False
    """The query is the page's title, so its link opens it at the top."""


def make_hits(shard: Shard, ranked: list[Ranked], marks: Marks) -> dict[int, Hit]:
    """The hits for those of the pages that this shard holds, by number.

    Each step runs over all the pages. Page by page, the steps push one another out of the processor's caches.
    """
    drafts = _drafts(shard, ranked, marks)
    if marks.words:
        _find_passages(shard, drafts, marks)
    sections = [passage.excerpt.chunk.around(passage.at) if (passage := each.passage) else [] for each in drafts]
    snippets = list(map(_snippet, drafts, sections))
    return {hit[0].ranked.page: _hit(*hit) for hit in zip(drafts, sections, snippets, strict=True)}


def _drafts(shard: Shard, ranked: list[Ranked], marks: Marks) -> list[_Draft]:
    reader, finders, drafts = shard.reader, dict[str, PassageFinder](), []
    for rank, each in enumerate(ranked):
        if (page := reader.own_page(each.page)) is not None:
            segment, row = reader.locate(page)
            entry = bare_entry(reader.packed_entry(segment, row))
            if (finder := finders.get(entry.lang)) is None:
                finder = finders[entry.lang] = PassageFinder(marks, stemming_language(entry.lang))
            drafts.append(_Draft(each, rank, ShownPage(entry, reader.texts[segment], row, shard.excerpts), finder))
    return drafts


def _find_passages(shard: Shard, drafts: list[_Draft], marks: Marks) -> None:
    """A place that the query names comes before one that only holds its words."""
    for naming, name in marks.names.items():
        is_named = shard.selector.holds(Pattern("names", (name,)))
        for each in drafts:
            if not (each.passage or each.is_title) and is_named(each.ranked.page - shard.reader.first):
                each.is_title = naming == Naming.TITLE
                each.passage = each.finder.opening(each.page) if each.is_title else each.finder.named(each.page, name)
    for each in drafts:
        each.passage = each.passage or each.finder.find(each.page, _CHUNKS_TRIED.get(each.rank, 1))


def _hit(draft: _Draft, around: list[Heading], snippet: str) -> Hit:
    entry, place = draft.page.entry, None if draft.is_title else draft.passage
    return Hit(
        entry.url,
        entry.title,
        draft.ranked.score,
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
        draft.ranked.parts,
        link_to(entry, place.excerpt.chunk.text, place.at, around) if place else entry.url,
        tuple([heading.title for heading in around if heading.title]) if place else (),
    )


def _snippet(draft: _Draft, around: list[Heading]) -> str:
    """It shows nothing before the passage's own section, or of a title that stands just above it."""
    page, passage, highlighter = draft.page, draft.passage, draft.finder.highlighter
    if not passage:
        return _summary(page, highlighter)
    excerpt, at = passage.excerpt, passage.at
    start = max(passage.body, around[-1].start) if around else passage.body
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
