"""Serves imported files from the archive, so that results for files that are published nowhere lead somewhere."""

from http import HTTPStatus
from urllib.parse import quote, unquote, urlencode

from fastapi import APIRouter, HTTPException, Request, Response
from fastapi.responses import RedirectResponse

from gleanery import urls
from gleanery.imports.addresses import SERVED_AT
from gleanery.project.searcher import Searcher
from gleanery.records import DOCUMENT_TYPE, Capture
from gleanery.urls import LOCAL
from gleanery.web import answers
from gleanery.web.parameters import PageAddress
from gleanery.web.rendering import redirect, searcher_of
from gleanery.web.tokens import snapshot_for

router = APIRouter()


@router.get(SERVED_AT + "{path:path}")
def imported_file(request: Request) -> Response:
    """A file is offered only while its page is in the results, and only to those who may search."""
    target = request.scope["raw_path"].decode("latin-1").partition(SERVED_AT)[2]
    query = request.url.remove_query_params("token").query if "token" in request.query_params else request.url.query
    if (asked := urls.normalise(f"{LOCAL}{target}?{query}")) is None:
        raise HTTPException(HTTPStatus.NOT_FOUND, "There is no such file.")
    url = answers.page(snapshot_for(request), PageAddress(asked)).url
    capture = _capture(searcher_of(request), url)
    if capture is None or capture.private or capture.header("content-type") == DOCUMENT_TYPE:
        return redirect(request, f"/cached?{urlencode({'url': url})}")
    if capture.kind != "resource":  # a real site on this machine's port 80
        return RedirectResponse(url, HTTPStatus.SEE_OTHER)
    # A PDF is shown by the browser's own viewer, which can open it at a page. All else is saved.
    is_pdf = capture.body.startswith(b"%PDF-")
    name = quote(unquote(url.partition("?")[0].rpartition("/")[2]), safe="")
    headers = {
        "Content-Disposition": f"{'inline' if is_pdf else 'attachment'}; filename*=UTF-8''{name}",
        "Content-Security-Policy": "sandbox",
    }
    # The type is never the file's own, or an imported script could be loaded as one of ours.
    return Response(
        capture.body, headers=headers, media_type="application/pdf" if is_pdf else "application/octet-stream"
    )


def _capture(searcher: Searcher, url: str) -> Capture | None:
    """The stored file for a URL. An edge has no archive, and so none."""
    if searcher.settings.edge.origin:
        return None
    from gleanery.parse.history import latest_capture
    from gleanery.project.indexer import Indexer

    try:
        return latest_capture(Indexer(searcher.folder, searcher.settings).parse_cache(), url)
    except FileNotFoundError:  # compaction has just moved it
        return None
