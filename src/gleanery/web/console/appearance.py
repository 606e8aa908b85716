"""On the Appearance page the owner gives the search page a name, a logo, colours and words, and previews them."""

import re
from base64 import b64encode
from collections import Counter
from contextlib import suppress

from fastapi import APIRouter, Request, Response
from msgspec.structs import replace

from gleanery import urls
from gleanery.errors import NoSnapshotError, UsageError
from gleanery.fetch.options import MIB
from gleanery.project import Project
from gleanery.queries import Query, Results
from gleanery.serve_options import ServeOptions
from gleanery.settings import uploads
from gleanery.settings.uploads import Upload
from gleanery.typed_files import read_text
from gleanery.web import branding
from gleanery.web.console.forms import Form, Sent
from gleanery.web.console.receipts import Receipt, Undo
from gleanery.web.console.views import back, editing, page
from gleanery.web.labels import Labels, site_key
from gleanery.web.pages import filters_to_show
from gleanery.web.parameters import Search, Values
from gleanery.web.rendering import project_of, render

DEFAULT_ACCENT = "#22613f"
"""That of base.css. A colour field cannot be blank."""

_MAX_FILE_BYTES = 2 * MIB
_LONGEST_NAME, _LONGEST_TEXT = 80, 5000
_SITES_LISTED = 50
_FROM_ELSEWHERE = re.compile(r"""@import|url\(\s*['"]?(?!['"]?(?:data:|#))""", re.IGNORECASE)
_PREVIEW_POLICY = (
    "default-src 'none'; style-src 'self' data:; img-src 'self' data:; font-src data:; form-action 'none'; "
    "base-uri 'none'; frame-ancestors 'self'"
)

router = APIRouter()


@router.get("/appearance")
def appearance(request: Request) -> Response:
    (form := Form()).rebase(_fields(project_of(request)))
    return _show(request, form)


@router.post("/appearance")
def save(request: Request, form: Sent) -> Response:
    with editing(request, publish=False) as project:
        form.rebase(before := _fields(project))
        options = _read(form, project)
        if form.errors:
            return _show(request, form)
        if (style := form.text("style")) != before["style"]:
            kept = style and Upload("style.css", style.encode()).keep(project.folder, "look")
            options = replace(options, style_sheet=kept)
        project.revise(replace(project.settings, serve=options))
        replaced = {name: before.get(name, "") for name, now in _fields(project).items() if now != before.get(name, "")}
        undo = Undo("appearance", replaced) if replaced else None
    if _FROM_ELSEWHERE.search(style):
        form.notes.append(
            "The style sheet asks for other files. Browsers will load only fonts and pictures in data: URLs."
        )
    return back(request, "appearance", Receipt("Saved. The search page has the new look.", form.notes, undo))


@router.get("/appearance/preview")
def preview_saved(request: Request) -> Response:
    return preview(request, Form())


@router.post("/appearance/preview")
def preview(request: Request, form: Sent) -> Response:
    """Draw the front page by the form as it stands, with no scripts. A wrong field shows its saved value."""
    project, results, topics = project_of(request), Results(0, [], {}, ""), tuple[str, ...]()
    form.rebase(_fields(project))
    look = _read(form, project)
    with suppress(NoSnapshotError):
        results, topics = project.snapshot().engine.search(Query(limit=3)), project.snapshot().topics
    logo = branding.read(project.folder.root, look.logo)
    response = render(
        request,
        "search.html",
        is_preview=True,
        look=look,
        logo=logo and _data_url(logo, uploads.image_type(logo)),
        style=_data_url(branding.styles(look.accent, form.text("style").encode()), "text/css;charset=utf-8"),
        labels=Labels(look.site_names),
        search=Search(),
        results=results,
        facets=filters_to_show(results, Search()),
        lookup=Values(),
        ignored="",
        topics=topics,
    )
    response.headers["Content-Security-Policy"] = _PREVIEW_POLICY
    return response


