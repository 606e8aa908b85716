"""Answers are turned into JSON, HTML and XML here."""

import html
import re
from datetime import UTC, datetime
from functools import lru_cache, partial
from http import HTTPStatus
from urllib.parse import unquote

from fastapi import Request, Response
from fastapi.responses import RedirectResponse
from jinja2 import Environment, PackageLoader, StrictUndefined
from markupsafe import Markup
from msgspec import json

from gleanery import urls
from gleanery.imports.addresses import served_path
from gleanery.project import Project
from gleanery.project.searcher import Searcher
from gleanery.urls import LOCAL
from gleanery.web import links
from gleanery.web.labels import Labels

_MEDIA_TYPES = {
    "feed.xml": "application/atom+xml",
    "opensearch.xml": "application/opensearchdescription+xml",
}
# Crawled text can hold characters that XML forbids even when escaped; one would make a reader drop the whole feed.
_NOT_XML = re.compile("[\x00-\x08\x0b\x0c\x0e-\x1f\ufffe\uffff]")
_MARK = re.compile("<mark>(.*?)</mark>")


def searcher_of(request: Request) -> Searcher:
    searcher: Searcher = request.app.state.searcher
    return searcher


def project_of(request: Request) -> Project:
    """Only a server with an operator has a project: an edge or a shard has just the searcher."""
    project: Project = request.app.state.project
    return project


def base_of(request: Request) -> str:
    """Give what goes before a path in a link: the public address if one is set, and otherwise nothing."""
    return searcher_of(request).settings.serve.base


def full_base_of(request: Request) -> str:
    """Give what goes before a path in a link that is followed from elsewhere, such as a feed's."""
    return base_of(request) or str(request.base_url).rstrip("/")


def reachable(request: Request, url: str) -> str:
    """An imported file that is published nowhere else is reached on this server."""
    return full_base_of(request) + path if (path := served_path(url)) else url


def redirect(request: Request, path: str) -> Response:
    return RedirectResponse(base_of(request) + path, HTTPStatus.SEE_OTHER)


def as_json(answer: object) -> Response:
    return Response(json.encode(answer), media_type="application/json")


def render(request: Request, template: str, **values: object) -> Response:
    """Every value is escaped, unless the template marks it safe. `values` may replace the shared ones."""
    look = searcher_of(request).settings.serve
    shared = {
        "request": request,
        "base": look.base,
        "full_base": full_base_of(request),
        "look": look,
        "is_preview": False,
        "logo": look.logo and f"{look.base}/brand/logo",
        "style": (look.accent or look.style_sheet) and f"{look.base}/brand/style.css",
        "labels": Labels(look.site_names),
        "reachable": partial(reachable, request),
    }
    text = _templates.get_template(template).render(shared | values)
    return Response(_NOT_XML.sub(" ", text), media_type=_MEDIA_TYPES.get(template, "text/html"))


def _moment(seconds: float) -> datetime:
    return datetime.fromtimestamp(int(seconds), UTC)


def _day(when: datetime | str) -> str:
    """A record's date may be only a year, or a year and a month."""
    if isinstance(when, str) and len(when) <= len("2000-01"):
        return f"{datetime.strptime(when[-2:], '%m'):%b} {when[:4]}" if "-" in when else when
    moment = datetime.fromisoformat(when) if isinstance(when, str) else when
    return f"{moment.day} {moment:%b %Y}"


def _address(url: str) -> str:
    """Write a URL as a person would read it out."""
    return unquote(url.removeprefix(LOCAL).split("://", 1)[-1]).removeprefix("www.").removesuffix("/")


def _marked_words(snippet: str) -> str:
    """A snippet's marks hold what a search really matched, such as the completion of a half-typed word."""
    return " ".join(dict.fromkeys(html.unescape(word).lower() for word in _MARK.findall(snippet)))


def _counted(count: int, noun: str) -> str:
    return f"{count:,} {noun}{'' if count == 1 else 's'}"


@lru_cache(maxsize=8)
def _markdown(text: str) -> Markup:
    """The owner's text may have links, lists and emphasis. Any HTML in it is shown as text."""
    from markdown_it import MarkdownIt

    parser = MarkdownIt("commonmark", {"html": False, "breaks": True}).disable(["image", "heading", "lheading"])
    tokens = parser.parse(text)
    for link in (inline for token in tokens for inline in token.children or () if inline.type == "link_open"):
        # People leave out the https:// or mailto:, and the link would then lead to a page of ours.
        if ":" not in (href := str(link.attrs["href"])):
            link.attrs["href"] = f"https://{href}" if urls.typed(href) else f"mailto:{href}" if "@" in href else href
    return Markup(parser.renderer.render(tokens, parser.options, {}))


_templates = Environment(
    loader=PackageLoader(__package__),
    autoescape=True,
    undefined=StrictUndefined,
    trim_blocks=True,
    lstrip_blocks=True,
    auto_reload=False,
)
_templates.globals["links"] = links
_templates.filters |= {
    "moment": _moment,
    "day": _day,
    "address": _address,
    "counted": _counted,
    "markdown": _markdown,
    "marked_words": _marked_words,
}
