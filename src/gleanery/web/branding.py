"""The owner's logo and styles are served from the project's folder, as data that can run no script."""

import logging
from http import HTTPStatus
from pathlib import Path

from fastapi import APIRouter, HTTPException, Request, Response
from xxhash import xxh3_64_hexdigest

from gleanery.settings.uploads import image_type
from gleanery.web.colours import accent_rules
from gleanery.web.rendering import searcher_of

_INERT = "sandbox; default-src 'none'; style-src 'unsafe-inline'; img-src data:"
"""An SVG file that is opened by itself is a page, and may hold scripts."""

_log = logging.getLogger(__name__)

router = APIRouter()


@router.get("/brand/logo")
def logo(request: Request) -> Response:
    searcher = searcher_of(request)
    content = read(searcher.folder.root, searcher.settings.serve.logo)
    if (media_type := image_type(content)) is None:
        raise HTTPException(HTTPStatus.NOT_FOUND, "There is no logo.")
    return _revalidated(request, content, media_type)


@router.get("/brand/style.css")
def style(request: Request) -> Response:
    searcher = searcher_of(request)
    options = searcher.settings.serve
    return _revalidated(request, styles(options.accent, read(searcher.folder.root, options.style_sheet)), "text/css")


def styles(accent: str, own: bytes) -> bytes:
    """The owner's own rules come last, and so win."""
    return (accent_rules(accent) if accent else "").encode() + own.removeprefix("\ufeff".encode())


def read(root: Path, name: str) -> bytes:
    """A file that has gone missing spoils the look, and nothing else."""
    try:
        return (root / name).read_bytes() if name else b""
    except OSError as error:
        _log.warning("Cannot read %s, which [serve] names: %s.", error.filename, error.strerror)
        return b""


def _revalidated(request: Request, content: bytes, media_type: str) -> Response:
    """Browsers ask each time whether it has changed, so a new look shows at once."""
    tag = f'"{xxh3_64_hexdigest(content)}"'
    headers = {"ETag": tag, "Cache-Control": "no-cache", "Content-Security-Policy": _INERT}
    if request.headers.get("if-none-match") == tag:
        return Response(status_code=HTTPStatus.NOT_MODIFIED, headers=headers)
    return Response(content, headers=headers, media_type=media_type)
