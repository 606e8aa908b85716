"""Mining keeps little of each page, so that a whole site fits in memory."""

from collections.abc import Callable, Iterable
from dataclasses import dataclass, field

from msgspec.structs import replace

from gleanery.outlines import Anchor, Group, unpack
from gleanery.records import Facets, Page


@dataclass(frozen=True, slots=True, eq=False)
class SitePage:
    """A site's page is its outline, with every link followed through its redirects."""

    url: str
    title: str = ""
    headings: tuple[str, ...] = ()
    unlinked: int = 0
    groups: tuple[Group, ...] = ()
    other_pages: tuple[str, ...] = ()
    next: str = ""
    declared: Facets = field(default_factory=dict)


def read_pages(parsed: Iterable[Page], resolve: Callable[[str], str | None]) -> dict[str, SitePage]:
    """Pages by URL. A link that many pages repeat is resolved and held once."""
    known: dict[Anchor, Anchor] = {}
    fetched: set[str] = set()

    def follow(url: str) -> str:
        if url and (target := resolve(url) or resolve(_as_file(url))):
            fetched.add(target)
            return target
        return url

    def learn(anchor: Anchor) -> Anchor:
        target = follow(anchor.url)
        known[anchor] = anchor if target == anchor.url else replace(anchor, url=target)
        return known[anchor]

    pages = {}
    for page in parsed:
        outline = unpack(page.outline)
        groups = tuple(
            replace(group, anchors=tuple([known.get(anchor) or learn(anchor) for anchor in group.anchors]))
            for group in outline.groups
        )
        others = tuple(map(follow, outline.pages))
        declared = page.facets if page.outline else {}
        pages[page.url] = SitePage(
            page.url, page.title, outline.headings, outline.unlinked, groups, others, follow(outline.next), declared
        )
    # Lists also hold documents that have no outline, such as PDF files.
    return pages | {url: SitePage(url) for url in sorted(fetched - pages.keys())}


def _as_file(url: str) -> str:
    """An imported folder holds "tags/index.html" where its links say "tags/"."""
    return url if "?" in url else url.removesuffix("/") + "/index.html"
