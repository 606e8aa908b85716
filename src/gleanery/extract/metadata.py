"""Reads what a page says about itself: its title, description, directives and kind."""

import re
from collections.abc import Iterable
from html import unescape
from itertools import islice

from msgspec import DecodeError, Struct, json
from turbohtml import Document, Element

ROBOTS_TOKEN = "gleanery"
_LONGEST_TITLE = 300
LONGEST_DESCRIPTION = 2_000
_LANGUAGE = ("content-language", "og:locale", "dc.language")
_MOST_IMAGES = 50
_ADDRESSEE = re.compile(r"\s*(?!max-|unavailable_after)([\w-]+)\s*:")
GENRES = {
    "article": re.compile(r"(?i)article|blogposting"),
    "product": re.compile(r"(?i)product(?!s)"),
    "discussion": re.compile(r"(?i)discussion|qapage|socialmedia"),
    "list": re.compile(r"(?i)collection|itemlist"),
}
_SCHEMA_TYPE = re.compile(r'"@type"\s*:[\s\[]*"(\w+)')


class Claims(Struct, frozen=True):
    """The claims are what a page's head says that helps to find its main text."""

    title: str
    description: str
    genres: tuple[bool, ...]
    """Whether it declares itself to be each of the `GENRES`."""


class Head:
    """Holds the declarations of one page, read once. A page may make them anywhere, not only in its `<head>`."""

    def __init__(self, document: Document) -> None:
        self.meta: dict[str, str] = {}
        """The first content of each `<meta>`, by its name in lower case."""
        self.robots: list[str] = []
        self.has_scripts = self.has_linked_sheets = False
        self.sheets: list[Element] = []
        self.title = ""
        self.base: str | None = None
        self.links: list[tuple[list[str], str, str]] = []
        """The relations, type and target of each `<link>` but the style sheets."""
        self.translations: list[tuple[str, str]] = []
        """The language tag and target of each alternate version."""
        scripts = []
        for element in document.iter_elements(("meta", "title", "link", "script", "style", "base")):
            tag, attr = element.tag, element.attr
            if tag == "meta":
                name = (
                    (attr("property") or attr("name") or attr("itemprop") or attr("http-equiv") or "").strip().lower()
                )
                if content := attr("content"):
                    self.meta.setdefault(name, content)
                    if name in ("robots", ROBOTS_TOKEN):
                        self.robots.append(content)
            elif tag == "script":
                if attr("type") == "application/ld+json":
                    scripts.append(element.text)
                else:
                    self.has_scripts = True
            elif tag == "link":
                relations = (attr("rel") or "").lower().split()
                if "stylesheet" in relations:
                    self.has_linked_sheets = True
                elif href := attr("href"):
                    self.links.append((relations, (attr("type") or "").lower(), href))
                    if "alternate" in relations and (language := attr("hreflang")) and "xml" not in self.links[-1][1]:
                        self.translations.append((language, href))
            elif tag == "style":
                self.sheets.append(element)
            elif tag == "base":
                self.base = attr("href") if self.base is None else self.base
            elif not self.title and element.namespace.value == "html":
                self.title = one_line(element.text)
        self.json_ld = "\n".join(scripts)
        root = document.root
        self.language = (root and (root.attr("lang") or root.attr("xml:lang"))) or self.first(*_LANGUAGE)

    def first(self, *names: str) -> str:
        """The content of the first of these `<meta>` elements that the page has."""
        for name in names:
            if name in self.meta:
                return one_line(self.meta[name])
        return ""

    def claims(self) -> Claims:
        """What helps to find the main text."""
        types = " ".join({self.meta.get("og:type", "")[:50], *_SCHEMA_TYPE.findall(self.json_ld)})
        return Claims(
            self.title if len(self.title) >= len(shared := self.first("og:title")) else shared,
            self.first("description", "og:description"),
            tuple(bool(pattern.search(types)) for pattern in GENRES.values()),
        )


def one_line(text: str, limit: int = _LONGEST_TITLE) -> str:
    """The start of the text, with single spaces between its words."""
    return " ".join(text[: 20 * limit].split())[:limit]


def json_text(literal: str) -> str:
    """The words of a JSON string, or nothing if it is malformed."""
    try:
        return one_line(unescape(json.decode(literal, type=str)))
    except DecodeError:
        return ""


def description(head: Head, document: Document) -> str:
    """Description, keywords and the alt text of images, each once."""
    parts = [head.meta.get(name, "") for name in ("description", "og:description", "keywords")]
    parts += [image.attr("alt") or "" for image in islice(document.iter_elements("img"), _MOST_IMAGES)]
    lines = dict.fromkeys(one_line(part, LONGEST_DESCRIPTION) for part in parts if part)
    return "\n".join(filter(None, lines))[:LONGEST_DESCRIPTION]


def directives(headers: Iterable[tuple[str, str]], meta: Iterable[str] = ()) -> set[str]:
    """The robots directives that bind us. In a header, `name:` addresses all that follow to one crawler."""
    found = {word for content in meta for word in re.split(r"[\s,;]+", re.sub(r":\s+", ":", content.lower()))}
    for name, value in headers:
        if name.lower() == "x-robots-tag":
            ours = True
            for directive in value.lower().split(","):
                if addressee := _ADDRESSEE.match(directive):
                    ours, directive = addressee[1] == ROBOTS_TOKEN, directive[addressee.end() :]
                if ours and ":" not in directive:
                    found.update(directive.split())
    return found | {"noindex", "nofollow"} if "none" in found else found
