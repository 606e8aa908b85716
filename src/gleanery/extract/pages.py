"""Makes a page of a capture."""

import re
from collections.abc import Iterable, Iterator, Sequence
from itertools import repeat

from turbohtml import Document

from gleanery.extract import language, metadata
from gleanery.extract.assembly import Assembly, assemble
from gleanery.extract.dates import published
from gleanery.extract.declared import declared
from gleanery.extract.discovery import is_listing
from gleanery.extract.files import from_file, from_record
from gleanery.extract.formats import sniff
from gleanery.extract.hints import Hint
from gleanery.extract.layout import Layout, lay_out
from gleanery.extract.links import LinkCollector, Resolver
from gleanery.extract.main_text import main_blocks
from gleanery.extract.markup import MAX_TAGS, parse, too_many_tags
from gleanery.extract.metadata import Head
from gleanery.extract.opening import Opening
from gleanery.extract.outline import Survey, outline
from gleanery.extract.titles import page_title, titling
from gleanery.extract.visibility import veil
from gleanery.records import DOCUMENT_TYPE, Capture, Facets, Link, Page, Rejection, Trait
from gleanery.structure import Structure

_REFRESH_HEADER = re.compile(r"""\s*[01](?:\.\d*)?\s*[;,]\s*(?:url\s*=\s*)?["']?([^"']+)""", re.IGNORECASE)
_TRANSLATION_HEADER = re.compile(r"""<([^<>]*)>[^<]*?\bhreflang\s*=\s*"?([\w-]+)""")
_LONGEST_DELAY = 1  # seconds; a reader is meant to see a page that waits longer
_BATCH_BYTES = 1 << 17  # of HTML whose trees are held at once
_MOST_TRANSLATIONS = 300
_SHELL_TEXT = 50  # characters
_ASKS_FOR_SCRIPT = re.compile(r"(?i)javascript|loading")
_HEADING = Hint.HEADING.value


def extract(capture: Capture, max_links: int = 5000) -> Page | Rejection:
    """Everything that one parse of the capture gives, or why it is no page."""
    return extract_all([capture], max_links)[0]


def extract_all(captures: Sequence[Capture], max_links: int = 5000) -> list[Page | Rejection]:
    """What `extract` gives for each capture, at less cost."""
    others = [_unless_html(capture, max_links) for capture in captures]
    batches = _batches(capture for capture, other in zip(captures, others, strict=True) if other is None)
    pages = (page for batch in batches for page in _from_html(batch, max_links))
    return [other or next(pages) for other in others]


def read_blocks(document: Document, head: Head) -> tuple[Layout, str]:
    """The blocks that may be main text, and the concealed text. This changes the tree."""
    concealed = veil(document, head)
    root = document.root
    assert root is not None
    layout = lay_out(root)
    # Navigation is the content of a page that has nothing else but a heading.
    if len(layout.blocks) <= sum(bool(box.hints & _HEADING) for box in layout.boxes[:2]):
        layout = lay_out(root, unread=Hint.CONCEALED.value)
    return layout, concealed


def _unless_html(capture: Capture, max_links: int) -> Page | Rejection | None:
    body, content_type = capture.body, capture.header("content-type")
    if capture.kind == "resource" and content_type == DOCUMENT_TYPE:
        return from_record(capture)
    if is_listing(body):
        return Rejection("not a page", "a sitemap or a feed")
    if len(body) > MAX_TAGS and (rejection := too_many_tags(body.count(b"<"))):
        return rejection
    if isinstance(filetype := sniff(body, content_type, capture.url), Rejection):
        return filetype
    return None if filetype == "html" else from_file(capture, filetype, max_links)


def _batches(captures: Iterable[Capture]) -> Iterator[list[Capture]]:
    batch: list[Capture] = []
    size = 0
    for capture in captures:
        if batch and size + len(capture.body) > _BATCH_BYTES:
            yield batch
            batch, size = [], 0
        batch.append(capture)
        size += len(capture.body)
    yield batch


