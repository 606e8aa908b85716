"""From a capture to a page."""

import turbohtml

from gleanery import urls
from gleanery.records import Capture, Link, Page, Rejection


def extract(capture: Capture, max_links: int = 5000) -> Page | Rejection:
    """Everything that one parse of the capture gives, or why it is no page."""
    if b"\0" in capture.body[:1024]:
        return Rejection("binary", "the body is not text")
    document = turbohtml.parse(capture.body, detect_encoding=True, positions=False)
    base = document.base_url(capture.url)
    links: dict[str, Link] = {}
    for anchor in document.select("a[href]")[:max_links]:
        url = urls.resolve(base, anchor.attr("href") or "")
        if url and url != capture.url:
            links.setdefault(url, Link(url, " ".join(anchor.text.split())))
    title = document.select_one("title")
    document.remove("script, style, nav, footer")
    main = document.select_one("main") or document.select_one("body") or document
    return Page(
        capture.url,
        title=" ".join(title.text.split()) if title else "",
        text="\n".join(filter(None, (" ".join(line.split()) for line in main.to_text().splitlines()))),
        headings="\n".join(heading.text.strip() for heading in main.select("h1, h2, h3")),
        links=tuple(links.values()),
    )