def _show(request: Request, form: Form) -> Response:
    sites = [name.removeprefix("site:") for name in form.values if name.startswith("site:")]
    return page(request, "appearance", form, sites=sites)


def _fields(project: Project) -> dict[str, str]:
    options = project.settings.serve
    style = branding.read(project.folder.root, options.style_sheet).decode("utf-8-sig", errors="replace")
    names = dict.fromkeys(_largest_sites(project), "") | {site_key(s): name for s, name in options.site_names.items()}
    return {
        "title": options.title,
        "logo": options.logo,
        "accent": options.accent or DEFAULT_ACCENT,
        "introduction": options.introduction,
        "footer": options.footer,
        "style": style.replace("\r\n", "\n").strip(),
        "origins": "\n".join(options.cors_origins),
        **{f"site:{site}": name for site, name in names.items()},
    }


def _largest_sites(project: Project) -> list[str]:
    pages = Counter(dict.fromkeys((urls.host(url) for url in map(urls.typed, project.settings.seeds) if url), 0))
    with suppress(NoSnapshotError), project.searcher.report() as report:
        pages.update({host: count for (host, reason), count in report.counts().items() if not reason})
    return [site_key(host) for host, _ in pages.most_common(_SITES_LISTED)]


def _read(form: Form, project: Project) -> ServeOptions:
    """Read all but the style sheet, which is kept only on saving. Good uploads move into the form's fields."""
    options = project.settings.serve
    with form.checking("title"):
        if not 0 < len(form.text("title")) <= _LONGEST_NAME:
            raise UsageError(f"Give a name of up to {_LONGEST_NAME} characters.")
        options = replace(options, title=form.text("title"))
    with form.checking("logo-file"):
        if upload := form.upload("logo-file", _MAX_FILE_BYTES):
            if not uploads.image_type(upload.content):
                raise UsageError("This is not a picture that browsers show. Choose a PNG, JPEG, GIF, WebP or SVG file.")
            form.values |= {"logo": [upload.keep(project.folder, "look")], "no-logo": []}
    if (logo := "" if form.text("no-logo") else form.text("logo")) == "" or uploads.is_kept(logo, "look"):
        options = replace(options, logo=logo)
    with form.checking("accent"):
        if not re.fullmatch("#[0-9a-f]{6}", accent := form.text("accent").lower()):
            raise UsageError("Write the colour like #8a1538.")
        options = replace(options, accent="" if accent == DEFAULT_ACCENT else accent)
    for name in ("introduction", "footer"):
        with form.checking(name):
            if len(form.text(name)) > _LONGEST_TEXT:
                raise UsageError(f"Keep it to {_LONGEST_TEXT:,} characters.")
            options = replace(options, **{name: form.text(name)})
    with form.checking("style-file"):
        if upload := form.upload("style-file", _MAX_FILE_BYTES):
            form.values["style"] = [upload.read_with(read_text)]
    with form.checking("origins"):
        options = replace(options, cors_origins=tuple(map(_origin, form.lines("origins"))))
    return replace(options, site_names=_site_names(form, options))


def _site_names(form: Form, saved: ServeOptions) -> dict[str, str]:
    """A site that the form does not list keeps its name."""
    given = {name.removeprefix("site:"): form.text(name) for name in form.values if name.startswith("site:")}
    for site, name in given.items():
        if len(name) > _LONGEST_NAME:
            form.errors[f"site:{site}"] = f"Give a name of up to {_LONGEST_NAME} characters."
    spelling = {site_key(site): site for site in saved.site_names}
    names = saved.site_names | {spelling.get(site, site): name for site, name in given.items()}
    return {site: name for site, name in names.items() if name}


def _origin(line: str) -> str:
    if line != "*" and (len(line.split()) > 1 or urls.typed(line) is None):
        raise UsageError(f"{line[:60]!r} is not a site's address. Write one a line, like https://www.example.org.")
    return urls.origin(url) if (url := urls.typed(line)) else line


def _data_url(content: bytes, media_type: str | None) -> str:
    return f"data:{media_type};base64,{b64encode(content).decode()}"
