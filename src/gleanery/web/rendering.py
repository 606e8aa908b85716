"""Turn answers into JSON, HTML and XML."""

import re
from datetime import UTC, datetime
from http import HTTPStatus
from urllib.parse import unquote

from fastapi import Request, Response
from fastapi.responses import RedirectResponse
from jinja2 import Environment, PackageLoader, StrictUndefined
from msgspec import json

from gleanery.project import Project
from gleanery.project.searcher import Searcher
from gleanery.web import links

_MEDIA_TYPES = {
    "feed.xml": "application/atom+xml",
    "opensearch.xml": "application/opensearchdescription+xml",
}
# Crawled text can hold characters that XML forbids even when escaped; one would make a reader drop the whole feed.
_NOT_XML = re.compile("[\x00-\x08\x0b\x0c\x0e-\x1f\ufffe\uffff]")


def searcher_of(request: Request) -> Searcher:
    searcher: Searcher = request.app.state.searcher
    return searcher


def project_of(request: Request) -> Project:
    """Only a server with an operator has a project: an edge or a shard has just the searcher."""
    project: Project = request.app.state.project
    return project


def base_of(request: Request) -> str:
    """What goes before a path in a link: the public address if one is set, and otherwise nothing."""
    return searcher_of(request).settings.serve.base


def redirect(request: Request, path: str) -> Response:
    return RedirectResponse(base_of(request) + path, HTTPStatus.SEE_OTHER)


def as_json(answer: object) -> Response:
    return Response(json.encode(answer), media_type="application/json")


def render(request: Request, template: str, **values: object) -> Response:
    """Every value is escaped, unless the template marks it safe."""
    options = searcher_of(request).settings.serve
    # `full_base` is for links that are followed from elsewhere, such as a feed's.
    full_base = options.base or str(request.base_url).rstrip("/")
    shared = {"request": request, "title": options.title, "base": options.base, "full_base": full_base}
    text = _templates.get_template(template).render(shared | values)
    return Response(_NOT_XML.sub(" ", text), media_type=_MEDIA_TYPES.get(template, "text/html"))


def _moment(seconds: float) -> datetime:
    return datetime.fromtimestamp(int(seconds), UTC)


def _day(when: datetime | str) -> str:
    moment = datetime.fromisoformat(when) if isinstance(when, str) else when
    return f"{moment.day} {moment:%b %Y}"


def _address(url: str) -> str:
    """A URL as a person would read it out."""
    return unquote(url.partition("://")[2]).removeprefix("www.").removesuffix("/")


def _counted(count: int, noun: str) -> str:
    return f"{count:,} {noun}{'' if count == 1 else 's'}"


_templates = Environment(
    loader=PackageLoader(__package__),
    autoescape=True,
    undefined=StrictUndefined,
    trim_blocks=True,
    lstrip_blocks=True,
    auto_reload=False,
)
_templates.globals["links"] = links
_templates.filters |= {"moment": _moment, "day": _day, "address": _address, "counted": _counted}