def _from_html(captures: list[Capture], max_links: int) -> list[Page]:
    """Take each step for all the pages before the next, which keeps its code and tables in the processor's cache."""
    urls = [capture.url for capture in captures]
    documents = [parse(capture.body, capture.header("content-type")) for capture in captures]
    heads = list(map(Head, documents))
    resolvers = [Resolver(url, head.base) for url, head in zip(urls, heads, strict=True)]
    facets = list(map(declared, documents, heads))
    blocks = list(map(read_blocks, documents, heads))
    layouts = [layout for layout, _ in blocks]
    surveys = list(map(outline, documents, heads, urls, resolvers, layouts))
    keeps = [main_blocks(layout, head.claims()).tolist() for layout, head in zip(layouts, heads, strict=True)]
    mains = list(map(assemble, layouts, keeps))
    return list(map(_page, captures, documents, heads, resolvers, facets, blocks, surveys, mains, repeat(max_links)))


def _page(
    capture: Capture,
    document: Document,
    head: Head,
    resolve: Resolver,
    facets: Facets,
    blocks: tuple[Layout, str],
    survey: Survey,
    main: Assembly,
    max_links: int,
) -> Page:
    layout, concealed = blocks
    text, opening = main.text, Opening(layout, main, head.title)
    directives = metadata.directives(capture.headers, head.robots)
    links = LinkCollector(capture.url, resolve, 0 if "nofollow" in directives else max_links)
    links.add_head(head)
    links.add(survey.links)
    links.add_body(layout, main.offsets)
    translations = _translations(capture, document, head, resolve)
    links.add(Link(url, traits=Trait.TRANSLATION.value) for _, url in translations)
    refresh, at_once = _refresh(capture, document, head, resolve)
    if refresh and not at_once:
        links.add([Link(refresh)])
    canonicals = {resolve(href) for relations, _, href in head.links if "canonical" in relations}
    canonical = (canonicals.pop() or "") if len(canonicals) == 1 else ""
    is_list = opening.is_list(links.inline, resolve, (capture.url, canonical))
    return Page(
        capture.url,
        title=page_title(document, head, capture.url, opening, text),
        text=text,
        headings=opening.headings,
        description=metadata.description(head, document),
        lang=language.identify(text, head.language or capture.header("content-language")),
        date=published(document, head, capture.url, opening.bylines(), is_list, capture.fetched_at),
        links=tuple(links.found.values()),
        broken_links=links.broken,
        canonical=canonical,
        refresh=refresh if at_once else "",
        noindex="noindex" in directives,
        needs_script=head.has_scripts and _is_shell(text),
        hidden_text=concealed,
        facets=facets,
        outline=survey.packed,
        structure=Structure(main.sections, main.lines, tuple(links.inline)),
        translations=translations,
        titling=titling(head, capture.url, opening, is_list),
        is_list=is_list,
    )


def _translations(capture: Capture, document: Document, head: Head, resolve: Resolver) -> tuple[tuple[str, str], ...]:
    """The versions that `<link>` elements, the Link header or a language switcher name."""
    headers = " ".join(value for name, value in capture.headers if name.lower() == "link")
    named = [*head.translations, *((tag, href) for href, tag in _TRANSLATION_HEADER.findall(headers))]
    if not named:
        switcher = document.select("a[hreflang][rel~=alternate][href]")
        named = [(link.attr("hreflang") or "", link.attr("href") or "") for link in switcher]
    found = ((tag.strip().lower().replace("_", "-"), resolve(href)) for tag, href in named)
    # `x-default` is no language, but a page to choose one.
    return tuple({(tag, url): None for tag, url in found if url and tag not in ("", "x-default")})[:_MOST_TRANSLATIONS]


def _refresh(capture: Capture, document: Document, head: Head, resolve: Resolver) -> tuple[str, bool]:
    """Where the page sends its reader, if anywhere, and whether it does so at once."""
    target, at_once = None, True
    if header := _REFRESH_HEADER.match(capture.header("refresh")):
        target = resolve(header[1])
    elif "refresh" in head.meta and (refresh := document.meta_refresh(capture.url)):
        target, at_once = resolve(refresh[1]), refresh[0] <= _LONGEST_DELAY
    return target if target and target != capture.url else "", at_once


def _is_shell(text: str) -> bool:
    """Whether the text is no more than a page shows while it waits for its scripts."""
    return len(text) < _SHELL_TEXT or (len(text) < 5 * _SHELL_TEXT and bool(_ASKS_FOR_SCRIPT.search(text)))
