"""Each hit shows the passage that best answers the query, says which section that is in, and links to it."""

from gleanery.index.analysis import stemming_language
from gleanery.index.schema import StoredPage
from gleanery.queries import Hit
from gleanery.records import Entry
from gleanery.search.highlighting import Highlighter
from gleanery.search.links import link_to
from gleanery.search.passages import blank, find_densest, find_in_a_row, find_typed
from gleanery.search.plan import Marks
from gleanery.search.retrieval import Ranked
from gleanery.search.shard import Shard
from gleanery.urls import host

_LONGEST_TITLE = 300
_MARK = "<mark>"


def make_hits(shard: Shard, ranked: list[Ranked], marks: Marks) -> dict[int, Hit]:
    """The hits for those of the pages that this shard holds, by number."""
    reader, hits = shard.reader, {}
    highlighters: dict[str, Highlighter] = {}
    for each in ranked:
        if not reader.own[each.page]:
            continue
        entry, stored = reader.entry(each.page), reader.stored(each.page)
        if (language := stemming_language(entry.lang)) not in highlighters:
            highlighters[language] = Highlighter(marks.words, language)
        at, snippet = _passage(entry, stored, marks, highlighters[language])
        around = [] if at is None else stored.sections.around(at)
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
            link=link_to(entry, stored.text, at, around),
            section=tuple(
                [section.title(stored.text)[:_LONGEST_TITLE] for section in reversed(around) if section.kind]
            ),
        )
    return hits


def _passage(entry: Entry, stored: StoredPage, marks: Marks, highlighter: Highlighter) -> tuple[int | None, str]:
    """Where in the text the answer is, if it is there, and the snippet."""
    text = stored.text
    # The title stands just above the snippet, so it is repeated only if nothing after it shows the words.
    body = text.find("\n", 0, _LONGEST_TITLE) + 1
    if body == len(text) or text[: body - 1] not in entry.title:
        body = 0
    if not marks.words:
        return None, highlighter.html(text, body, body)
    for name in marks.names:
        if (at := stored.sections.start_of(name)) is not None:
            return at, highlighter.html(text, max(at, body), max(at, body))
    if (at := _locate(text, marks, highlighter, body)) >= 0:
        return at, highlighter.html(text, body, at)

    attributes = "\n".join(f"{name}: {', '.join(values)}" for name, values in entry.facets.items())
    for other in (text, stored.description, attributes):
        if _MARK in (snippet := highlighter.html(other, 0, max(_locate(other, marks, highlighter, 0), 0))):
            return None, snippet
    return None, highlighter.html(text or stored.description or attributes, body, body)


def _locate(text: str, marks: Marks, highlighter: Highlighter, start: int) -> int:
    """The words as they were typed, or else in a row, or else the most of them together, or else any. Or -1."""
    if marks.typed and (at := find_typed(text, marks.typed, start)) >= 0:
        return at
    blanked = blank(text)
    if (at := find_in_a_row(blanked, blank(marks.typed), start)) >= 0:
        return at
    # A lead may start with the space before its word.
    if (at := find_densest(" " + blanked, highlighter.leads, start)) >= 0:
        return at if blanked[at - 1 : at] in ("", " ") else at - 1
    return highlighter.first(text, blanked, start)
