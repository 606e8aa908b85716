"""From a capture to a page."""

import re

import turbohtml
from turbohtml import Document

from gleanery.extract import language, metadata
from gleanery.extract.assembly import assemble
from gleanery.extract.dates import first_day, published
from gleanery.extract.declared import declared
from gleanery.extract.discovery import is_listing
from gleanery.extract.formats import sniff
from gleanery.extract.hints import Hint
from gleanery.extract.layout import Layout, lay_out, tidy_lines
from gleanery.extract.links import LinkCollector, Resolver
from gleanery.extract.main_text import Flags, main_blocks
from gleanery.extract.metadata import Head, one_line
from gleanery.extract.outline import outline
from gleanery.extract.visibility import veil
from gleanery.records import Capture, Link, Page, Rejection, Trait
from gleanery.structure import Structure

MAX_TAGS = 1_000_000
"""More would take over a gigabyte to read."""

_CHARSET = re.compile(r""";\s*charset\s*=\s*["']?([\w.:-]+)""", re.IGNORECASE | re.ASCII)
_SELF_CLOSED = re.compile(rb"<(script|style|title|textarea|iframe|a)(\s[^<>]*)?/>")
_REFRESH_HEADER = re.compile(r"""\s*[01](?:\.\d*)?\s*[;,]\s*(?:url\s*=\s*)?["']?([^"']+)""", re.IGNORECASE)
_LONGEST_DELAY = 1  # seconds; a reader is meant to see a page that waits longer
_MOST_TRANSLATIONS = 300
_SHELL_TEXT = 50  # characters
_ASKS_FOR_SCRIPT = re.compile(r"(?i)javascript|loading")
_HEADING, _TITLE = Hint.HEADING.value, Hint.TITLE.value


def extract(capture: Capture, max_links: int = 5000) -> Page | Rejection:
    """Everything that one parse of the capture gives, or why it is no page."""
    if is_listing(capture.body):
        return Rejection("not a page", "a sitemap or a feed")
    if len(capture.body) > MAX_TAGS and capture.body.count(b"<") > MAX_TAGS:
        return Rejection("too large", f"the page has over {MAX_TAGS:,} tags")
    match sniff(capture.body, capture.header("content-type")):
        case "html":
            return _from_html(capture, max_links)
        case "txt":
            return _from_text(capture)
        case "pdf":
            return _from_pdf(capture)
        case rejection:
            return rejection


def parse(body: bytes, content_type: str = "") -> Document:
    """The tree that a browser with scripts turned off would build."""
    if "xhtml" in content_type or body.startswith(b"<?xml"):
        # Read as HTML, XHTML's <script/> would swallow the rest of the page.
        body = _SELF_CLOSED.sub(rb"<\1\2></\1>", body)
    return turbohtml.parse(
        body,
        encoding=_charset(content_type),
        detect_encoding=True,
        positions=False,
        allow_declarative_shadow_roots=False,
    )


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


def _charset(content_type: str) -> str | None:
    """The header's label, if the Encoding Standard has it."""
    label = found[1] if (found := _CHARSET.search(content_type)) else None
    try:
        turbohtml.parse(b"", encoding=label)
    except LookupError:
        return None
    return label


def _from_html(capture: Capture, max_links: int) -> Page:
    document = parse(capture.body, capture.header("content-type"))
    head = Head(document)
    resolve = Resolver(capture.url, head.base)
    facets = declared(document)
    layout, concealed = read_blocks(document, head)
    survey = outline(document, capture.url, resolve, layout)
    keep = main_blocks(layout, head.claims())
    main = assemble(layout, keep.tolist())
    text = main.text
    headings, headline_at = _headings(layout, keep)
    opening = layout.blocks[headline_at : headline_at + 10]

    directives = metadata.directives(capture.headers, head.robots)
    links = LinkCollector(capture.url, resolve, 0 if "nofollow" in directives else max_links)
    links.add_head(head)
    links.add(survey.links)
    links.add_body(document, layout, main.offsets)
    translations = _translations(head, resolve)
    links.add(Link(url, traits=Trait.TRANSLATION.value) for _, url in translations)
    refresh, at_once = _refresh(capture, document, head, resolve)
    if refresh and not at_once:
        links.add([Link(refresh)])
    canonicals = {resolve(href) for relations, _, href in head.links if "canonical" in relations}
    return Page(
        capture.url,
        title=metadata.display_title(head, opening),
        text=text,
        headings=headings,
        description=metadata.description(head, document),
        lang=language.identify(text, head.language or capture.header("content-language")),
        date=published(document, head, capture.url, opening, capture.fetched_at),
        links=tuple(links.found.values()),
        broken_links=links.broken,
        canonical=(canonicals.pop() or "") if len(canonicals) == 1 else "",
        refresh=refresh if at_once else "",
        noindex="noindex" in directives,
        needs_script=head.has_scripts and _is_shell(text),
        hidden_text=concealed,
        facets=facets,
        outline=survey.packed,
        structure=Structure(main.sections, main.lines, tuple(links.inline)),
        translations=translations,
    )


def _headings(layout: Layout, keep: Flags) -> tuple[str, int]:
    """The headline and the headings of the main text, and the block at which the page's own matter begins."""
    boxes = [box for box in layout.boxes if box.hints & _HEADING]
    titles = [box for box in boxes if box.hints & _TITLE]
    first_kept = int(keep.argmax()) if len(keep) else 0
    headline = min(titles, key=lambda box: (not keep[box.start], abs(box.start - first_kept)), default=None)
    lines = (one_line(layout.blocks[box.start]) for box in boxes if keep[box.start] or box is headline)
    return "\n".join(lines), headline.start if headline else first_kept


def _translations(head: Head, resolve: Resolver) -> tuple[tuple[str, str], ...]:
    """The versions that `<link>` elements name. `x-default` is no language, but a page to choose one."""
    named = {(tag, url): None for tag, href in head.translations if tag != "x-default" and (url := resolve(href))}
    return tuple(named)[:_MOST_TRANSLATIONS]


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


def _from_text(capture: Capture) -> Page:
    encoding = parse(capture.body, capture.header("content-type")).encoding
    return _plain_page(capture, "txt", tidy_lines(capture.body.decode(f"whatwg-{encoding}").lstrip("\ufeff")))


def _from_pdf(capture: Capture) -> Page | Rejection:
    from gleanery.extract.pdf import read_pdf

    pdf = read_pdf(capture.body)
    if isinstance(pdf, Rejection):
        return pdf
    return _plain_page(capture, "pdf", pdf.text, pdf.title, pdf.subject, pdf.created)


def _plain_page(
    capture: Capture, filetype: str, text: str, title: str = "", about: str = "", created: str = ""
) -> Page:
    return Page(
        capture.url,
        title=one_line(title) or one_line(text.partition("\n")[0].lstrip("#= "), 120),
        text=text,
        description=one_line(about),
        lang=language.identify(text, capture.header("content-language")),
        date=first_day([created], capture.fetched_at),
        filetype=filetype,
        noindex="noindex" in metadata.directives(capture.headers),
    )
